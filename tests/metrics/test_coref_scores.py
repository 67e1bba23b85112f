import random

import pytest

from spacy_esl.errors import EslError
from spacy_esl.metrics.coref import score_clusters


def random_clusters(rng, n_mentions):
    clusters = [set() for _ in range(rng.randint(1, n_mentions))]
    clusters[0].add(-1)  # scorch raises an error when no mention is shared.
    for mention in rng.sample(range(n_mentions), rng.randint(1, n_mentions)):
        rng.choice(clusters).add(mention)
    return [cluster for cluster in clusters if cluster]


def joined(documents):
    """As one document: the same sums, since clusters of different documents share nothing."""
    return [
        {(number, mention) for mention in cluster}
        for number, clusters in enumerate(documents)
        for cluster in clusters
    ]


def test_scores_agree_with_scorch():
    scorch = pytest.importorskip("scorch.scores")
    rng = random.Random(0)
    for _ in range(300):
        sizes = [rng.randint(1, 40) for _ in range(rng.randint(1, 3))]
        gold, predicted = ([random_clusters(rng, size) for size in sizes] for _ in range(2))
        scores = score_clusters(gold, predicted)
        key, response = joined(gold), joined(predicted)
        for name, metric in [("muc", scorch.muc), ("b3", scorch.b_cubed), ("ceafe", scorch.ceaf_e)]:
            ours = [scores[f"coref_{name}_{part}"] for part in "rpf"]
            assert ours == pytest.approx(metric(key, response))
        assert scores["coref_conll_f"] == pytest.approx(scorch.conll2012(key, response))


def test_scores_worked_by_hand():
    scores = score_clusters([["abc", "defg"]], [["ab", "cd", "fghi"]])
    expected = {
        "muc": (2 / 5, 2 / 5),
        "b3": (4 / 8, (5 / 3 + 5 / 4) / 7),
        "ceafe": (1.3 / 3, 1.3 / 2),
        "mentions": (6 / 8, 6 / 7),
    }
    for name, pair in expected.items():
        assert (scores[f"coref_{name}_p"], scores[f"coref_{name}_r"]) == pytest.approx(pair)


def test_a_repeated_mention_counts_once_in_its_first_cluster():
    plain, repeated, other = [["ab", "cd"]], [["aab", "bcd", "a", ""]], [["abc", "de"]]
    assert score_clusters(other, repeated) == score_clusters(other, plain)
    assert score_clusters(repeated, other) == score_clusters(plain, other)


@pytest.mark.parametrize(
    ("gold", "predicted"), [([], []), ([[]], [[]]), ([["ab"]], [[]]), ([[]], [["ab"]])]
)
def test_nothing_to_match_scores_zero(gold, predicted):
    assert set(score_clusters(gold, predicted).values()) == {0.0}


def test_a_book_whose_clusters_all_compete():
    n = 5000
    gold = [(2 * i, 2 * i + 1) for i in range(n)]
    shifted = [(2 * i + 1, 2 * i + 2) for i in range(n)]
    assert score_clusters([gold], [shifted])["coref_ceafe_f"] == pytest.approx(0.5)


def test_unequal_numbers_of_documents_are_refused():
    with pytest.raises(EslError, match="1 documents against 2"):
        score_clusters([[], []], [[]])
