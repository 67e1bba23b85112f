"""DocBin files, checked before spaCy's compiled code trusts their arrays."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TextIO

import numpy as np
from spacy.attrs import HEAD, IDS
from spacy.tokens import Doc, DocBin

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


def docbin_bytes(docs: Iterable[Doc]) -> bytes:
    """A DocBin of the Docs with their user data, which holds the multiword tokens."""
    try:
        return DocBin(store_user_data=True, docs=docs).to_bytes()
    except CorpusError:
        raise
    except (OverflowError, ValueError) as error:
        raise CorpusError(f"a DocBin cannot hold a record's fields: {error}") from error


def write_docbin(docs: Iterable[Doc], path: str | Path) -> None:
    """Save Docs with their contractions."""
    Path(path).write_bytes(docbin_bytes(docs))


def write(docs: Iterable[Doc], stream: TextIO) -> None:
    stream.buffer.write(docbin_bytes(docs))


def read(source: Source, options: ReadOptions) -> Iterator[Doc]:
    data = source.data()
    try:
        check_expansion(data)
        docbin = DocBin(store_user_data=True).from_bytes(data)
        _check_heads(docbin, source)
        for doc in docbin.get_docs(options.texts.vocab):
            _check_content(doc)
            yield doc
    except CorpusError:
        raise
    except ExpansionError as error:
        raise CorpusError(f"{source.name}: {error}") from error
    except Exception as error:  # spaCy, msgpack and NumPy each fail in their own ways.
        raise CorpusError(f"{source.name}: damaged, or not a DocBin file") from error


def _check_heads(docbin: DocBin, source: Source) -> None:
    """Refuse a cycle, on which spaCy can hang, in any column that it would take for HEAD."""
    if not all(type(name) is int and name in IDS.values() for name in docbin.attrs):
        raise ValueError(docbin.attrs)
    for number, array in enumerate(docbin.tokens, 1):
        for steps in array[:, np.equal(docbin.attrs, HEAD)].T.astype(np.int64).tolist():
            if fault := find_fault([step and (i + step or -1) for i, step in enumerate(steps, 1)]):
                raise CorpusError(f"{source.name}, Doc {number}: {fault[1]}")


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
