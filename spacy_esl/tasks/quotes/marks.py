"""Candidate pieces of quotations, from marks and dashes.

The rules are generous: every reading of a doubtful mark is offered, and rival readings overlap,
so the schedule takes at most one. Each has a rough prior. The best schedule by priors alone is the
`likely` reading, which lets features tell narration from speech before anything is decided.
"""

from collections.abc import Iterator, Sequence
from enum import IntEnum
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._util.arrays import Flags, Floats, Ints
from ...decode.intervals import best_schedule
from .page import Index, Page, Places
from .symbols import FAMILIES, LETTERS_AFTER, LETTERS_BEFORE, Kind, among

LONGEST = 2500  # Words between two marks.
N_CLOSERS = 3  # Offered for one opening mark, when the earlier ones are doubtful.
N_DASH_ENDS = 8  # Punctuation marks at which speech after a dash may end.
ENDINGS = (Kind.STOP, Kind.OUTCRY, Kind.ELLIPSIS, Kind.COMMA, Kind.SEMICOLON, Kind.DASH)


class Origin(IntEnum):
    PAIRED = 0
    MISMATCHED = 1
    UNCLOSED = 2
    UNOPENED = 3
    DASH = 4  # From a dash up to the next one, or to the paragraph's end.
    DASH_CUT = 5  # From a dash up to earlier punctuation.
    LEARNED = 6


class Pieces(NamedTuple):
    """Runs of words. A quotation has one piece, or several if it is interrupted."""

    starts: Ints
    ends: Ints
    origins: Ints
    priors: Floats

    @classmethod
    def of(cls, starts: Index, ends: Index, origin: Origin, priors: Any = 0.0) -> "Pieces":
        origins = np.full(len(starts), origin, dtype=np.int32)
        priors = np.full(len(starts), priors, dtype=np.float32)
        return cls(starts.astype(np.int32), ends.astype(np.int32), origins, priors)

    @classmethod
    def union(cls, sets: Sequence["Pieces"]) -> "Pieces":
        """In order of their starts. Of those over the same words, the first is kept."""
        joined = cls(*map(np.concatenate, zip(*sets, NO_PIECES, strict=True)))
        return joined.take(np.unique(joined.keys(), return_index=True)[1])

    def keys(self) -> NDArray[np.int64]:
        return (self.starts.astype(np.int64) << 32) + self.ends

    def take(self, index: NDArray[Any]) -> "Pieces":
        return Pieces(*(values[index] for values in self))


NO_PIECES = Pieces.of(np.zeros(0, np.int32), np.zeros(0, np.int32), Origin.LEARNED)


def marked_pieces(page: Page) -> tuple[Pieces, Pieces]:
    """All the candidates, and the likely ones."""
    present = set(np.flatnonzero(np.bincount(page.marks)).tolist())
    readings = [_dashed(page)] + [
        _Family(page, name, present).pieces()
        for name, pairs in FAMILIES.items()
        if any(present.intersection(pair) for pair in pairs)
    ]
    sets = [Pieces.union(list(reading)) for reading in readings]
    sets = [each.take(page.worded.count(each.starts, each.ends) > 0) for each in sets]
    likely = [each.take(best_schedule(each.starts, each.ends, each.priors)) for each in sets]
    return Pieces.union(sets[::-1]), Pieces.union(likely[::-1])


