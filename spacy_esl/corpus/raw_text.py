"""Docs for corpora that give text and character offsets, but no tokens."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

from spacy.tokens import Doc
from spacy.util import get_lang_class
from spacy.vocab import Vocab

from ..errors import CorpusError
from ..extensions import set_from_text
from ..tokenizing import tokenize
from .sentence import Annotation
from .unbroken import find_starts


class TextReader:
    """Tokenizes as the vocab's language does, and finds sentences by rule."""

    def __init__(self, vocab: Vocab, lang: str | None = None) -> None:
        self.vocab = vocab
        self.lang = lang or vocab.lang or "xx"

    @cached_property
    def _tokenizer(self) -> Any:
        try:
            return get_lang_class(self.lang)().tokenizer
        except (ImportError, AttributeError) as error:
            raise CorpusError(f"spaCy cannot tokenize the language {self.lang!r}") from error

    def make_doc(
        self, text: str, extents: Iterable[tuple[int, int]]
    ) -> tuple[Doc, dict[tuple[int, int], tuple[int, int]]]:
        """A Doc of the very text, and each extent's run of tokens, less whitespace at its edges.

        Tokens are cut where an extent begins or ends. Raises a ValueError that gives the cause.
        """
        trimmed = {extent: trim_extent(text, *extent) for extent in extents}
        cuts = sorted({edge for extent in trimmed.values() for edge in extent})
        tokens = tokenize(self._tokenizer, text)
        if tokens.text != text:
            raise ValueError(f"the tokenizer for {self.lang!r} changes the text")
        edges: list[tuple[int, int]] = []
        for token in tokens:
            start, end = token.idx, token.idx + len(token)
            edges += pairwise(
                [start, *cuts[bisect_right(cuts, start) : bisect_left(cuts, end)], end]
            )
        starts = [start for start, _ in edges]
        runs = {
            extent: (bisect_left(starts, start), bisect_left(starts, end))
            for extent, (start, end) in trimmed.items()
        }
        words = [text[start:end] for start, end in edges]
        spaces = [end < after for (_, end), after in zip(edges, [*starts[1:], len(text)])]  # noqa: B905
        doc = Doc(self.vocab, words, spaces, sent_starts=_sentence_starts(words))
        set_from_text(doc)
        return doc, runs


class ReadOptions(NamedTuple):
    """What every format's reader is given. `read_corpus` explains each."""

    texts: TextReader
    annotation: Annotation = "all"
    chunk_column: int = -1
    check_trees: bool = True
    needs_tags: bool = False  # Whether a treebank's sentence without any is a fault.


def trim_extent(text: str, start: int, end: int) -> tuple[int, int]:
    """The extent less whitespace at its edges."""
    piece = text[start:end]
    if not piece.strip():
        raise ValueError(f"[{start}, {end}] holds only whitespace")
    return end - len(piece.lstrip()), start + len(piece.rstrip())


def _sentence_starts(words: Sequence[str]) -> list[bool | int | None]:
    starts = {0, *find_starts(words)}
    starts.update(i + 1 for i, word in enumerate(words) if word.count("\n") > 1)
    return [i in starts for i in range(len(words))]
