"""DocBin files, checked before spaCy's compiled code trusts their arrays."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TextIO

import numpy as np
from spacy.attrs import HEAD, IDS
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from ...errors import CorpusError
from ...extensions import get_multiwords, stored_keys
from ...spans import read_spans
from ..from_docs import from_doc
from ..io.compression import ExpansionError, check_expansion
from ..io.source import Source
from ..raw_text import ReadOptions
from ..trees import find_fault


def is_docbin(source: Source) -> bool:
    return source.suffix == ".spacy"


def write_docbin(docs: Iterable[Doc], path: str | Path) -> None:
    """Save Docs with their user data, which holds the multiword tokens."""
    DocBin(store_user_data=True, docs=docs).to_disk(path)


def write(docs: Iterable[Doc], stream: TextIO) -> None:
    try:
        stream.buffer.write(DocBin(store_user_data=True, docs=docs).to_bytes())
    except OverflowError as error:
        raise CorpusError("a DocBin cannot hold a record's number of over 64 bits") from error


def read(source: Source, options: ReadOptions) -> Iterator[Doc]:
    return read_docbin(source, options.texts.vocab)


def read_docbin(source: Source, vocab: Vocab) -> Iterator[Doc]:
    data = source.data()
    try:
        check_expansion(data)
        docbin = DocBin(store_user_data=True).from_bytes(data)
        for column in _head_columns(docbin):
            for number, array in enumerate(docbin.tokens, 1):
                _check_heads(array[:, column], f"{source.name}, Doc {number}")
        for doc in docbin.get_docs(vocab):
            _check_content(doc)
            yield doc
    except CorpusError:
        raise
    except ExpansionError as error:
        raise CorpusError(f"{source.name}: {error}") from error
    except Exception as error:  # spaCy, msgpack and NumPy each fail in their own ways.
        raise CorpusError(f"{source.name}: damaged, or not a DocBin file") from error


def _head_columns(docbin: DocBin) -> list[int]:
    """spaCy checks only the first, and would take another kind of name for HEAD too."""
    if not all(type(name) is int and name in IDS.values() for name in docbin.attrs):
        raise ValueError(docbin.attrs)
    return [column for column, name in enumerate(docbin.attrs) if name == HEAD]


def _check_heads(offsets: np.ndarray, place: str) -> None:
    """spaCy can hang on a cycle."""
    steps = offsets.astype(np.int64).tolist()
    if fault := find_fault([step and (i + step or -1) for i, step in enumerate(steps, 1)]):
        raise CorpusError(f"{place}: {fault[1]}")


def _check_content(doc: Doc) -> None:
    """Raise now what would otherwise be raised wherever the Doc is first used."""
    for key in np.unique(doc.to_array(["LEMMA", "TAG", "POS", "MORPH", "DEP"])).tolist():
        doc.vocab.strings[key]
    for key, group in doc.spans.items():
        if not isinstance(key, str) or any(span.label_ is None for span in group):
            raise ValueError(key)
        read_spans(doc, key)
    if stored_keys(doc):
        from_doc(doc)
    for start, end, form in get_multiwords(doc) or ():
        if not (type(start) is type(end) is int and 0 <= start < end <= len(doc) and form.strip()):
            raise ValueError(form)
