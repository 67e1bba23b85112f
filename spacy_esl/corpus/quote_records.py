"""Quotations as JSON Lines: a document a line, with character offsets into its text."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any, TextIO

from spacy.tokens import Doc, Span

from spacy_esl.clusters import cluster_spans, set_clusters
from spacy_esl.corpus.raw_text import TextReader
from spacy_esl.corpus.records import Record, read_records, write_record
from spacy_esl.corpus.source import Source
from spacy_esl.corpus.span_groups import get_name, set_name
from spacy_esl.quotation import MARK_PAIRS, TYPES, Quotation, Range
from spacy_esl.quotes import DIRECT_ONLY, PARTS_KEY, get_quotes, set_quotes

_PAIRS = [pair for pairs in MARK_PAIRS.values() for pair in pairs]
_TRAILING = re.compile(r"[.,;:?!…]*[ \xa0]?")


def is_quote_record(record: Record) -> bool:
    return "quotes" in record


def read_quote_records(source: Source, texts: TextReader) -> Iterator[Doc]:
    for line, record in read_records(source):
        try:
            text, quotes, clusters = (
                record.get("text"),
                record.get("quotes"),
                record.get("clusters"),
            )
            if not isinstance(text, str) or not isinstance(quotes, list):
                raise ValueError('a record needs a string "text" and a list "quotes"')
            if not isinstance(clusters or [], list) or not all(
                isinstance(cluster, list) for cluster in clusters or ()
            ):
                raise ValueError('"clusters" must be lists of spans')
            mentions = [[_range(each, text) for each in cluster] for cluster in clusters or ()]
            quotations = [_quotation(each, text) for each in quotes]
            direct_only = record.get(DIRECT_ONLY) is True
            doc = make_doc(texts, text, quotations, mentions, direct_only=direct_only)
        except ValueError as error:
            source.report(line, str(error))
        else:
            set_name(doc, str(record.get("id", "")))
            yield doc


def make_doc(
    texts: TextReader,
    text: str,
    quotations: Sequence[Quotation],
    clusters: Sequence[Sequence[Range]] = (),
    *,
    direct_only: bool = False,
) -> Doc:
    """A Doc with annotation that counts characters. Raises a ValueError that gives the cause."""
    quotations = [each._replace(parts=_with_marks(each.parts, text)) for each in quotations]
    extents = [
        span for each in quotations for span in (*each.parts, each.cue, each.speaker) if span
    ]
    doc, runs = texts.make_doc(text, [*extents, *(span for each in clusters for span in each)])
    set_quotes(doc, (each.mapped(lambda *extent: runs[extent]) for each in quotations))
    if direct_only:
        doc.spans[PARTS_KEY].attrs[DIRECT_ONLY] = True
    if clusters:
        set_clusters(doc, ([runs[span] for span in cluster] for cluster in clusters))
    return doc


def write_quote_records(docs: Iterable[Doc], stream: TextIO) -> None:
    for doc in docs:
        record: Record = {"id": get_name(doc) or "", "text": doc.text, "quotes": quote_entries(doc)}
        if clusters := cluster_spans(doc):
            record["clusters"] = [list(map(_entry, cluster)) for cluster in clusters]
        write_record(record, stream)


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


def _quotation(entry: Any, text: str) -> Quotation:
    if not isinstance(entry, dict) or not (entry.get("parts") or "start" in entry):
        raise ValueError('each quotation needs "parts", or "start" and "end"')
    given = entry.get("parts") or [{key: entry.get(key) for key in ("start", "end")}]
    if not isinstance(given, list):
        raise ValueError('"parts" must be a list of spans')
    type_ = entry.get("type") or ""
    if type_ not in ("", *TYPES):
        raise ValueError(f'"type" must be one of {", ".join(TYPES)}, not {type_!r:.40}')
    cue, speaker = (
        None if entry.get(key) is None else _range(entry[key], text) for key in ("cue", "speaker")
    )
    return Quotation(tuple(_range(part, text) for part in given), type_, cue, speaker)


def _range(value: Any, text: str) -> Range:
    """From [start, end], or from an object with "start", "end" and perhaps the "text" there."""
    offsets = [value.get("start"), value.get("end")] if isinstance(value, dict) else value
    if not isinstance(offsets, list) or list(map(type, offsets)) != [int, int]:
        raise ValueError(
            f'a span must be [start, end] or have "start" and "end", not {value!r:.40}'
        )
    start, end = offsets
    if not 0 <= start < end <= len(text):
        raise ValueError(f"[{start}, {end}] is out of range in a text of {len(text)} characters")
    if isinstance(value, dict) and value.get("text", text[start:end]) != text[start:end]:
        raise ValueError(
            f"[{start}, {end}] holds {text[start:end]!r:.40}, not {value['text']!r:.40}"
        )
    return start, end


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
