import pytest

from spacy_esl.metrics.quotes import NamedQuotation, count_quotations, score_names, score_quotations
from spacy_esl.quotation import Key, Quotation


def quote(*parts, type="direct", speaker=None):
    return Quotation(parts, type, None, speaker)


def counts(gold, predicted, name, clusters=()):
    found = count_quotations([Key(gold, clusters)], [predicted])[name]
    return found.correct.sum(), found.gold.sum(), found.predicted.sum()


@pytest.mark.parametrize(
    ("parts", "matches"),
    [([(0, 80)], 1), ([(0, 79)], 0), ([(0, 125)], 1), ([(0, 126)], 0), ([(0, 40), (60, 100)], 1)],
)
def test_spans_match_from_four_fifths(parts, matches):
    assert counts([quote((0, 100))], [quote(*parts)], "quote_spans") == (matches, 1, 1)


def test_matching_is_one_to_one():
    predicted = [quote((0, 100)), quote((0, 95))]
    assert counts([quote((0, 100))], predicted, "quote_spans") == (1, 1, 2)


@pytest.mark.parametrize(
    ("ours", "theirs", "right"),
    [((20, 22), (21, 30), 1), ((20, 21), (21, 30), 0), (None, (21, 30), 0), (None, None, 1)],
)
def test_a_pair_needs_an_overlapping_speaker(ours, theirs, right):
    gold, predicted = [quote((0, 10), speaker=theirs)], [quote((0, 10), speaker=ours)]
    assert counts(gold, predicted, "quotes") == (right, 1, 1)


@pytest.mark.parametrize(("speaker", "right"), [((50, 53), 1), ((50, 60), 0), ((70, 73), 0)])
def test_or_a_mention_of_the_same_entity(speaker, right):
    clusters = [[(20, 24), (50, 53)], [(50, 60)]]  # As in "Ivan", "his" and "his mother".
    gold, predicted = [quote((0, 10), speaker=(20, 24))], [quote((0, 10), speaker=speaker)]
    assert counts(gold, predicted, "quotes", clusters) == (right, 1, 1)


def test_direct_scores_ignore_predictions_within_other_speech():
    gold = [quote((0, 50), type="mixed"), quote((100, 150))]
    predicted = [quote((20, 50)), quote((100, 150)), quote((200, 220))]
    assert counts(gold, predicted, "direct_quote_spans") == (1, 1, 2)
    scores = score_quotations([Key(gold)], [predicted])
    assert (scores["quotes_p"], scores["quotes_r"]) == (1 / 3, 1 / 2)
    assert scores["direct_quotes_f"] == 2 / 3


def test_names_are_judged_where_the_gold_has_one():
    def named(*names):
        return [NamedQuotation(Quotation(((9 * k, 9 * k + 5),)), n) for k, n in enumerate(names)]

    gold = named(["Mr. Lund"], ["Ana Ruiz"], ["Bo"], ["Cy"], [])
    ours = named(["Lund"], ["Ana Lund"], [], ["cy"], ["Di"])
    assert score_names([gold], [ours]) == {
        "speaker_names_precision": 2 / 3,
        "speaker_names_coverage": 2 / 4,
    }
    assert score_names([named([])], [ours]) == {}