class _Family:
    """The marks of one family. Spacing says which way most of them face."""

    def __init__(self, page: Page, name: str, present: set[int]) -> None:
        self.page = page
        self.pairs = [pair for pair in FAMILIES[name] if present.issuperset(pair)]
        self.distinct_openers = [a for a, b in FAMILIES[name] if (a, a) not in FAMILIES[name]]
        self.may_be_apostrophes = name == "single"
        self.places = np.flatnonzero(page.marks).astype(np.int32)
        self.places = self.places[among(page.marks[self.places], *chain(*FAMILIES[name]))]
        self.marks = page.marks[self.places]
        self.before, self.after = page.kind(self.places, -1), page.kind(self.places, 1)
        self.starts_paragraph = page.paragraphs.flags[self.places]
        self.opens, self.closes = self._facing()
        self.after_ending = among(self.before, *ENDINGS, Kind.MARK)
        self.reopenings = Places(self.starts_paragraph)
        self.nestings = Places(self.opens & ~self.starts_paragraph)

    def pieces(self) -> Iterator[Pieces]:
        n = len(self.places)
        is_paired = np.zeros(n, dtype=bool)
        for opening, closing in self.pairs:
            closers = Places((self.marks == closing) & ~self.opens)
            firsts: Index = np.flatnonzero((self.marks == opening) & ~self.closes)
            for skip in range(N_CLOSERS):
                firsts, lasts = self._reachable(firsts, closers.next(firsts + 1, skip))
                if not len(firsts):
                    break
                yield self._between(firsts, lasts, Origin.PAIRED, skip)
                is_paired[firsts[lasts == firsts + 1]] = is_paired[lasts] = True
                n_nested = self.nestings.count(firsts + 1, lasts)
                firsts = firsts[self._is_doubtful(lasts) | (n_nested > skip)]
        firsts = np.flatnonzero(self.opens[:-1] & ~self.opens[1:] & ~is_paired[:-1])
        firsts, lasts = self._reachable(firsts, firsts + 1)
        yield self._between(firsts, lasts, Origin.MISMATCHED, 1)
        is_paired[lasts] = True
        yield from self._unclosed()
        if not self.may_be_apostrophes:
            yield from self._unopened(self.places[~is_paired & ~self.opens])

    def _facing(self) -> tuple[Flags, Flags]:
        page, places = self.page, self.places
        sides = page.letter_sides[places]
        joined_before = page.at(page.is_joined, places - 1) & (self.before != Kind.NOTHING)
        joined_after = page.is_joined[places]
        word_before = (sides & LETTERS_BEFORE > 0) | joined_before & (self.before <= Kind.NUMBER)
        word_after = (sides & LETTERS_AFTER > 0) | joined_after & (self.after <= Kind.NUMBER)
        # A space was left out before the tag, as in `Monday,"said`.
        word_after &= ~(joined_before & (self.before == Kind.COMMA) & (self.after == Kind.SMALL))
        clause_ends = joined_after & among(self.after, Kind.STOP, Kind.COMMA, Kind.SEMICOLON)
        ends_paragraph = page.paragraph_end(places) == places + 1
        opens = (word_after | joined_after & ~joined_before & ~clause_ends) & ~word_before
        opens |= sides == LETTERS_BEFORE + LETTERS_AFTER
        closes = (word_before | joined_before & (~joined_after | clause_ends)) & ~word_after
        return opens | self.starts_paragraph & ~closes, closes | ends_paragraph & ~opens

    def _reachable(self, firsts: Index, lasts: Index) -> tuple[Index, Index]:
        firsts, lasts = firsts[lasts < len(self.places)], lasts[lasts < len(self.places)]
        starts, ends = self.places[firsts], self.places[lasts]
        kept = (ends < self.page.ends[starts]) & (ends - starts <= LONGEST)
        return firsts[kept], lasts[kept]

    def _is_doubtful(self, marks: Index) -> Flags:
        """Whether these closing marks may be inches or apostrophes."""
        before = self.before[marks]
        return before <= Kind.NUMBER if self.may_be_apostrophes else before == Kind.NUMBER

    def _between(self, firsts: Index, lasts: Index, origin: Origin, skip: int) -> Pieces:
        starts, ends = self.places[firsts], self.places[lasts]
        n_nested = self.nestings.count(firsts + 1, lasts)
        n_breaks = self.page.n_paragraphs_between(starts, ends)
        n_reopened = self.reopenings.count(firsts + 1, lasts)
        is_sure = self.opens[firsts] | self.closes[lasts]
        like_narration = self.after_ending[firsts] & (self.after[firsts] != Kind.CAPITAL)
        priors = np.where(is_sure, 2.5, 2 - 0.6 * like_narration - 2.5 * self.may_be_apostrophes)
        priors += 0.8 * self.after_ending[lasts] + 0.5 * n_reopened - 0.3 * skip
        priors += np.where(n_nested == skip, 2.0 * skip, -1.0 * n_nested)
        priors -= 1.5 * (n_breaks - n_reopened).clip(min=0)
        return Pieces.of(starts, ends + 1, origin, priors)

    def _unclosed(self) -> Iterator[Pieces]:
        """Speech runs on to its paragraph's end or the next opening mark, or just its sentence."""
        page, following = self.page, np.append(self.places[1:], self.page.n)
        limits = np.minimum(page.paragraph_end(self.places), following)
        lacks_end = (limits < following) | np.append(self.opens[1:], True)
        lacks_end |= following >= page.ends[self.places]
        # Where spacing says nothing, a mark that comes twice running has opened twice.
        repeats = among(self.marks, *self.distinct_openers) & (following < page.ends[self.places])
        repeats &= (self.marks == np.roll(self.marks, -1)) & (self.before > Kind.NUMBER)
        kept = lacks_end & self.opens | repeats & ~self.closes
        starts, limits = self.places[kept], limits[kept]
        limits = np.minimum(limits, starts + LONGEST)
        is_likely = self.starts_paragraph[kept] | (not self.may_be_apostrophes)
        is_likely &= page.at(page.paragraphs.flags, limits) | (limits == page.n)
        yield Pieces.of(starts, limits, Origin.UNCLOSED, 0.4 * is_likely)
        yield Pieces.of(starts, np.minimum(page.stops.next(starts) + 1, limits), Origin.UNCLOSED)

    def _unopened(self, closers: Index) -> Iterator[Pieces]:
        page = self.page
        closers = closers[page.kind(closers, -1) != Kind.NUMBER]
        earlier = np.append(-1, self.places)[np.searchsorted(self.places, closers)]
        starts = np.maximum(page.paragraph_start(closers), earlier + 1)
        for first in (starts, np.maximum(starts, page.stops.last(closers - 1) + 1)):
            yield Pieces.of(np.maximum(first, closers - LONGEST), closers + 1, Origin.UNOPENED)


