"""spaCy's tokenizer exceptions, laid over a learned tokenizer's output."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import compress, count
from typing import Any, NamedTuple

from spacy.attrs import NORM, ORTH, intify_attrs
from spacy.tokens import Doc

_ONLY_PUNCTUATION = re.compile(r"[^\w\s]{0,9}(?!\S)")


class Piece(NamedTuple):
    """One token of a special case."""

    text: str
    norm: str | None

    def as_attributes(self) -> dict[int, str]:
        return {ORTH: self.text} if self.norm is None else {ORTH: self.text, NORM: self.norm}


def as_pieces(substrings: Iterable[Mapping[Any, str]]) -> list[Piece]:
    """The pieces of a special case as spaCy takes it, whose keys may be names or IDs."""
    by_id = (each if ORTH in each else intify_attrs(each) for each in substrings)
    return [Piece(each[ORTH], each.get(NORM)) for each in by_id]


class SpecialCases:
    """Strings that are always split in the same way, unless they are part of a longer word."""

    def __init__(self, cases: Mapping[str, Iterable[Sequence[Any]]]) -> None:
        self.cases = {text: [Piece(*piece) for piece in case] for text, case in cases.items()}
        for text, pieces in self.cases.items():
            if "".join(piece.text for piece in pieces) != text:
                raise ValueError(f"The tokens of the special case {text!r} must spell it.")
        longest_first = sorted(self.cases, key=len, reverse=True)
        self._pattern = "|".join(map(re.escape, longest_first))

    def __bool__(self) -> bool:
        return bool(self._pattern)

    def apply(self, text: str, cuts: bytearray) -> None:
        for match in re.finditer(self._pattern, text):
            start, end = match.span()
            starts_word = cuts[start] or _is_caseless(text[start - 1])
            ends_word = cuts[end] or _is_caseless(text[end]) or _ONLY_PUNCTUATION.match(text, end)
            if starts_word and ends_word:
                cuts[start : end + 1] = [1, *bytes(end - start)]
                for piece in self.cases[match[0]]:
                    start += len(piece.text)
                    cuts[start] = 1


class Norms:
    """Gives tokens that spell a special case its norms, as "not" for the "n't" of "can't"."""

    def __init__(self, cases: Iterable[Sequence[Piece]]) -> None:
        cases = [pieces for pieces in cases if any(piece.norm for piece in pieces)]
        in_capitals = [
            [Piece(text.upper(), norm) for text, norm in pieces]
            for pieces in cases
            if len(pieces) > 1
        ]
        self._cases = {
            tuple(piece.text for piece in pieces): pieces for pieces in [*in_capitals, *cases]
        }
        # Each text that has a norm of its own, and where it may lie in a case of what size.
        self._places: dict[str, list[tuple[int, int]]] = {}
        for pieces in sorted(self._cases.values(), key=len, reverse=True):
            for place, (text, norm) in enumerate(pieces):
                if norm not in (None, text.lower()):
                    places = self._places.setdefault(text, [])
                    if (place, len(pieces)) not in places:
                        places.append((place, len(pieces)))

    def apply(self, doc: Doc, words: list[str], spaces: list[bool]) -> None:
        for i in compress(count(), map(self._places.get, words)):
            for place, size in self._places[words[i]]:
                start, end = i - place, i - place + size
                pieces = self._cases.get(tuple(words[start:end]))
                if pieces and len(pieces) == size and not any(spaces[start : end - 1]):
                    doc[i].norm_ = pieces[place].norm or words[i].lower()
                    break


def _is_caseless(letter: str) -> bool:
    """Whether it may be of a script that is written without spaces."""
    return letter.isalpha() and letter.lower() == letter.upper()
