"""Documents as they lie on the page: punctuation, spacing and paragraphs.

Sentence boundaries play no part. Splitters often err around quotations, and many corpora have none.
"""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._util.arrays import Flags, Ints
from ..documents import document_bounds
from ..words import NO, Words
from .symbols import Kind, among, describe

LINE, BLANK_LINE = "line", "blank line"  # In the column "break": what comes before a word.
WRAPPED = 0.3  # Lines mean nothing where this share of them ends in mid-sentence,
SENTENCE_A_LINE = 0.9  # nor where this share of the sentences ends a line.
FEWEST_STOPS = 12  # To tell the latter by.

Index = NDArray[np.integer[Any]]


class Places:
    """Some of the words, for counting them and finding the nearest in constant time."""

    def __init__(self, flags: Flags) -> None:
        self.flags = flags
        self.index = np.flatnonzero(flags).astype(np.int32)
        self.n_before = np.zeros(len(flags) + 1, dtype=np.int32)
        np.cumsum(flags, dtype=np.int32, out=self.n_before[1:])
        self._padded = np.concatenate([[-1], self.index, [len(flags)]], dtype=np.int32)

    def count(self, starts: Index, ends: Index) -> Ints:
        return self.n_before.take(ends) - self.n_before.take(starts)

    def next(self, places: Index, skip: Index | int = 0) -> Ints:
        """The first at or after each place, else the number of words."""
        return self._padded.take(self.n_before.take(places, mode="clip") + 1 + skip, mode="clip")

    def last(self, places: Index, skip: Index | int = 0) -> Ints:
        """The last before each place, else -1."""
        return self._padded.take(self.n_before.take(places, mode="clip") - skip, mode="clip")


class Page:
    def __init__(self, words: Words) -> None:
        self.n = len(words)
        self.words = words
        self.bounds = words.bounds[document_bounds(words)]
        lengths = np.diff(self.bounds)
        # For each word, where its document starts and ends.
        self.firsts, self.ends = self.bounds[:-1].repeat(lengths), self.bounds[1:].repeat(lengths)
        forms = words["form"]
        codes = np.fromiter(map(describe, forms.strings), np.int32, len(forms.strings))
        codes = codes.take(forms.ids)
        self.kinds, self.marks, self.letter_sides = codes & 255, codes >> 8 & 255, codes >> 16
        self.is_joined = words["space"].equals(NO)  # To the next word.
        self.worded = Places(self.kinds <= Kind.NUMBER)
        self.stops = Places((self.kinds == Kind.STOP) | (self.kinds == Kind.OUTCRY))
        self.paragraphs = Places(self._paragraph_starts())

    def kind(self, places: Index, offset: int = 0) -> Ints:
        """The kind of the word so far from each place, within its document."""
        return np.where(
            self.has(places, offset), self.at(self.kinds, places + offset), Kind.NOTHING
        )

    def has(self, places: Index, offset: Index | int) -> Flags:
        others = places + offset
        return (others >= self.firsts.take(places)) & (others < self.ends.take(places))

    @staticmethod
    def at(values: NDArray[Any], places: Index) -> NDArray[Any]:
        """Look up places that may be off either end. The caller discards those."""
        return values.take(places, mode="clip")

    def paragraph_end(self, places: Index) -> Ints:
        return self.paragraphs.next(places + 1)

    def paragraph_start(self, places: Index) -> Ints:
        return self.paragraphs.last(places + 1)

    def n_paragraphs_between(self, earlier: Index, later: Index) -> Ints:
        return self.paragraphs.count(earlier + 1, later + 1)

    def core(self, starts: Index, ends: Index) -> NDArray[np.int64]:
        """A number that is equal for spans that differ only in the punctuation at their edges."""
        counts = self.worded.n_before
        return counts[starts].astype(np.int64) * (self.n + 1) + counts[ends]

    @cached_property
    def has_paragraphs(self) -> Flags:
        """For each word, whether its document shows paragraphs at all."""
        return self._spread(self.paragraphs.count(self.bounds[:-1], self.bounds[1:]) > 1)

    def _paragraph_starts(self) -> Flags:
        breaks = self.words["break"].lookup({LINE: 1, BLANK_LINE: 2}, 0)
        breaks[self.bounds[:-1]] = 0  # What comes before those is another document.
        starts = breaks == 2
        if (is_line := breaks == 1).any():
            follows_end = ~among(np.roll(self.kinds, 1), Kind.SMALL, Kind.CAPITAL, Kind.COMMA)
            n_lines, n_ended, n_stops = (
                np.add.reduceat(flags, self.bounds[:-1], dtype=np.int32)
                for flags in (is_line, is_line & follows_end, self.stops.flags)
            )
            is_wrapped = n_lines - n_ended > WRAPPED * n_lines
            is_split = (n_stops >= FEWEST_STOPS) & (n_ended > SENTENCE_A_LINE * n_stops)
            starts |= is_line & self._spread(~is_wrapped & ~is_split)
        starts[self.bounds[:-1]] = True
        return starts

    def _spread(self, by_document: Flags) -> Flags:
        return by_document.repeat(np.diff(self.bounds))
