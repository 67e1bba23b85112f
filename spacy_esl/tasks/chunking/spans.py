"""Chunks as spans, and as the column "chunk" of BILUO labels."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..._util.arrays import Flags, Ints
from ..words import Column, Words

OUTSIDE = "O"
PLACES = "BILU"  # Begins, is inside, is last in, or is a unit: the decoders' order.


class Spans(NamedTuple):
    """Chunk k is the words from starts[k] up to ends[k]."""

    starts: Ints
    ends: Ints
    types: Column


def word_labels(types: Sequence[str]) -> list[str]:
    return [OUTSIDE, *(f"{place}-{name}" for name in types for place in PLACES)]


def to_column(spans: Spans, words: Words, known: Flags) -> Column:
    """Labels for chunks that do not overlap. One that crosses sentences is cut between them.

    A word in no chunk is outside if it is `known`, and else has no label.
    """
    lengths = spans.ends - spans.starts
    members = np.arange(lengths.sum()) + np.repeat(spans.ends - np.cumsum(lengths), lengths)
    is_edge = np.zeros(len(words) + 1, dtype=bool)
    is_edge[np.concatenate([spans.starts, spans.ends, words.bounds])] = True
    places = np.array([[1, 2], [0, 3]])[1 * is_edge[members], 1 * is_edge[members + 1]]
    labels = word_labels(spans.types.strings)
    ids = np.where(known, 0, len(labels)).astype(np.int32)
    ids[members] = 1 + len(PLACES) * np.repeat(spans.types.ids, lengths) + places
    return Column([*labels, ""], ids)


def from_column(labels: Column) -> Spans:
    starts = np.flatnonzero(labels.map(lambda label: label[:2] * (label[:1] in "BU")).known())
    lasts = np.flatnonzero(labels.map(lambda label: label[:2] * (label[:1] in "LU")).known())
    types = labels.take(starts).map(lambda label: label[2:])
    return Spans(starts.astype(np.int32), (lasts + 1).astype(np.int32), types)


def f_score(predicted: Column, gold: Column) -> float:
    """Of whole chunks. Those that start on a word with no gold label do not count."""
    found = from_column(predicted)
    n_wrong = np.cumsum(np.append(0, ~predicted.matches(gold)))
    n_right = np.sum(n_wrong[found.starts] == n_wrong[found.ends])
    total = gold.known()[found.starts].sum() + len(from_column(gold).starts)
    return float(2 * n_right / max(total, 1))
