"""Raw text, as a document, as paragraphs or as lines."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from ...errors import CorpusError
from ..io.source import Line, Source

_SENTENCE_END = re.compile(r"[.!?…。！？][\"'”’)]*\s*$")


def read_texts(source: Source, format: str, limit: int) -> Iterator[Line]:
    """Each text and its first line: a paragraph for "text", a line for "lines", or else the file.

    One of over `limit` characters is cut. One that does not decode goes to `source.on_error`.
    """
    if format == "brat" and source.suffix == ".ann":
        if not (partner := source.brat_partner()):
            raise CorpusError(f"{source.name}: there is no .txt file of the same name to annotate")
        source = partner
    lines = source.lines(checked=False)
    units: Iterable[Iterable[Line]] = [lines]
    if format == "text":
        units = (run for _, run in groupby(lines, lambda line: line[1].isspace()))
    elif format == "lines":
        units = ([line] for line in lines)
    for piece in (piece for unit in units for piece in _pieces(source, unit, limit)):
        text = "".join(line for _, line in piece)
        with source.record(piece):
            source.check(piece)
            if format == "lines" or text.strip():
                yield piece[0][0], text.rstrip() if format in ("text", "lines") else text


def _pieces(source: Source, lines: Iterable[Line], limit: int) -> Iterator[list[Line]]:
    piece: list[Line] = []
    size = 0
    for number, line in lines:
        while piece and size + len(line) > limit:
            source.warn(f"a text of over {limit:,} characters is cut into several Docs", number)
            end = _best_cut([text for _, text in piece])
            yield piece[:end]
            piece = piece[end:]
            size = sum(len(text) for _, text in piece)
        piece.append((number, line))
        size += len(line)
    yield piece


def _best_cut(lines: list[str]) -> int:
    """How many lines to take: up to the last blank one, or else the last that ends a sentence."""
    for ends_piece in str.isspace, _SENTENCE_END.search:
        for end in range(len(lines), 0, -1):
            if ends_piece(lines[end - 1]):
                return end
    return len(lines)
