from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from spacy_esl.decode.first_order import ALGORITHMS, decode_batch, decode_matrix
from spacy_esl.decode.trees import is_projective, is_tree
from spacy_esl.errors import EslError

from .brute_force import all_trees, arc_total, random_matrix, sparse


def greedy_tree(scores):
    words = range(1, len(scores))
    for top in sorted(words, key=lambda word: -scores[0, word]):
        heads = {top: 0}
        while arcs := [(-scores[h, d], d, h) for h in heads for d in words if d not in heads]:
            _, word, head = min(arcs)
            heads[word] = head
        tree = [heads[word] for word in words]
        if arc_total(scores, tree) > -np.inf:
            return tree
    return None


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("density", [0.3, 0.6, 1])
@pytest.mark.parametrize("spread", [0, 1, 100])
def test_decoders_match_brute_force(algorithm, density, spread):
    rng = np.random.default_rng(0)
    for n_words in [1, 2, 3, 4, 5, 6, 6, 6] * 30:
        scores = random_matrix(rng, n_words, density, spread)
        trees = all_trees(n_words, projective=algorithm == "eisner")
        best = arc_total(scores, trees).max()
        if best == -np.inf:
            with pytest.raises(EslError, match="no single-rooted"):
                decode_matrix(scores, algorithm)
            continue
        heads = decode_matrix(scores, algorithm)
        assert (trees == heads).all(axis=1).any()
        if algorithm == "attardi":
            assert heads.tolist() == greedy_tree(scores)
        else:
            assert arc_total(scores, heads) == best


@pytest.mark.parametrize("algorithm", ["eisner", "chu-liu-edmonds"])
def test_huge_root_scores_do_not_drown_small_differences(algorithm):
    scores = np.zeros((4, 4))
    scores[0, 1:] = 1e6
    scores[3, 2] = scores[2, 1] = 1e-6
    assert decode_matrix(scores, algorithm).tolist() == [2, 3, 0]


@pytest.mark.parametrize("algorithm", ["eisner", "chu-liu-edmonds"])
def test_a_planted_tree_is_found(algorithm):
    """Root arcs and reversed arcs outscore the tree's own, so the greedy choice is no tree."""
    rng = np.random.default_rng(0)
    for _ in range(20):
        heads = decode_matrix(random_matrix(rng, 50, 1, 100), algorithm)
        words = np.arange(1, 51)
        scores = rng.uniform(-2000, -1000, (51, 51))
        scores[heads, words] = 0
        scores[words, heads] = 1
        scores[0] += 5000
        scores += rng.integers(-100, 100, 51)
        assert decode_matrix(scores, algorithm).tolist() == heads.tolist()


def test_long_sentences_rank_the_decoders():
    rng = np.random.default_rng(0)
    scores = random_matrix(rng, 1000, 0.003, 100)
    words = np.arange(1000)
    scores[words, words + 1] = rng.integers(-100, 100, 1000)
    trees = {algorithm: decode_matrix(scores, algorithm) for algorithm in ALGORITHMS}
    totals = {algorithm: arc_total(scores, heads) for algorithm, heads in trees.items()}
    assert all(is_tree(heads) for heads in trees.values())
    assert is_projective(trees["eisner"])
    assert totals["chu-liu-edmonds"] > totals["attardi"] > totals["eisner"] > -np.inf


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_batches_match_single_sentences_in_any_thread(algorithm):
    rng = np.random.default_rng(0)
    lengths = [3, 0, 40, 1, 17] * 10
    matrices = [random_matrix(rng, length, 1, 2) for length in lengths]
    offsets, heads, scores = zip(*map(sparse, matrices), strict=True)
    first_arc = np.cumsum(np.concatenate([[0], *map(np.diff, offsets)]))
    batch = lengths, first_arc, np.concatenate(heads), np.concatenate(scores), algorithm
    expected = np.concatenate([decode_matrix(matrix, algorithm) for matrix in matrices])
    with ThreadPoolExecutor(4) as pool:
        for trees in pool.map(lambda _: decode_batch(*batch), range(8)):
            assert trees.tolist() == expected.tolist()


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_listed_arc_can_be_forbidden(algorithm):
    graph = [2], [0, 2, 4], [0, 2, 0, 1]
    assert decode_batch(*graph, [9, 0, 0, -np.inf], algorithm).tolist() == [2, 0]
    with pytest.raises(EslError, match="sentence 1"):
        decode_batch(*graph, [9, -np.inf, 0, -np.inf], algorithm)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"algorithm": "prim"}, "Unknown tree decoder"),
        ({"lengths": [3]}, "needs 4 entries"),
        ({"lengths": [3, -1]}, "negative"),
        ({"first_arc": [0, 4, 3]}, "must rise"),
        ({"heads": [0, 3, 1]}, "beyond the end"),
        ({"heads": [0, 1, 1]}, "to itself"),
        ({"heads": [2, 0, 1]}, "must ascend"),
        ({"heads": [0.0, 2.0, 1.0]}, "integers"),
        ({"scores": [0, 0]}, "Expected 3 arc scores"),
        ({"scores": [0, np.nan, 0]}, "finite"),
        ({"scores": [0, np.inf, 0]}, "finite"),
        ({"scores": [0, -1e300, 0]}, "finite"),
    ],
)
def test_bad_batches_are_refused(change, message):
    batch = {"lengths": [2], "first_arc": [0, 2, 3], "heads": [0, 2, 1], "scores": [0, 0, 0]}
    with pytest.raises(EslError, match=message):
        decode_batch(**{**batch, "algorithm": "eisner", **change})


@pytest.mark.parametrize("shape", [(3,), (2, 3), (0, 0)])
def test_bad_matrices_are_refused(shape):
    with pytest.raises(EslError, match="shape"):
        decode_matrix(np.zeros(shape), "eisner")
