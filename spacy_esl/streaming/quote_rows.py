"""A row for each quotation, for a spreadsheet."""

import csv
import json
import re
from collections.abc import Iterable
from tempfile import TemporaryFile
from typing import Any, NamedTuple, TextIO

from spacy.tokens import Doc

from ..corpus.formats.json_lines import json_line
from ..errors import EslError
from ..extensions import QUOTES_KEY
from ..quotes import Quote, get_quotes
from .inputs import INPUT_KEY

COLUMNS = ("quote", "quote_type", "speaker", "speaker_name", "cue", "start", "end", "context")
CONFIDENCE_COLUMN = "speaker_confidence"

# What a spreadsheet would run: a sign, in either width, that does not just start a number.
_FORMULA = re.compile(r"(?![-+][\d.,]+\Z)\s*[-+=@－＋＝＠]|[\t\r]")


class QuoteRows(NamedTuple):
    fields: dict[str, str]  # The record's, which each of its rows repeats.
    quotes: list[dict[str, str]]


def quote_rows(doc: Doc, fields: dict[str, Any]) -> QuoteRows:
    """The cells for a record. A field with one of our columns' names becomes `input.NAME`."""
    if QUOTES_KEY not in doc.spans and doc.text.strip():
        raise EslError(
            "CSV and TSV have a row for each quotation, and this pipeline finds none. "
            "Choose another --format, such as jsonl."
        )
    taken = {*COLUMNS, CONFIDENCE_COLUMN}
    own = {
        f"{INPUT_KEY}.{name}" if name in taken else name: _cell(value)
        for name, value in fields.items()
    }
    return QuoteRows(own, [_quote_cells(doc, quote) for quote in get_quotes(doc)])


def write_rows(records: Iterable[QuoteRows], stream: TextIO, delimiter: str) -> None:
    """Write a header and the rows. These wait on disk, since any record may add a column."""
    own: dict[str, None] = {}
    ours = dict.fromkeys(COLUMNS)
    with TemporaryFile("w+", encoding="utf-8") as rows:
        for fields, quotes in records:
            own |= dict.fromkeys(fields)
            for quote in quotes:
                ours |= dict.fromkeys(quote)
                rows.write(json.dumps(fields | quote) + "\n")
        rows.seek(0)
        names = [*own, *ours]
        writer = csv.DictWriter(stream, names, delimiter=delimiter)
        writer.writerow({name: _cell(name) for name in names})
        writer.writerows(map(json.loads, rows))


def _quote_cells(doc: Doc, quote: Quote) -> dict[str, str]:
    start, end = quote.parts[0].start_char, quote.parts[-1].end_char
    spans = [span for span in (*quote.parts, quote.cue, quote.speaker) if span]
    context = doc[min(span.start for span in spans) : max(span.end for span in spans)]
    if doc.has_annotation("SENT_START"):
        context = doc[context[0].sent.start : context[-1].sent.end]
    speaker, cue = (span.text if span else None for span in (quote.speaker, quote.cue))
    values = quote.text, quote.type, speaker, quote.speaker_name, cue, start, end
    cells: dict[str, object] = dict(zip(COLUMNS, [*values, context.text.strip()], strict=True))
    if quote.speaker_confidence is not None:
        cells[CONFIDENCE_COLUMN] = quote.speaker_confidence
    return {name: _cell(value) for name, value in cells.items()}


def _cell(value: object) -> str:
    """The value as text, after an apostrophe if a spreadsheet would take it for a formula."""
    if not isinstance(value, str):
        return "" if value is None else json_line(value)
    return f"'{value}" if _FORMULA.match(value) else value
