"""Chunks as spans, and as the column "chunk" of BILUO labels."""

from collections.abc import Sequence

import numpy as np

from ..._util.arrays import Flags
from ..spans import SpanArray
from ..words import Column, Lookup, Words

OUTSIDE = "O"
PLACES = "BILU"  # Begins, is inside, is last in, or is a unit: the decoders' order.
_begins = Lookup(lambda label: label[:2] in ("B-", "U-"), bool)
_ends = Lookup(lambda label: label[:2] in ("L-", "U-"), bool)


def word_labels(types: Sequence[str]) -> list[str]:
    return [OUTSIDE, *(f"{place}-{name}" for name in types for place in PLACES)]


def to_column(spans: SpanArray, types: Sequence[str], words: Words, known: Flags) -> Column:
    """Labels for chunks that do not overlap. One that crosses sentences is cut between them.

    A span's value is its place in `types`. A word in no chunk is outside if it is `known`, and
    else has no label.
    """
    lengths = spans.ends - spans.starts
    members = np.arange(lengths.sum()) + np.repeat(spans.ends - np.cumsum(lengths), lengths)
    is_edge = np.zeros(len(words) + 1, dtype=bool)
    is_edge[np.concatenate([spans.starts, spans.ends, words.bounds])] = True
    places = np.where(is_edge[members], 0, 1)
    places = np.where(is_edge[members + 1], 3 - places, places)
    labels = word_labels(types)
    ids = np.where(known, 0, len(labels)).astype(np.int32)
    ids[members] = 1 + len(PLACES) * np.repeat(spans.values, lengths) + places
    return Column([*labels, ""], ids)


def from_column(labels: Column) -> tuple[SpanArray, Column]:
    """The chunks, valued by their own numbers, and the type of each."""
    starts, lasts = _begins(labels).nonzero()[0], _ends(labels).nonzero()[0]
    numbers = np.arange(len(starts), dtype=np.int32)
    spans = SpanArray(starts.astype(np.int32), lasts.astype(np.int32) + 1, numbers)
    return spans, labels.take(starts).map(lambda label: label[2:])


def f_score(predicted: Column, gold: Column) -> float:
    """The F1 of whole chunks. Those that start on a word with no gold label do not count."""
    found, _ = from_column(predicted)
    n_wrong = np.cumsum(np.append([0], ~predicted.matches(gold)))
    n_right = np.sum(n_wrong[found.starts] == n_wrong[found.ends])
    total = gold.known()[found.starts].sum() + len(from_column(gold)[0])
    return float(2 * n_right / max(total, 1))
