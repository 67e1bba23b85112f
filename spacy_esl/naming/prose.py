"""A Doc as plain lists with an item for each word. Whitespace tokens are no words."""

from bisect import bisect_left
from collections.abc import Iterable
from itertools import accumulate, starmap

from spacy.tokens import Doc

from ..quotation import Range
from .lexicon import lexicon_of

STOPS = frozenset(".?!")
WRAPPED = 0.3  # If this share of lines end in mid-sentence, only blank lines end paragraphs.
_COLUMNS = ("ORTH", "POS", "DEP", "ENT_TYPE")


class Prose:
    """`speech` has the tokens of the direct quotations. Missing annotation is the empty string."""

    def __init__(self, doc: Doc, speech: Iterable[Range]) -> None:
        self.doc, self.lexicon = doc, lexicon_of(doc.lang_)
        forms, tags, deps, entities = (self._column(name) for name in _COLUMNS)
        self.tokens = tokens = [i for i, form in enumerate(forms) if not form.isspace()]
        self.forms = [forms[i] for i in tokens]
        self.keys = [form.lower().rstrip(".") or form for form in self.forms]
        self.tags, self.deps = [tags[i] for i in tokens], [deps[i] for i in tokens]
        self.entities = [entities[i] for i in tokens]
        self.has_tags, self.has_trees = any(self.tags), any(self.deps)
        self.is_quoted = [False] * len(tokens)
        for start, end in starmap(self.in_words, speech):
            self.is_quoted[start:end] = [True] * (end - start)
        breaks = self._paragraph_starts([forms[i - 1].count("\n") if i else 0 for i in tokens])
        self.paragraphs = list(accumulate(map(int, breaks)))  # Each word's, by number.
        before = ["", *self.forms]
        starts = [
            form in STOPS or (is_new and form != ":")
            for is_new, form in zip(breaks, before, strict=False)
        ]
        self.sentences = list(accumulate(map(int, starts)))  # By punctuation alone.

    def __len__(self) -> int:
        return len(self.forms)

    def in_words(self, start: int, end: int) -> Range:
        return bisect_left(self.tokens, start), bisect_left(self.tokens, end)

    def text(self, start: int, end: int) -> str:
        """These words on one line."""
        return " ".join(self.doc[self.tokens[start] : self.tokens[end - 1] + 1].text.split())

    def key(self, word: int) -> str:
        """A word in lower case, with no final stop. Beyond either end, the empty string."""
        return self.keys[word] if 0 <= word < len(self.keys) else ""

    def is_boundary(self, word: int) -> bool:
        """Whether a word is punctuation, or beyond either end."""
        return not any(map(str.isalnum, self.key(word)))

    def _column(self, name: str) -> list[str]:
        values, strings = self.doc.to_array(name).tolist(), self.doc.vocab.strings
        known = {value: strings[value] for value in set(values)}
        return [known[value] for value in values]

    def _paragraph_starts(self, n_newlines: list[int]) -> list[bool]:
        lasts = [self.forms[i - 1][-1] for i, n in enumerate(n_newlines) if n == 1 and i]
        is_wrapped = sum(last.isalpha() or last == "," for last in lasts) > WRAPPED * len(lasts)
        return [n >= (2 if is_wrapped else 1) for n in n_newlines]
