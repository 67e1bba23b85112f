"""A Doc as the words that a reader sees, whatever has been merged into one token."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from spacy.tokens import Doc, Token

from .word_lists import WordList, word_list

_SEVERAL_WORDS = re.compile(r"\s|\w['’]\w{1,2}$")
_WORD = re.compile(r"['’]\w{1,2}\b|\w+(?:[-.]\w+)*|\S")
_QUOTATION_MARK = re.compile(r"""(?P<opening>[“‘«]|(?<![^\s(\[])"(?=\S))|["”»]|(?<=[.,!?])’""")


class TextWord(NamedTuple):
    text: str
    key: str  # As in a word list.
    start: int
    end: int
    token: Token | None  # None for part of a token, whose tags would mislead.

    @property
    def pos(self) -> str:
        return "" if self.token is None else self.token.pos_

    @property
    def tag(self) -> str:
        return "" if self.token is None else self.token.tag_

    @property
    def dep(self) -> str:
        return "" if self.token is None else self.token.dep_

    @property
    def is_capitalized(self) -> bool:
        return self.text[:1].isupper()

    @property
    def is_punctuation(self) -> bool:
        return not any(map(str.isalnum, self.text))

    @property
    def is_upper_case(self) -> bool:
        return len(self.text) > 1 and self.text.isupper()

    @property
    def is_finite_verb(self) -> bool:
        return self.tag in ("VBD", "VBP", "VBZ", "MD") or self.feature("VerbForm") == "Fin"

    def feature(self, name: str) -> str:
        return "" if self.token is None else ",".join(self.token.morph.get(name, []))


_NO_WORD = TextWord("", "", -1, -1, None)


class DocText:
    """A Doc's text and words, each computed on first use and shared by all its clusters."""

    def __init__(self, doc: Doc) -> None:
        self.doc = doc
        self.lists: WordList = word_list(doc.lang_)

    @cached_property
    def text(self) -> str:
        return self.doc.text

    @cached_property
    def words(self) -> list[TextWord]:
        return [word for token in self.doc for word in _words_of(token)]

    def __getitem__(self, i: int) -> TextWord:
        """A word, or beyond either end an empty one, which counts as punctuation."""
        return self.words[i] if 0 <= i < len(self.words) else _NO_WORD

    def word_range(self, start_char: int, end_char: int) -> range:
        first = bisect_right(self.words, start_char, key=lambda word: word.end)
        return range(first, bisect_left(self.words, end_char, first, key=lambda word: word.start))

    def is_past(self, word: TextWord) -> bool:
        ending = self.lists.past_ending
        is_regular = bool(ending) and word.key.endswith(ending) and word.tag not in ("VB", "VBP")
        return is_regular or word.key in self.lists.past_forms

    def may_start_sentence(self, i: int) -> bool:
        """Whether a capital here could be the sentence's rather than the word's."""
        token, before = self[i].token, self[i - 1]
        if token is not None and token.is_sent_start:
            return True
        follows_line_break = "\n" in self.text[before.end : self[i].start]
        return follows_line_break or (before.is_punctuation and before.text not in (",", ";"))

    def is_common_word(self, word: TextWord) -> bool:
        """Whether, inside sentences, the text has this word in lower case and never otherwise."""
        return word.text.lower() in self.inner_forms and word.text not in self.inner_forms

    @cached_property
    def inner_forms(self) -> set[str]:
        """The words whose capital, or lack of one, is their own."""
        return {
            word.text
            for i, word in enumerate(self.words)
            if not word.is_capitalized or not self.may_start_sentence(i)
        }

    def quotation(self, i: int) -> int | None:
        """A number for the quotation that a word is in, going by the nearest mark before it."""
        marks = self._quotation_marks
        number = bisect_left(marks, (self[i].start,)) - 1
        return number if number >= 0 and marks[number][1] else None

    @cached_property
    def _quotation_marks(self) -> list[tuple[int, bool]]:
        return [(m.start(), bool(m["opening"])) for m in _QUOTATION_MARK.finditer(self.text)]

    @cached_property
    def apostrophe(self) -> str:
        return max("'’", key=self.text.count)


def _words_of(token: Token) -> Iterator[TextWord]:
    text, offset = token.text, token.idx
    if not _SEVERAL_WORDS.search(text) or len(text) <= len("n't"):
        yield TextWord(text, _key(text), offset, offset + len(text), token)
        return
    for match in _WORD.finditer(text):
        yield TextWord(match[0], _key(match[0]), offset + match.start(), offset + match.end(), None)


def _key(text: str) -> str:
    return text.lower().replace("’", "'").rstrip(".") or text
