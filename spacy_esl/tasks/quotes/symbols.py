"""What each form is, typographically. Nothing here depends on a language."""

import re
from enum import IntEnum
from functools import lru_cache

import numpy as np

from ..._util.arrays import Flags, Ints
from ...quotation import DASHES, MARK_PAIRS, SINGLE_MARK, WIDE_MARK


class Kind(IntEnum):
    SMALL = 0
    CAPITAL = 1
    NUMBER = 2
    STOP = 3
    OUTCRY = 4  # A question or exclamation mark.
    ELLIPSIS = 5
    COMMA = 6
    COLON = 7
    SEMICOLON = 8
    DASH = 9
    OTHER = 10
    MARK = 11  # A quotation mark, unless it seems to be one of the next two.
    OPENING = 12
    CLOSING = 13
    NOTHING = 14  # Beyond the document.


# Marks are numbered from 1. Those of one family are mistaken for one another, and do not nest.
MARKS = ["", *dict.fromkeys(mark for pairs in MARK_PAIRS.values() for p in pairs for mark in p)]
FAMILIES = {
    family: [(MARKS.index(opening), MARKS.index(closing)) for opening, closing in pairs]
    for family, pairs in MARK_PAIRS.items()
}
# Which side of a mark has letters in its own token, where the tokenizer left it attached.
LETTERS_BEFORE, LETTERS_AFTER = 1, 2

_PUNCTUATION = {
    Kind.ELLIPSIS: r"\.{2,}|…+",
    Kind.STOP: r"[.。।۔։።]",
    Kind.OUTCRY: r"[?!？！؟]+",
    Kind.COMMA: r"[,，、،]",
    Kind.COLON: r"[:：]",
    Kind.SEMICOLON: r"[;；؛]",
    Kind.DASH: f"[{DASHES}]+",
}
_WIDE_MARK, _SINGLE_MARK = re.compile(WIDE_MARK), re.compile(SINGLE_MARK)


def among(codes: Ints, *wanted: int) -> Flags:
    """Which kinds, or marks, are any of these."""
    table = np.zeros(256, dtype=bool)
    table[list(wanted)] = True
    return table.take(codes)


@lru_cache(maxsize=1 << 16)
def describe(form: str) -> int:
    """Three bytes: the form's kind, its mark if it holds one, and where that has letters."""
    letters = [place for place, character in enumerate(form) if character.isalnum()]
    # Within a word, a single mark is an apostrophe.
    if found := _WIDE_MARK.search(form) or (not letters and _SINGLE_MARK.search(form)):
        sides = LETTERS_BEFORE * (bool(letters) and letters[0] < found.start())
        sides += LETTERS_AFTER * form[found.end() : found.end() + 1].isalnum()
        return Kind.MARK | MARKS.index(found[0]) << 8 | sides << 16
    if letters:
        first = form[letters[0]]
        return Kind.NUMBER if first.isdigit() else Kind.CAPITAL if first.isupper() else Kind.SMALL
    kinds = (kind for kind, pattern in _PUNCTUATION.items() if re.fullmatch(pattern, form))
    return next(kinds, Kind.OTHER)
