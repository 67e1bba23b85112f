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
from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc
from spacy.util import (
    compile_infix_regex,
    compile_prefix_regex,
    compile_suffix_regex,
    get_lang_class,
)
from spacy.vocab import Vocab

from .limits import MAX_UNSPACED_CHARACTERS

NAME = "spacy_esl.Tokenizer.v1"
STOCK_TOKENIZER = "spacy.Tokenizer.v1"
_MARK, _DASH = '["“”]', "(?:--+|[—–])"
# For a tokenizer's infixes. spaCy's own leave `enough”—she` and `said:"We` as single tokens.
MARK_INFIXES = [
    _MARK,
    f"(?:{_DASH}|[,:;.?!])(?={_MARK})|(?<={_MARK})(?:{_DASH}|[,:;])",
    f"’(?={_DASH})|(?<=’){_DASH}|{_DASH}(?=‘)|(?<=[—–])‘",
]
_LANGUAGE_CODE = re.compile(r"[a-z]{2,3}(?:[-_][A-Za-z0-9]{2,8})*")
_LONG_RUN = re.compile(rf"(?<!\S)\S{{{MAX_UNSPACED_CHARACTERS + 1},}}")


class SafeTokenizer(Tokenizer):
    """Gives the stock tokenizer's tokens, except in the two cases that `tokenize` describes."""

    @classmethod
    def for_language(cls, nlp: Language) -> "SafeTokenizer":
        return cls.from_defaults(nlp.vocab, nlp.Defaults)

    @classmethod
    def from_defaults(cls, vocab: Vocab, defaults: Any) -> "SafeTokenizer":
        """A tokenizer with the rules of a language's `Defaults`, as spaCy makes its own."""
        prefixes, suffixes, infixes = defaults.prefixes, defaults.suffixes, defaults.infixes
        return cls(
            vocab,
            rules=defaults.tokenizer_exceptions,
            prefix_search=compile_prefix_regex(prefixes).search if prefixes else None,
            suffix_search=compile_suffix_regex(suffixes).search if suffixes else None,
            infix_finditer=compile_infix_regex(infixes).finditer if infixes else None,
            token_match=defaults.token_match,
            url_match=defaults.url_match,
        )

    def __call__(self, text: str) -> Doc:
        return tokenize(self, text)


def is_unknown_language(code: str) -> bool:
    """Whether this looks like the code of a language, such as "sme", that spaCy lacks."""
    try:
        get_lang_class(code)
    except (ImportError, AttributeError):
        return bool(_LANGUAGE_CODE.fullmatch(code))
    return False


def usual_tokenizer(lang: str) -> dict[str, Any]:
    """The config of spaCy's tokenizer for a language, or of ours in place of the rule-based one."""
    stock = dict(get_lang_class(lang).default_config["nlp"]["tokenizer"])
    return {"@tokenizers": NAME} if stock["@tokenizers"] == STOCK_TOKENIZER else stock


def blank_language(lang: str, tokenizer: dict[str, Any] | None = None) -> Language:
    """`spacy.blank` for any language code, with a tokenizer's config or else the usual one."""
    lang = "xx" if is_unknown_language(lang) else lang
    return spacy.blank(lang, config={"nlp": {"tokenizer": tokenizer or usual_tokenizer(lang)}})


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
        if start:
            arrays[-1][0, 3] = 0  # A cut starts no sentence.
    return _as_given(text, composed, np.concatenate(arrays), tokenizer.vocab)


def warn_of_long_run() -> None:
    warnings.warn(
        f"A run of more than {MAX_UNSPACED_CHARACTERS:,} characters with no whitespace "
        "is tokenized in pieces.",
        stacklevel=1,
    )


def _cuts(text: str) -> Iterator[int]:
    for run in _LONG_RUN.finditer(text):
        warn_of_long_run()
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
    return np.append([0], np.fromiter(map(lengths.__getitem__, text), np.int64, len(text)).cumsum())
