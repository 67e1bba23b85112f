"""Arrays of spans, against dictionaries from a span's edges to its value."""

import random

import numpy as np
import pytest

from spacy_esl.tasks.spans import NO_SPANS, SpanArray
from spacy_esl.tasks.words import Column, Words, bounds_of

N_WORDS = 12


def triples(spans):
    return list(zip(spans.starts.tolist(), spans.ends.tolist(), spans.values.tolist(), strict=True))


def in_order(values):
    return [(*span, values[span]) for span in sorted(values, key=lambda span: (span[0], -span[1]))]


def sample(seed):
    """Spans that nest and cross, as a dictionary and as an array."""
    rng = random.Random(seed)
    edges = [tuple(sorted(rng.sample(range(N_WORDS + 1), 2))) for _ in range(25)]
    values = {span: rng.randrange(100) for span in edges}
    return values, SpanArray.of(*zip(*values, strict=True), list(values.values()))


def test_outer_spans_come_first_and_a_repeated_one_keeps_its_first_value():
    spans = SpanArray.of([2, 0, 0, 2], [3, 1, 4, 3], [10, 11, 12, 13])
    assert triples(spans) == [(0, 4, 12), (0, 1, 11), (2, 3, 10)]


@pytest.mark.parametrize("seed", range(3))
def test_two_arrays_are_matched_by_their_edges(seed):
    (ours, first), (theirs, second) = sample(seed), sample(seed + 10)
    assert ours.keys() & theirs.keys()
    assert triples(first.union(second)) == in_order(theirs | ours)
    expected = [ours.get((start, end), -5) for start, end, _ in in_order(theirs)]
    assert first.values_at(second, default=-5).tolist() == expected


def test_an_empty_array_matches_nothing():
    values, spans = sample(0)
    assert NO_SPANS.values_at(spans).tolist() == [-1] * len(values)
    assert triples(NO_SPANS.union(spans)) == in_order(values)
    assert len(NO_SPANS.among(np.arange(3))) == len(spans.among(np.arange(0))) == 0


@pytest.mark.parametrize("sentences", [[0, 1, 2, 3], [1, 3], [2, 3, 0], [1, 1], [0, 2, 1, 3]])
def test_chosen_sentences_keep_the_spans_that_stay_whole(sentences):
    values = {(start, end): 100 * start + end for end in range(N_WORDS + 1) for start in range(end)}
    spans = SpanArray.of(*zip(*values, strict=True), list(values.values()))
    words = Words(bounds_of([3] * 4), {"form": Column.of("abcdefghijkl")}, spans={"all": spans})
    index = words.index_of(np.array(sentences)).tolist()
    expected = {
        (start, end): values[index[start], index[end - 1] + 1]
        for end in range(len(index) + 1)
        for start in range(end)
        if index[start:end] == list(range(index[start], index[start] + end - start))
    }
    assert triples(words.select(np.array(sentences)).spans["all"]) == in_order(expected)


def test_runs_are_joined_at_their_offsets():
    runs = [SpanArray.of([0], [2], [7]), NO_SPANS, SpanArray.of([1], [2], [8])]
    assert triples(SpanArray.concatenate(runs, [0, 3, 5])) == [(0, 2, 7), (6, 7, 8)]
