"""The rows of CSV and TSV files, as spreadsheets and programs write them."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, dropwhile
from typing import Any, NamedTuple

from ...limits import MAX_DOCUMENT_CHARACTERS
from ..io.source import Line, Source
from .columns import has_labels

DELIMITERS = ",;\t|"
NO_DELIMITER = "\x1f"  # In a file of one column, commas are text.
MAX_HEADER_LINE = 50  # Titles and notes may come before the header.
QUOTING = 'a cell with a delimiter, a line break or " must be in quotes, with each " doubled'

_COLUMN_NAME = re.compile(r"[A-Za-z][\w.-]*( [\w.-]+){0,2}")


class Row(NamedTuple):
    line: int
    text: str
    fields: dict[str, str]  # Its other cells, by their columns' names.
    written: str


class Header(NamedTuple):
    line: int  # Its last.
    delimiter: str
    names: list[str]


def is_table(source: Source) -> bool:
    """Whether a file is named as CSV or TSV."""
    return source.suffix in (".csv", ".tsv")


def has_header(source: Source, text_field: str) -> bool:
    """Whether a file of any name has a header of several columns, and rows to fit it."""
    header, lines = _likeliest_header(source, text_field), _opening(source)
    if header is None or len(header.names) < 2 or header.delimiter + " " in lines[header.line - 1]:
        return False  # Prose has spaces after its commas.
    rows = _reader(lines[header.line :], header.delimiter, strict=False)
    widths = [len(row) for row in rows if row]
    if _matches(header.names, text_field):
        return 2 * sum(1 < width <= len(header.names) for width in widths) >= len(widths)
    if header.delimiter == "\t" and len(header.names) == 2:  # As a list or a transcript has.
        return False
    fit = set(widths[:-1] or widths) == {len(header.names)}  # The last may have been cut short.
    return fit and all(map(_COLUMN_NAME.fullmatch, header.names)) and not has_labels(source)


def read_rows(source: Source, text_field: str) -> Iterator[Row]:
    """Each row that is not empty. One that does not fit the header goes to `source.on_error`."""
    if (header := _likeliest_header(source, text_field)) is None:
        return
    source.check(source.peek(header.line))
    column, names = _text_column(source, header, text_field), _distinct(header.names)
    lines = dropwhile(lambda line: line[0] <= header.line, source.lines(checked=False))
    for taken, cells in _split(lines, header, source):
        number, written = taken[0][0], _joined(taken)
        if not written.strip(DELIMITERS + ' "\x1a') or cells == header.names:
            continue  # Joining files repeats the header.
        with source.record(taken):
            source.check(taken)
            if cells is None:
                raise ValueError(f"this row has stray quotes; {QUOTING}")
            if len(cells) != len(names):
                cause = f"the header has {len(names)} cells, and this row {len(cells)}"
                raise ValueError(f"{cause}; {QUOTING}")
            fields = {
                name: cell
                for i, (name, cell) in enumerate(zip(names, cells, strict=True))
                if i != column and (cell or header.names[i])
            }
            yield Row(number, cells[column], fields, written)


def _split(
    lines: Iterator[Line], header: Header, source: Source
) -> Iterator[tuple[list[Line], list[str] | None]]:
    """Each row's lines, and its cells, or None if its quotes are malformed."""
    again: list[Line] = []  # Those that an unclosed quote took for its own, last first.

    def take(taken: list[Line]) -> Iterator[str]:
        while line := again.pop() if again else next(lines, None):
            taken.append(line)
            yield line[1]

    while True:
        taken: list[Line] = []
        cells = None
        with suppress(csv.Error):
            cells = next(_reader(take(taken), header.delimiter, strict=True), None)
        if not taken:
            return
        if _is_unquoted(taken, cells, header):
            again += reversed(taken[1:])
            taken = taken[:1]
            cells = _joined(taken).split(header.delimiter)
        elif cells is None and _joined(taken).count('"') % 2:  # The next row could start anywhere.
            raise source.error(taken[0][0], f"a quote is not closed; {QUOTING}")
        yield taken, cells


def _is_unquoted(taken: list[Line], cells: list[str] | None, header: Header) -> bool:
    """Whether a row's quotes are part of its text, as they are in most programs' TSV."""
    if header.delimiter not in ("\t", NO_DELIMITER):
        return False
    fits = [text.count(header.delimiter) == len(header.names) - 1 for _, text in taken]
    if cells is None:
        return fits[0]
    return header.delimiter == "\t" and len(taken) > 1 and all(fits)


def _likeliest_header(source: Source, text_field: str) -> Header | None:
    """The first row that names the text's column and is the widest yet, or else the widest."""
    lines = _opening(source)
    found = list(chain.from_iterable(_widening_rows(lines, each) for each in DELIMITERS))
    if named := [header for header in found if _matches(header.names, text_field)]:
        header = min(named, key=lambda each: (each.line, -len(each.names)))
        return header._replace(delimiter=NO_DELIMITER) if len(header.names) == 1 else header
    return max(found, key=lambda each: len(each.names), default=None)


def _opening(source: Source) -> list[str]:
    """The first lines as they are written, left unread."""
    return [text for _, text in source.peek(MAX_HEADER_LINE)]


def _widening_rows(lines: list[str], delimiter: str) -> Iterator[Header]:
    """The rows that have more filled cells than any before them, as a header does under a title."""
    reader, width = _reader(lines, delimiter, strict=False), 0
    for cells in reader:
        if (n_filled := sum(1 for cell in cells if cell.strip())) > width:
            width = n_filled
            yield Header(reader.line_num, delimiter, cells)


def _text_column(source: Source, header: Header, text_field: str) -> int:
    columns = _matches(header.names, text_field)
    if len(columns) != 1:
        listed = ", ".join(f"{name:.40}" for name in header.names)
        count = "several columns are" if columns else "no column is"
        cause = f"{count} named {text_field!r} in the header ({listed})"
        remedy = "give the text's column as --text-field, or --input-format document for raw text"
        raise source.error(header.line, f"{cause}; {remedy}")
    return columns[0]


def _matches(names: list[str], wanted: str) -> list[int]:
    """The columns with this name, in this letter case or else in any."""
    exact = [i for i, name in enumerate(names) if name.strip() == wanted]
    return exact or [i for i, name in enumerate(names) if name.strip().lower() == wanted.lower()]


def _distinct(names: list[str]) -> list[str]:
    """The names, with the column's number in any that is missing or repeated."""
    distinct: dict[str, None] = {}
    for number, name in enumerate(map(str.strip, names), 1):
        while not name or name in distinct:
            name = f"{name or 'column'}_{number}"
        distinct[name] = None
    return list(distinct)


def _reader(lines: Iterable[str], delimiter: str, strict: bool) -> Any:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_DOCUMENT_CHARACTERS))
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _joined(lines: list[Line]) -> str:
    return "".join(text for _, text in lines).rstrip("\r\n")
