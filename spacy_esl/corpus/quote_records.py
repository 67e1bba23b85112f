"""Quotations as JSON Lines: a document a line, with character offsets into its text."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any, TextIO

from spacy.tokens import Doc, Span

from ..clusters import cluster_spans, set_clusters
from ..extensions import DIRECT_ONLY, QUOTES_KEY, Turn, get_name, set_speakers
from ..quotation import MARK_PAIRS, TYPES, Quotation, Range
from ..quotes import get_quotes, set_quotes
from .cluster_records import speaker_fields
from .layers import marks_clusters
from .offsets import Offsets
from .raw_text import TextReader
from .records import Record, write_record

_READ_KEYS = {"parts", "start", "end", "type", "cue", "speaker"}
_DERIVED_KEYS = {"id", "text", "speaker_name", "speaker_confidence"}  # For people to read.
_PAIRS = [pair for pairs in MARK_PAIRS.values() for pair in pairs]
_TRAILING = re.compile(r"[.,;:?!…]*[ \xa0]?")


def is_quote_record(record: Record) -> bool:
    return "quotes" in record


def read_quotations(entries: Iterable[Any], offsets: Offsets) -> list[Quotation]:
    """From what a record has under "quotes". Raises a ValueError that gives the cause."""
    return [_quotation(entry, offsets) for entry in entries]


def unread_keys(entries: Iterable[Record]) -> Iterator[str]:
    """Those that may have been meant as annotation."""
    for entry in entries:
        yield from sorted(entry.keys() - _READ_KEYS - _DERIVED_KEYS)
        if entry.get("speaker_name") and "speaker" not in entry:
            yield "speaker_name"


def make_doc(
    texts: TextReader,
    text: str,
    quotations: Sequence[Quotation] | None,
    clusters: Sequence[Sequence[Range]] = (),
    *,
    turns: Sequence[Turn] = (),
    direct_only: bool = False,
) -> Doc:
    """A Doc with annotation that counts characters. Raises a ValueError that gives the cause.

    `quotations` is None if they were not annotated.
    """
    marked = [each._replace(parts=_with_marks(each.parts, text)) for each in quotations or ()]
    extents = [span for each in marked for span in (*each.parts, each.cue, each.speaker) if span]
    extents += [span for each in clusters for span in each]
    doc, runs = texts.make_doc(text, extents + [(start, end) for start, end, _ in turns])
    if quotations is not None:
        set_quotes(doc, (each.mapped(lambda *extent: runs[extent]) for each in marked))
        if direct_only:
            doc.spans[QUOTES_KEY].attrs[DIRECT_ONLY] = True
    set_clusters(doc, ([runs[span] for span in cluster] for cluster in clusters))
    set_speakers(doc, [(*runs[start, end], name) for start, end, name in turns])
    return doc


def write_quote_records(docs: Iterable[Doc], stream: TextIO) -> None:
    for doc in docs:
        record: Record = {"id": get_name(doc) or "", "text": doc.text}
        if QUOTES_KEY in doc.spans:  # An empty list would say that the text has no quotations.
            record["quotes"] = quote_entries(doc)
            if doc.spans[QUOTES_KEY].attrs.get(DIRECT_ONLY):
                record[DIRECT_ONLY] = True
        if marks_clusters(doc):
            record["clusters"] = [list(map(_entry, cluster)) for cluster in cluster_spans(doc)]
        write_record(record | speaker_fields(doc), stream)


def quote_entries(doc: Doc) -> list[Record]:
    """What a record has under "quotes"."""
    return [
        {
            "text": quote.text,
            "type": quote.type,
            "parts": list(map(_entry, quote.parts)),
            "cue": _entry(quote.cue),
            "speaker": _entry(quote.speaker),
            "speaker_name": quote.speaker_name,
        }
        for quote in get_quotes(doc)
    ]


def _entry(span: Span | None) -> Record | None:
    if span is None:
        return None
    return {"start": span.start_char, "end": span.end_char, "text": span.text}


def _quotation(entry: Any, offsets: Offsets) -> Quotation:
    if not isinstance(entry, dict) or not (entry.get("parts") or "start" in entry):
        raise ValueError('each quotation needs "parts", or "start" and "end"')
    given = entry.get("parts") or [{key: entry.get(key) for key in ("start", "end")}]
    if not isinstance(given, list):
        raise ValueError('"parts" must be a list of spans')
    type_ = entry.get("type") or ""
    if type_ not in ("", *TYPES):
        raise ValueError(f'"type" must be one of {", ".join(TYPES)}, not {type_!r:.40}')
    cue, speaker = (
        None if entry.get(key) is None else offsets.read(entry[key]) for key in ("cue", "speaker")
    )
    return Quotation(tuple(map(offsets.read, given)), type_, cue, speaker)


def _with_marks(parts: Sequence[Range], text: str) -> tuple[Range, ...]:
    """The parts in order, each with any pair of marks that lies just outside it."""
    parts = sorted(parts)
    for first, second in pairwise(parts):
        if second[0] < first[1]:
            raise ValueError(f"the parts {list(first)} and {list(second)} overlap")
    widened = [_widened(*part, text) for part in parts]
    is_apart = all(first[1] <= second[0] for first, second in pairwise(widened))
    return tuple(widened if is_apart else parts)


def _widened(start: int, end: int, text: str) -> Range:
    if any(text.startswith(opening, start) for opening, _ in _PAIRS):
        return start, end
    trailing = _TRAILING.match(text, end)
    assert trailing is not None
    gap = int(text[start - 1 : start] in (" ", "\xa0") and trailing[0][-1:].isspace())
    after = trailing.end() - (trailing[0][-1:].isspace() and not gap)
    for opening, closing in _PAIRS:
        # Between two straight marks with spaces inside lies narration as often as speech.
        fits = text.endswith(opening, 0, start - gap) and text.startswith(closing, after)
        if fits and (not gap or opening != closing):
            return start - gap - len(opening), after + len(closing)
    return start, end
