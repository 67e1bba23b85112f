"""The heads that each word may take."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...._util.arrays import Flags, Ints
from ...words import bounds_of


@dataclass(frozen=True)
class Candidates:
    bounds: Ints  # Of sentences, in words.
    first_arc: Ints  # Word i's arcs are those from first_arc[i] up to first_arc[i + 1].
    heads: Ints  # Within the sentence, ascending for each word.
    standings: Ints  # How the first pass rated each arc.

    def __len__(self) -> int:
        return len(self.first_arc) - 1

    @cached_property
    def deps(self) -> Ints:
        """Each arc's dependent, numbered across the batch."""
        return np.repeat(np.arange(len(self), dtype=np.int32), np.diff(self.first_arc))

    @cached_property
    def batch_heads(self) -> Ints:
        """Each arc's head, numbered across the batch, with the number of words for the root."""
        firsts = np.repeat(self.bounds[:-1], np.diff(self.first_arc[self.bounds]))
        return np.where(self.heads > 0, firsts + self.heads - 1, len(self)).astype(np.int32)

    def as_choices(self, gold_heads: Ints, shown: Flags) -> tuple[Ints, Ints, Ints]:
        """Group the gold arcs and those `shown` by word, for words that have both.

        Returns the arcs, the groups' bounds, and each group's right place.
        """
        right = self.heads == gold_heads[self.deps]
        competitors = np.bincount(self.deps[shown & ~right], minlength=len(self))
        contested = (np.bincount(self.deps[right], minlength=len(self)) > 0) & (competitors > 0)
        arcs = np.flatnonzero((shown | right) & contested[self.deps]).astype(np.int32)
        return (
            arcs,
            bounds_of(competitors[contested] + 1),
            np.flatnonzero(right[arcs]).astype(np.int32),
        )
