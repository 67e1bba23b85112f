"""Put features' values back into words.

Most values are hashes, which cannot be reversed. But each was made from something in the text at
hand, so hashing all of that again finds it.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import groupby

import numpy as np

from ..tasks.features.spelling import SPELLING, hash_strings
from ..tasks.layout import split_offset
from ..tasks.words import Words

ValueFormat = Callable[[int], str]

NONE = "(none)"
ABSENT = {0xFFFFFFFF: NONE, 0xFFFFFFFE: "(root)", 0xFFFFFFFD: NONE}
SMALL = 1 << 16  # A value nearer than this to 0 is a number, and no hash.
SHAPE_LIMIT = 6


def one_of(*names: str) -> ValueFormat:
    """A format for values that count from 0."""
    return lambda value: names[value] if value < len(names) else str(value)


def set_of(names: Sequence[str]) -> ValueFormat:
    """A format for values with a bit for each name."""
    return lambda value: braces(name for bit, name in enumerate(names) if value >> bit & 1)


def braces(names: Iterable[str]) -> str:
    return "{" + ", ".join(names) + "}"


def signed(value: int) -> int:
    return value - (value >> 31 << 32)


NUMBERED: dict[str, ValueFormat] = {
    "case": one_of(*["no letters"] * 4, "lower", "Title", "mIxED", "UPPER"),
    "marks": set_of(["letter", "digit", "hyphen", "other"]),
    "length": lambda length: "12+" if length == 12 else str(length),
}


class FeatureFormatter:
    """Gives the text of the feature values that were made from some words.

    `formats` are for a task's own attributes, by name or by a prefix such as "between:". Those in
    `signed` may be -1, which otherwise marks a word that is not there.
    """

    def __init__(self, words: Words, signed: Iterable[str] = ()) -> None:
        self.words, self.signed = words, set(signed)
        self.formats = dict(NUMBERED)
        self.absent = ABSENT
        self.known: Mapping[int, str] = {}  # Values that are the hash of no single string.

    def format(self, feature: str, value: int) -> str:
        whole = split_offset(feature.partition("(")[0])[0]
        annotation = {*self.words.columns, *self.words.numbers}
        owners = (column for column in annotation if f".{whole}".endswith(f".{column}"))
        name = max(owners, key=len, default=whole.rpartition(".")[2])
        if value in self.absent and name not in self.signed:
            return self.absent[value]
        if name not in annotation or name in SPELLING:
            for key in (name, "".join(name.partition(":")[:2])):
                if key in self.formats:
                    return self.formats[key](value)
        return (self.spelling(name, value) if name in SPELLING else None) or self.text(value)

    def text(self, value: int) -> str:
        """A word, a tag or a piece of spelling, else a number, else the hash itself."""
        if abs(signed(value)) < SMALL:
            return str(signed(value))
        if value in self.known:
            return self.known[value]
        if value in self._strings:
            return self._strings[value] or NONE
        spelt = (self.spelling(name, value) for name in SPELLING)
        return next(filter(None, spelt), f"#{value:08x}")

    @cached_property
    def _strings(self) -> dict[int, str]:
        words = self.words
        columns = [words.lower, *words.columns.values()]
        strings = ["", *(string for column in columns for string in column.strings)]
        longest = int(words.lengths.max(initial=0))
        strings += map(str, range(-longest, longest + 1))  # The offsets of guides' heads.
        bundles = words["morph"].strings
        strings += [item.partition("=")[2] for bundle in bundles for item in bundle.split("|")]
        return dict(zip(hash_strings(strings).tolist(), strings, strict=True))

    def spelling(self, attribute: str, value: int) -> str | None:
        """That piece of spelling, if one of the words has it."""
        found = np.flatnonzero(self.words.attribute(attribute) == value)[:1]
        forms = self.words["form"].take(found).to_list()
        return (_spell(attribute, forms[0]) or NONE) if forms else None


def _spell(attribute: str, form: str) -> str:
    """The text whose hash `spelling.spell` gives."""
    lower, kind, size = form.lower(), attribute[:-1], attribute[-1]
    if kind == "prefix":
        return lower[: int(size)]
    if kind == "suffix":
        return lower[-int(size) :]
    if kind == "stem":
        return lower[: -int(size)]
    if attribute == "tail":
        return lower.rpartition("-")[2] if "-" in lower else ""
    if attribute == "shape":
        return "".join(run for run, _ in groupby(map(_kind, form)))[:SHAPE_LIMIT]
    return form if attribute == "form" else lower


def _kind(character: str) -> str:
    tests = (str.isupper, "X"), (str.islower, "x"), (str.isdigit, "d"), (str.isalpha, "l")
    return next((kind for test, kind in tests if test(character)), character)
