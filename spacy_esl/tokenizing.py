"""spaCy's rule-based tokenizer, made safe for decomposed accents and endless runs of text."""

import re
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from typing import Any
from unicodedata import is_normalized, normalize

import numpy as np
import spacy
from numpy.typing import NDArray
from spacy.attrs import IDX, NORM, SENT_START, SPACY
from spacy.language import Language, create_tokenizer
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc
from spacy.util import get_lang_class
from spacy.vocab import Vocab

from .limits import MAX_UNSPACED_CHARACTERS

NAME = "spacy_esl.Tokenizer.v1"
_MARK, _DASH = '["“”]', "(?:--+|[—–])"
# For a tokenizer's infixes. spaCy's own leave `enough”—she` and `said:"We` as single tokens.
MARK_INFIXES = [
    _MARK,
    f"(?:{_DASH}|[,:;.?!])(?={_MARK})|(?<={_MARK})(?:{_DASH}|[,:;])",
    f"’(?={_DASH})|(?<=’){_DASH}|{_DASH}(?=‘)|(?<=[—–])‘",
]
_LONG_RUN = re.compile(rf"(?<!\S)\S{{{MAX_UNSPACED_CHARACTERS + 1},}}")


class SafeTokenizer(Tokenizer):
    """Gives the stock tokenizer's tokens, except in the two cases that `tokenize` describes."""

    @classmethod
    def for_language(cls, nlp: Language) -> "SafeTokenizer":
        _, arguments, *_ = create_tokenizer()(nlp).__reduce__()
        return cls(*arguments)

    def __call__(self, text: str) -> Doc:
        return tokenize(self, text)


def blank_language(lang: str) -> Language:
    """`spacy.blank`, with this tokenizer wherever the language has spaCy's rule-based one."""
    stock = get_lang_class(lang).default_config["nlp"]["tokenizer"]
    if stock["@tokenizers"] != "spacy.Tokenizer.v1":
        return spacy.blank(lang)
    return spacy.blank(lang, config={"nlp": {"tokenizer": {"@tokenizers": NAME}}})


def tokenize(tokenizer: Callable[[str], Doc], text: str) -> Doc:
    """Split a text where its composed form would be split. The Doc has the text as given.

    spaCy's rules do not take a combining accent for part of a letter, and their time grows with
    the square of an unspaced run, so a long one is cut first. Other tokenizers are just called.
    """
    if not isinstance(tokenizer, Tokenizer) or type(tokenizer) not in (Tokenizer, SafeTokenizer):
        return tokenizer(text)
    split = partial(Tokenizer.__call__, tokenizer)
    is_short = len(text) <= MAX_UNSPACED_CHARACTERS
    if is_normalized("NFC", text) and (is_short or not _LONG_RUN.search(text)):
        return split(text)
    composed = normalize("NFC", text)
    arrays = []
    for start, end in pairwise([0, *_cuts(composed), len(composed)]):
        arrays.append(split(composed[start:end]).to_array([IDX, SPACY, NORM, SENT_START]))
        arrays[-1][:, 0] += start
        arrays[-1][0, 3] *= start == 0  # A cut starts no sentence.
    return _as_given(text, composed, np.concatenate(arrays), tokenizer.vocab)


def _cuts(text: str) -> Iterator[int]:
    for run in _LONG_RUN.finditer(text):
        warnings.warn(
            f"A run of more than {MAX_UNSPACED_CHARACTERS:,} characters with no whitespace "
            "is tokenized in pieces.",
            stacklevel=1,
        )
        yield from range(run.start() + MAX_UNSPACED_CHARACTERS, run.end(), MAX_UNSPACED_CHARACTERS)


def _as_given(text: str, composed: str, tokens: Any, vocab: Vocab) -> Doc:
    """Move tokens to the given text. Offsets in the two agree once both are decomposed."""
    given = _decomposed_offsets(text)
    wanted = _decomposed_offsets(composed)[tokens[:, 0]]
    starts = np.searchsorted(given, wanted)
    kept = given[starts] == wanted  # A token cannot start inside a character.
    spaces = tokens[np.roll(kept, -1), 1].astype(bool).tolist()
    spans = pairwise([*starts[kept].tolist(), len(text)])
    words = [text[start : end - space] for (start, end), space in zip(spans, spaces, strict=True)]
    return Doc(vocab, words, spaces).from_array([NORM, SENT_START], tokens[kept, 2:])


def _decomposed_offsets(text: str) -> NDArray[np.int64]:
    lengths = {character: len(normalize("NFD", character)) for character in set(text)}
    return np.append(0, np.fromiter(map(lengths.__getitem__, text), np.int64, len(text)).cumsum())
