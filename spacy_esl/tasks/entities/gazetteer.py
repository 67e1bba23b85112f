"""Lists of names, kept as hashes. They give the basic feature "gazetteer"."""

from collections.abc import Sequence

import numpy as np

from ..._util.arrays import Values
from ..features.lexicon import Lexicon
from ..words import Words
from .names import find_listed, prefix_keys

MAX_LISTS = 24  # Each has a bit of the feature's value.


class Gazetteer:
    """Which lists each name is on, whatever its case."""

    def __init__(self, lexicon: Lexicon) -> None:
        """A key's label is the number of a list, from 1, or 0 if longer names start with it."""
        self.lexicon = lexicon
        bits = 1 << lexicon.labels >> 1
        self._lists = np.bincount(lexicon.key_ids, bits).astype(np.uint32)

    @classmethod
    def of(cls, lists: Sequence[Words]) -> "Gazetteer":
        """From lists in which each name is a sentence."""
        keys = [prefix_keys(names.attribute("lower"), names.bounds) for names in lists]
        labels = [np.zeros(len(names), np.int32) for names in lists]
        for number, names in enumerate(lists):
            labels[number][names.bounds[1:] - 1] = number + 1
        return cls(Lexicon.count(np.concatenate(keys), np.concatenate(labels)))

    def matches(self, words: Words) -> Values:
        """Each word's place in the longest name that covers it, with that name's lists."""
        return find_listed(self.lexicon.index, self._lists, words.attribute("lower"), words.bounds)
