"""Corpora in JSON Lines. Each record is read for what it has, whatever the others have."""

from collections.abc import Iterator
from difflib import get_close_matches

from spacy.tokens import Doc

from ..extensions import DIRECT_ONLY, set_name
from .cluster_records import (
    TURN_SHAPE,
    has_words,
    read_mentions,
    read_turns,
    read_words,
)
from .documents import open_document
from .offsets import Offsets
from .quote_records import make_doc, read_quotations, unread_keys
from .raw_text import TextReader
from .records import Record, name_key, read_records
from .sentence import Annotation, Sentence
from .source import Source

_ANNOTATION_KEYS = ("clusters", "quotes", "speakers", DIRECT_ONLY)
_LIKENESS = 0.8  # Of a mistyped key to the right one.


def read_json_lines(
    source: Source, texts: TextReader, annotation: Annotation
) -> Iterator[Sentence | Doc]:
    """Sentences for a record that has words, and a Doc for one that has text."""
    have_quotes: set[bool] = set()
    for line, record in read_records(source):
        name = str(record[key]) if (key := name_key(record)) else ""
        gives_words = has_words(record) and not {"text", "quotes"} <= record.keys()
        if annotation != "all":
            record = {key: record[key] for key in record.keys() - {"quotes"}} | {"clusters": []}
        try:
            if gives_words and "quotes" not in record:
                document = read_words(record, source, line, annotation == "all")
                open_document(document[0], name)
                yield from document
            else:
                doc = _read_text(record, texts, source, line)
                set_name(doc, name)
                yield doc
        except ValueError as error:
            source.report(line, str(error))
            continue
        have_quotes.add("quotes" in record)
        if len(have_quotes) > 1:
            source.warn('only some records have "quotes"; for a document with none, write []', line)
        if annotation == "all":
            for key, meant in _mistyped_keys(record):
                source.warn(f'"{key}" is not read; should it be "{meant}"?', line)


def _read_text(record: Record, texts: TextReader, source: Source, line: int) -> Doc:
    text, has_quotes = record.get("text"), "quotes" in record
    if has_quotes and not (isinstance(text, str) and isinstance(record["quotes"], list)):
        raise ValueError('a record needs a string "text" and a list "quotes"')
    if not isinstance(text, str):
        raise ValueError('expected "sentences", as lists of words, or "text"')
    if not has_quotes and record.get("clusters") is None:
        raise ValueError('there are no "clusters" or "quotes"; for a document with none, write []')
    direct_only = record.get(DIRECT_ONLY)
    if not isinstance(direct_only, bool | None):
        raise ValueError(f'"{DIRECT_ONLY}" must be true or false')
    offsets = Offsets(text)
    turns = read_turns(record, offsets)
    if record.get("speakers") and not turns:
        source.warn(f'"speakers" is not read: {TURN_SHAPE}', line)
    doc = make_doc(
        texts,
        text,
        read_quotations(record["quotes"], offsets) if has_quotes else None,
        read_mentions(record, offsets),
        turns=turns,
        direct_only=bool(direct_only),
    )
    if offsets.cuts_word:
        cause = "do they count characters, and not bytes or UTF-16 units?"
        source.warn(f"an offset lies inside a word; {cause}", line)
    for key in unread_keys(record.get("quotes", ())):
        hint = 'its spans go under "parts", "cue" and "speaker"'
        source.warn(f'a quotation\'s "{key:.40}" is not read; {hint}', line)
    return doc


def _mistyped_keys(record: Record) -> Iterator[tuple[str, str]]:
    """Records may have any other fields, so only one that resembles a missing key is suspect."""
    missing = [key for key in _ANNOTATION_KEYS if key not in record]
    for key, value in record.items():
        if key not in _ANNOTATION_KEYS and isinstance(value, list | bool):
            spelling = key.lower().replace("quotation", "quote")
            for meant in get_close_matches(spelling, missing, 1, _LIKENESS):
                yield key, meant
