import numpy as np
import pytest

from spacy_esl.corpus import Sentence
from spacy_esl.metrics import score
from spacy_esl.tasks.chunking.chunker import Chunker
from spacy_esl.tasks.chunking.semi_markov import SegmentChunker
from spacy_esl.tasks.chunking.spans import f_score, from_column, to_column
from spacy_esl.tasks.spans import SpanArray
from spacy_esl.tasks.training import fit
from spacy_esl.tasks.words import Column, Words, bounds_of


def random_words(random, n_sentences=60, known=True):
    """Words whose chunks follow no rule, so that a model's scores are all close."""
    bounds = bounds_of(random.integers(1, 9, n_sentences))
    n = int(bounds[-1])
    words = Words(bounds, {"form": Column.of(random.choice(list("abcdefg"), n).tolist())})
    edges = np.flatnonzero(random.random(n + 1) < 0.5)
    kept = random.random(len(edges) - 1) < 0.5
    types = Column.of(random.choice(["NP", "VP", "B-X"], kept.sum()).tolist())
    spans = SpanArray(edges[:-1][kept], edges[1:][kept], types.ids)
    return words.with_columns({"chunk": to_column(spans, types.strings, words, np.full(n, known))})


def assert_valid(words):
    labels = words["chunk"]
    spans, types = from_column(labels)
    rewritten = to_column(spans, types.to_list(), words, np.ones(len(words), dtype=bool))
    assert rewritten.to_list() == labels.to_list()


def test_a_span_across_sentences_is_cut_between_them():
    words = Words(bounds_of([3, 3]), {"form": Column.of("abcdef")})
    spans = SpanArray.of([0, 5], [4, 6], [0, 1])
    labels = to_column(spans, ["NP", "VP"], words, np.zeros(6, dtype=bool))
    assert labels.to_list() == ["B-NP", "I-NP", "L-NP", "U-NP", "", "U-VP"]
    spans, types = from_column(labels)
    assert (spans.starts.tolist(), spans.ends.tolist()) == ([0, 3, 5], [3, 4, 6])
    assert types.to_list() == ["NP", "NP", "VP"]


@pytest.mark.parametrize("task", [Chunker, SegmentChunker])
@pytest.mark.parametrize("is_trained", [False, True])
def test_labels_are_always_a_valid_sequence(task, is_trained):
    random = np.random.default_rng(0)
    gold, chunker = random_words(random), task(templates="basic", epochs=2)
    if is_trained:
        fit(chunker, gold.without(["chunk"]), gold)
    else:
        chunker.design(gold.without(["chunk"]), gold)
    preset = random_words(random, 300, known=False)
    assert_valid(chunker.predict(preset.without(["chunk"])))
    assert_valid(completed := chunker.predict(preset))
    assert completed["chunk"].agreement(preset["chunk"]) == 1


def test_the_training_score_is_the_reported_one():
    def as_sentence(words):
        spans, types = from_column(words["chunk"])
        chunks = list(zip(spans.starts.tolist(), spans.ends.tolist(), types.to_list(), strict=True))
        return [Sentence(words["form"].to_list(), chunks=chunks)]

    gold = random_words(np.random.default_rng(1))
    bare = gold.without(["chunk"])
    predicted = fit(SegmentChunker(templates="basic", epochs=2), bare, gold).predict(bare)
    expected = score(as_sentence(gold), as_sentence(predicted))["chunks_f"]
    assert 0 < expected < 1
    assert f_score(predicted["chunk"], gold["chunk"]) == pytest.approx(expected)


def test_only_segments_can_tie_a_chunk_s_two_ends():
    """A chunk's type says whether its ends agree, and they are too far apart for a window."""
    random = np.random.default_rng(2)
    ends = random.choice(["x", "y"], (200, 2)).tolist()
    forms = [form for first, last in ends for form in (first, *"....", last)]
    words = Words(bounds_of([6] * 200), {"form": Column.of(forms)})
    types = Column.of("SAME" if first == last else "OTHER" for first, last in ends)
    spans = SpanArray(words.bounds[:-1], words.bounds[1:], types.ids)
    gold = words.with_columns(
        {"chunk": to_column(spans, types.strings, words, np.ones(1200, dtype=bool))}
    )
    tasks = fit(SegmentChunker(budget=16), words, gold), fit(Chunker(budget=16), words, gold)
    by_segments, by_words = (task.score(task.predict(words), gold)["chunks_f"] for task in tasks)
    assert by_segments == 1 and by_words < 0.9