def _dashed(page: Page) -> Iterator[Pieces]:
    """A dash opens speech at the start of a paragraph or sentence, or resumes it further on."""
    dashes = Places(page.kinds == Kind.DASH)
    places = dashes.index
    heads = page.paragraph_start(places)
    in_dialogue = dashes.flags[heads]
    leads = among(page.kind(places, -1), Kind.STOP, Kind.OUTCRY, Kind.COLON)
    starts = places[in_dialogue | leads & (page.kind(places, 1) == Kind.CAPITAL)]
    if not len(starts):
        return
    heads = page.paragraph_start(starts)
    paragraph_ends = np.minimum(page.paragraph_end(starts), starts + LONGEST)
    limits = np.minimum(dashes.next(starts + 1), paragraph_ends)
    is_turn = dashes.flags[heads] & (dashes.count(heads, starts) % 2 == 0)
    is_turn &= page.has_paragraphs[starts] | (paragraph_ends - heads < 200)
    yield Pieces.of(starts, limits, Origin.DASH, 1.0 * is_turn)
    yield Pieces.of(starts[starts == heads], paragraph_ends[starts == heads], Origin.DASH)
    endings = Places(among(page.kinds, *ENDINGS))
    for skip in range(N_DASH_ENDS):
        ends = endings.next(starts + 1, skip) + 1
        kept = ends < limits
        # Where paragraphs are not shown, the first sentence at least is likely to be speech.
        is_first = ~page.has_paragraphs[starts] & (ends == page.stops.next(starts) + 1)
        yield Pieces.of(starts[kept], ends[kept], Origin.DASH_CUT, 0.5 * is_first[kept])
