"""Read text that has no annotation, for word vectors to be counted from."""

import warnings
from array import array
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

import numpy as np
from spacy.language import Language

from ..errors import CorpusError
from ..tasks.folding import folded
from ..tasks.words import Column, Words
from .formats.json_lines import JsonObject, is_json_lines, read_objects
from .formats.registry import sniff_format
from .io.source import Line, Source, open_sources
from .read import read_corpus

MAX_WORDS = 50_000_000
CACHED_STRINGS = 1 << 20


def read_unlabelled(path: str | Path, nlp: Language) -> Words:
    """The tokens of a file or folder, with a run for each line.

    A file has plain text, JSON Lines with a "text", or a corpus whose annotation is not read.
    """
    numbers: dict[str, int] = {}

    @lru_cache(CACHED_STRINGS)
    def tokens(string: str) -> list[int]:
        forms = (token.text for token in nlp.make_doc(string))
        return [numbers.setdefault(form, len(numbers)) for form in forms]

    ids, bounds = array("i"), [0]
    nlp.make_doc("")  # Whatever the tokenizer sets up at first use must outlive the zone.
    with nlp.vocab.memory_zone():  # Or the text's words are saved with the vocab.
        for line in (line for source in open_sources(path) for line in _lines(source)):
            if len(ids) >= MAX_WORDS:
                warnings.warn(f"{path}: only the first {MAX_WORDS:,} words are read.", stacklevel=2)
                break
            for string in line.split():
                ids.extend(tokens(string))
            if len(ids) > bounds[-1]:
                bounds.append(len(ids))
    if not ids:
        raise CorpusError(f"{path}: there is no text")
    return folded(Words(np.array(bounds, np.int32), {"form": Column(list(numbers), ids)}))


def _lines(source: Source) -> Iterator[str]:
    format = sniff_format(source)
    if format is None:
        return (text for _, text in source.lines())
    if format.name != "docbin" and is_json_lines(source):
        return read_objects(source, _text_lines)
    return (" ".join(each.forms) for each in read_corpus(source, annotation="none"))


def _text_lines(_: Line, fields: JsonObject) -> list[str]:
    if not isinstance(fields.get("text"), str):
        raise ValueError("expected an object with a string under 'text'")
    return fields["text"].splitlines()
