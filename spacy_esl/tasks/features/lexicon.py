"""Which labels each key had in training: a source of features, and of short label sets.

A key is a hash, such as that of a word's lower case. So nothing here needs a string, and loading
builds no dictionary.
"""

import zlib
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..._util.arrays import Flags, Ints, Values
from ...limits import max_decompressed
from .summaries import KeyIndex, Summaries

RARE_SHARE = 0.02  # A label that a key has less often is left out of its `seen` value.
SEEN, LIKELIEST, COUNT = range(3)  # The parts of a summary. Labels there count from 1.
UNSEEN = 0  # Every part of an unknown key's summary.


class Lexicon:
    """Counts of (key, label) pairs, sorted by key and then by label."""

    def __init__(self, keys: Values, sizes: Ints, labels: Ints, counts: Ints) -> None:
        self.keys, self.sizes, self.labels, self.counts = keys, sizes, labels, counts
        self.key_ids = np.repeat(np.arange(len(keys), dtype=np.int32), sizes)
        self.index = KeyIndex(keys)
        self._starts = np.cumsum(sizes) - sizes

    @classmethod
    def count(cls, keys: Values, labels: Ints) -> "Lexicon":
        """The lexicon of these pairs, each array [n]. Negative labels are not counted."""
        known = labels >= 0
        codes = _pair_codes(keys[known], labels[known])
        return cls._of_pairs(*np.unique(codes, return_counts=True))

    @classmethod
    def _of_pairs(cls, codes: NDArray[np.int64], counts: NDArray[np.int64]) -> "Lexicon":
        distinct, sizes = np.unique(codes >> 31, return_counts=True)
        numbers = (each.astype(np.int32) for each in (sizes, codes % 2**31, counts))
        return cls(distinct.astype(np.uint32), *numbers)

    def merged(self, other: "Lexicon") -> "Lexicon":
        """Each pair with the larger of its counts: the two may have counted the same words."""
        codes, places = np.unique(np.append(self._codes, other._codes), return_inverse=True)
        counts = np.zeros_like(codes)
        np.maximum.at(counts, places, np.append(self.counts, other.counts).astype(np.int64))
        return self._of_pairs(codes, counts)

    def without(self, other: "Lexicon") -> "Lexicon":
        """This lexicon less the counts of another, such as one of a part of its corpus."""
        places = self.find_pairs(other.keys[other.key_ids], other.labels)
        counts = self.counts.astype(np.int64)
        counts[places[places >= 0]] -= other.counts[places >= 0]
        return self._of_pairs(self._codes[counts > 0], counts[counts > 0])

    def to_facts(self) -> list[bytes]:
        steps = np.diff(self.keys, prepend=np.uint32(0))
        return list(map(_pack, (steps, self.sizes, self.labels, self.counts)))

    @classmethod
    def from_facts(cls, facts: list[bytes]) -> "Lexicon":
        steps, sizes, labels, counts = map(_unpack, facts)
        return cls(np.cumsum(steps.view(np.uint32), dtype=np.uint32), sizes, labels, counts)

    @cached_property
    def totals(self) -> Ints:
        """Each key's count, then a zero for unknown keys."""
        return self._totals(self.counts)

    @cached_property
    def summaries(self) -> Summaries:
        return Summaries(self.index, self._summarise(self.counts)[None])

    def held_out(self, keys: Values, labels: Ints, folds: Ints) -> Summaries:
        """Summaries for training words, each as if its own fold had not been counted.

        Otherwise a word seen once would give its label away, and no word would be unknown.
        `keys` may have several rows, if each word was counted under several.
        """
        places = self.find_pairs(keys, labels)
        tables = []
        for fold in range(folds.max(initial=0) + 1):
            inside = np.bincount(
                places[(places >= 0) & (folds == fold)], minlength=len(self.counts)
            )
            tables.append(self._summarise((self.counts - inside).clip(min=0)))
        return Summaries(self.index, np.stack(tables), folds)

    def find_pairs(self, keys: Values, labels: Ints) -> NDArray[np.intp]:
        """Each pair's place, or -1."""
        codes, wanted = self._codes, _pair_codes(keys, labels)
        places = np.searchsorted(codes, wanted)
        return np.where((np.append(codes, [-1])[places] == wanted) & (labels >= 0), places, -1)

    def ranks(self) -> NDArray[np.intp]:
        """Each pair's place among those of its key, from the commonest."""
        return np.argsort(np.lexsort((-self.counts, self.key_ids))) - self._starts[self.key_ids]

    def only(self, kept: Flags) -> "Lexicon":
        """A lexicon of some of the pairs."""
        key_ids, sizes = np.unique(self.key_ids[kept], return_counts=True)
        return Lexicon(
            self.keys[key_ids], sizes.astype(np.int32), self.labels[kept], self.counts[kept]
        )

    def label_sets(self) -> tuple[list[list[int]], NDArray[np.intp]]:
        """The different sets of labels that keys have, and each key's number among them."""
        marks = np.add.reduceat(_marks(self.labels).astype(np.uint64) ** 2, self._starts)
        _, examples, numbers = np.unique(marks, return_index=True, return_inverse=True)
        spans = zip(self._starts[examples].tolist(), self.sizes[examples].tolist(), strict=True)
        return [self.labels[start : start + size].tolist() for start, size in spans], numbers

    @property
    def _codes(self) -> NDArray[np.int64]:
        return _pair_codes(self.keys[self.key_ids], self.labels)

    def _totals(self, counts: Ints) -> Ints:
        return np.bincount(self.key_ids, counts, len(self.keys) + 1).astype(np.int32)

    def _summarise(self, counts: Ints) -> Values:
        """The summaries that these counts of the pairs give, uint32[n_keys + 1, 3]."""
        summary = np.full((len(self.keys) + 1, 3), UNSEEN, dtype=np.uint32)
        summary[:, COUNT] = totals = self._totals(counts)
        usual = counts > RARE_SHARE * totals[self.key_ids]
        starts = self._starts
        marks = np.where(usual, _marks(self.labels), 0)
        summary[:-1, SEEN] = np.add.reduceat(marks, starts, dtype=np.uint32)
        ranks = np.where(counts > 0, _pair_codes(counts, self.labels + 1), 0)
        summary[:-1, LIKELIEST] = np.maximum.reduceat(ranks, starts) % 2**31
        return summary


def _marks(labels: Ints) -> Values:
    """Values whose sums tell sets of labels apart."""
    marks: Values = (labels + 1).astype(np.uint32) * np.uint32(0x9E3779B1)
    marks = (marks ^ (marks >> np.uint32(15))) * np.uint32(0x85EBCA6B)
    return marks ^ (marks >> np.uint32(13))


def _pair_codes(high: Ints | Values, low: Ints) -> NDArray[np.int64]:
    return (high.astype(np.int64) << 31) + low


def _pack(numbers: Ints | Values) -> bytes:
    """All the lowest bytes come first, and so on: the high ones are mostly zero."""
    return zlib.compress(numbers.astype("<u4").view(np.uint8).reshape(-1, 4).T.tobytes())


def _unpack(data: bytes) -> Ints:
    decoder = zlib.decompressobj()
    unpacked = decoder.decompress(data, max_decompressed(len(data)))
    if not decoder.eof:
        raise ValueError("a lexicon is cut short or too long")
    planes = np.frombuffer(unpacked, np.uint8).reshape(4, -1)
    return planes.T.copy().view("<i4").ravel()
