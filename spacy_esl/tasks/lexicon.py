"""Which labels each word had in training: a source of features, and of short menus."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..arrays import Ints, Values
from .words import Column

RARE_SHARE = 0.02  # A label that a word has less often is left out of its `seen` value.


class Lexicon:
    """Counts of (key, label) pairs, sorted by key."""

    def __init__(self, keys: Sequence[str], pairs: Ints) -> None:
        self.numbers = {key: number for number, key in enumerate(keys)}
        self.key_ids, self.labels, self.counts = pairs
        self._summary = self._summarise(self.counts)

    @classmethod
    def count(cls, keys: Column, labels: Ints) -> "Lexicon":
        known = labels >= 0
        names = sorted(keys.take(known).counts())
        key_ids = keys.lookup({name: number for number, name in enumerate(names)})
        known &= key_ids >= 0
        codes, counts = np.unique(_pair_codes(key_ids[known], labels[known]), return_counts=True)
        return cls(names, np.array([codes >> 32, codes & 0xFFFFFFFF, counts], dtype=np.int32))

    def to_facts(self) -> dict[str, Any]:
        pairs = np.array([self.key_ids, self.labels, self.counts], dtype="<i4")
        return {"keys": list(self.numbers), "pairs": pairs.tobytes()}

    @classmethod
    def from_facts(cls, facts: dict[str, Any]) -> "Lexicon":
        return cls(facts["keys"], np.frombuffer(facts["pairs"], "<i4").reshape(3, -1))

    def find(self, keys: Column) -> Ints:
        """Each key's number. Unknown keys share the one past the end."""
        return keys.lookup(self.numbers, len(self.numbers))

    def totals(self) -> Ints:
        return np.bincount(self.key_ids, self.counts, len(self.numbers) + 1).astype(np.int32)

    def label_sets(self) -> list[tuple[int, ...]]:
        ends = np.searchsorted(self.key_ids, np.arange(len(self.numbers) + 1)).tolist()
        labels = self.labels.tolist()
        return [tuple(labels[start:end]) for start, end in zip(ends, ends[1:], strict=False)]

    def describe(self, key_ids: Ints) -> Values:
        """Two values for each word: the set of labels seen with its key, and the likeliest."""
        return self._summary.take(key_ids, axis=1)

    def describe_held_out(self, key_ids: Ints, labels: Ints, folds: Ints) -> Values:
        """The same for training words, each as if its own fold had not been counted.

        Otherwise a word seen once would give its label away, and no word would be unknown.
        """
        codes = _pair_codes(self.key_ids, self.labels)
        own = _pair_codes(key_ids, labels)
        places = np.searchsorted(codes, own).clip(max=len(codes) - 1)
        counted = codes[places] == own
        values = np.empty((2, len(key_ids)), dtype=np.uint32)
        for fold in np.unique(folds):
            inside = folds == fold
            counts = self.counts - np.bincount(places[inside & counted], minlength=len(codes))
            values[:, inside] = self._summarise(counts.clip(min=0))[:, key_ids[inside]]
        return values

    def _summarise(self, counts: Ints) -> Values:
        n_keys = len(self.numbers) + 1
        totals = np.bincount(self.key_ids, counts, n_keys)
        usual = counts > RARE_SHARE * totals[self.key_ids]
        marks = (self.labels.astype(np.uint32) + 1) * np.uint32(0x9E3779B1)
        marks = (marks ^ (marks >> 15)) * np.uint32(0x85EBCA6B)
        seen = np.zeros(n_keys, dtype=np.uint32)
        np.add.at(seen, self.key_ids[usual], marks[usual])
        ranked = np.zeros(n_keys, dtype=np.int64)
        np.maximum.at(ranked, self.key_ids[usual], _pair_codes(counts, self.labels + 1)[usual])
        return np.array([seen, ranked & 0xFFFFFFFF], dtype=np.uint32)


def _pair_codes(high: Ints, low: Ints) -> np.ndarray:
    return (high.astype(np.int64) << 32) + low
