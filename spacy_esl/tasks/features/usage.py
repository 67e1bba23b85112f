"""How words are used in running text, which needs no annotation to see.

The evidence is that of Kiss and Strunk's Punkt: an abbreviation seldom lacks its full stop, and a
word that is small inside sentences has a capital only where one starts. Words are kept as hashes.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._util.arrays import Values
from ..words import Column, Words
from .lexicon import Lexicon
from .token_kinds import TokenKind, token_kinds

# A word's code has two bits for each of these, lowest first. Each is 0 without enough evidence.
#   capital: inside a sentence it is small, mixed or capitalised.
#   opener: with a capital, it follows a stop seldom, often or nearly always.
#   closer: a mark follows it hardly ever, sometimes or often.
#   dotted: it is an ordinary word, sometimes an abbreviation, or mostly one.
CAPITAL, OPENER, CLOSER, DOTTED = 0, 2, 4, 6
ENDS_IN_STOP = TokenKind.DOTTED.value
FEWEST = 3  # Occurrences that make a habit.
MOST_WORDS = 40_000


class Usage:
    """A code for each word, whatever its case, and with or without a full stop."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self._codes = np.append(lexicon.labels, [0]).astype(np.uint32)

    @classmethod
    def count(cls, texts: Iterable[Words]) -> "Usage":
        """The usage in runs of tokens, whose bounds are those of sentences or of paragraphs."""
        return UsageCounts.of(texts).usage()

    def to_facts(self) -> list[bytes]:
        return self.lexicon.to_facts()

    @classmethod
    def from_facts(cls, facts: list[bytes]) -> "Usage":
        return cls(Lexicon.from_facts(facts))

    def codes(self, words: Words) -> Values:
        """Each word's code of usage, uint32[n_words]."""
        return self.lexicon.index.look_up(words["form"].cached(_keys), self._codes)


class UsageCounts(NamedTuple):
    """How often each word was in each of the settings that `_codes` reads."""

    keys: Values  # Ascending.
    events: NDArray[np.int64]  # (keys, settings). The first setting is anywhere.

    @classmethod
    def of(cls, texts: Iterable[Words]) -> "UsageCounts":
        return _summed(*map(np.concatenate, zip(*map(_count_events, texts), strict=True)))

    def without(self, part: "UsageCounts") -> "UsageCounts":
        keys, events = _summed(
            np.append(self.keys, part.keys), np.vstack([self.events, -part.events])
        )
        return UsageCounts(keys, events.clip(min=0))

    def usage(self) -> Usage:
        totals = self.events[:, 0]
        kept = np.argsort(-totals, kind="stable")[:MOST_WORDS]
        kept = kept[totals[kept] > 0]
        return Usage(Lexicon.count(self.keys[kept], _codes(self.events[kept])))


def grade(codes: Values, part: int) -> Values:
    """One part of each code, from 0 to 3."""
    return (codes >> part) & 3  # type: ignore[return-value]


def _keys(forms: Column) -> Values:
    spelling, kinds = forms.spelling(), token_kinds(forms)
    if ENDS_IN_STOP not in kinds.tobytes():
        return spelling["lower"]
    return np.where(kinds == ENDS_IN_STOP, spelling["stem1"], spelling["lower"])


def _count_events(words: Words) -> UsageCounts:
    kinds = token_kinds(words["form"])
    before, after, second = np.roll(kinds, 1), np.roll(kinds, -1), np.roll(kinds, -2)
    before[words.bounds[:-1]] = TokenKind.FULL_STOP
    after[words.bounds[1:] - 1] = TokenKind.SYMBOL
    second[words.bounds[1:] - 1] = second[words.bounds[1:] - 2] = TokenKind.SYMBOL
    has_capital = words.attribute("case") & 1 == 1
    is_inside = np.isin(before, (TokenKind.SMALL, TokenKind.COMMA))
    opens = np.isin(before, (TokenKind.FULL_STOP, TokenKind.EXCLAMATION))
    keeps_stop = kinds == TokenKind.DOTTED
    is_dotted = keeps_stop | (after == TokenKind.FULL_STOP)
    goes_on = np.isin(
        np.where(keeps_stop, after, second), (TokenKind.SMALL, TokenKind.NUMBER, TokenKind.COMMA)
    )
    events = [
        np.ones(len(words), dtype=bool),
        is_inside,
        is_inside & has_capital,
        has_capital & (is_inside | (before < TokenKind.DOTTED)),
        has_capital & opens,
        (after > TokenKind.DOTTED) & (after <= TokenKind.COLON),
        is_dotted,
        is_dotted & goes_on,
    ]
    is_word = kinds <= TokenKind.DOTTED
    return _summed(_keys(words["form"])[is_word], np.stack(events, axis=1)[is_word])


def _summed(keys: Values, counts: NDArray[np.generic]) -> UsageCounts:
    distinct, places = np.unique(keys, return_inverse=True)
    sums = [np.bincount(places, column, len(distinct)) for column in counts.T]
    return UsageCounts(distinct, np.stack(sums, axis=1).astype(np.int64))


def _codes(counts: NDArray[np.int64]) -> NDArray[np.int32]:
    total, inside, capital_inside, late_capital, opening, closing, dotted, going_on = counts.T

    def graded(
        part: NDArray[np.int64], whole: NDArray[np.int64], fewest: int, low: float, high: float
    ) -> NDArray[np.int64]:
        grades = 1 + np.digitize(part / np.maximum(whole, 1), (low, high))
        return np.where(whole >= fewest, grades, 0)

    capital = graded(capital_inside, inside, 1, 0.15, 0.7)
    opener = graded(opening, opening + late_capital, 2, 0.2, 0.85)
    closer = graded(closing, total, 20, 0.02, 0.2)
    is_sometimes = (going_on >= FEWEST) & (going_on > 0.25 * dotted) & (dotted > 0.02 * total)
    is_mostly = (dotted > 0.8 * total) & (total > 1) | is_sometimes & (dotted > 0.4 * total)
    shortened = np.select([is_mostly, is_sometimes, dotted < total], [3, 2, 1], 0)
    codes = capital << CAPITAL | opener << OPENER | closer << CLOSER | shortened << DOTTED
    return codes.astype(np.int32)
