"""All that is known of the words before any quotation is chosen."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._util.arrays import Flags, Ints, Values
from ..layout import Layout
from ..words import Words
from .marks import Origin, marked_pieces
from .page import Index, Page, Places
from .phrases import outermost_phrases
from .symbols import Kind

Features = dict[str, NDArray[Any]]

# A spotter gives each word a level: its log odds in halves, counted from -10.
N_LEVELS, EVEN = 30, 20
LEVELS_PER_GRADE = 3
FAINT, FAIR = 11, 16  # Enough to be a candidate, and enough to count in others' features.
BUCKET_STARTS = (1, 2, 3, 4, 5, 7, 10, 15, 25, 50, 100, 200)
_BUCKETS = np.digitize(np.arange(201), BUCKET_STARTS)
FAR = 200
DIGIT = 32


def bucket(distances: Index) -> NDArray[np.intp]:
    return _BUCKETS.take(distances, mode="clip")


def combined(*digits: NDArray[Any]) -> NDArray[Any]:
    """One value from several that are each under `DIGIT`."""
    value = digits[0].astype(np.int32)
    for digit in digits[1:]:
        value = value * DIGIT + digit
    return value


class Text(Page):
    def __init__(self, words: Words) -> None:
        super().__init__(words)
        self.documents = Words(self.bounds, words.columns)
        self.marked, self.likely = marked_pieces(self)
        starts, ends, origins, _ = self.likely
        steps = np.bincount(starts, minlength=self.n + 1) - np.bincount(ends, minlength=self.n + 1)
        self.depths: Ints = np.cumsum(steps[:-1], dtype=np.int32)  # In likely pieces.
        self.kinds[starts] = Kind.OPENING
        self.kinds[ends[origins <= Origin.MISMATCHED] - 1] = Kind.CLOSING
        self.openings = Places(self.kinds == Kind.OPENING)
        self.closings = Places(self.kinds == Kind.CLOSING)
        self.commas = Places((self.kinds >= Kind.COMMA) & (self.kinds <= Kind.DASH))
        self.smalls = Places(self.kinds == Kind.SMALL)
        is_last = np.append(self.paragraphs.flags[1:], True)
        self.halts = Places(self.stops.flags | is_last)
        is_mark = self.kinds >= Kind.MARK
        self.attributes: dict[str, Values] = {}
        self.describe(
            kind=self.kinds,
            word=np.where(is_mark, self.kinds, self.documents.attribute("lower")),
            quoted=np.minimum(self.depths, 2),
            edge=self.paragraphs.flags + 2 * is_last,
        )
        self.levels: dict[str, Ints] = {}
        self.grades: dict[str, Ints] = {}
        self.fair: dict[str, Places] = {}

    def describe(self, **attributes: NDArray[Any]) -> None:
        """Add attributes of words, which features may then name."""
        self.attributes |= {name: each.astype(np.uint32) for name, each in attributes.items()}

    def set_levels(self, role: str, levels: Ints) -> None:
        self.levels[role], self.grades[role] = levels, levels // LEVELS_PER_GRADE
        self.fair[role] = Places(levels >= FAIR)
        self.describe(**{f"as_{role}": self.grades[role]})

    def rows(self, features: Sequence[str], roles: Mapping[str, Index], extras: Features) -> Values:
        layout = Layout(self.documents, features, list(roles), self.attributes)
        return layout.rows(np.stack(list(roles.values()), axis=1, dtype=np.int32), extras)

    def sentence_start(self, places: Index) -> Ints:
        """By punctuation alone, like the next."""
        return self.halts.last(places) + 1

    def sentence_end(self, places: Index) -> Ints:
        return np.minimum(self.halts.next(places) + 1, self.n)

    def ending(self, ends: Index) -> Ints:
        """The kind of each piece's last word, less any closing marks."""
        lasts = ends - 1
        for _ in range(2):
            lasts = lasts - ((self.kinds[lasts] >= Kind.MARK) & (lasts > self.firsts[lasts]))
        return self.kinds[lasts]

    def looked_up(self, values: NDArray[Any], places: Index, found: Flags) -> NDArray[Any]:
        """The values at these places, counting from 1, and 0 where nothing was found."""
        return (self.at(values, places) + 1) * found

    @cached_property
    def parents(self) -> Ints:
        """Each word's head among all the words. -1 for roots, and where there are no trees."""
        heads = self.words.heads
        if heads is None or not self.words.has("dep"):
            return np.full(self.n, -1, dtype=np.int32)
        return np.where(heads > 0, self.words.firsts + heads - 1, -1).astype(np.int32)

    @cached_property
    def phrases(self) -> Ints:
        """The tops of the largest phrases that start at each word, and that end there."""
        return outermost_phrases(self.parents, self.worded.flags.view(np.uint8))
