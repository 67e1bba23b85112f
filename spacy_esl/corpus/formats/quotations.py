"""Quotations and other spans that count characters, as brat and JSON records give them."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any
from unicodedata import combining

from spacy.tokens import Doc

from ...clusters import set_clusters
from ...extensions import DIRECT_ONLY, QUOTES_KEY, Turn, set_speakers
from ...quotation import MARK_PAIRS, TYPES, Quotation, Range
from ...quotes import get_quotes, set_quotes
from ..raw_text import TextReader
from .json_lines import JsonObject

_MISCOUNTED = (
    "Was the text changed, or do the offsets count bytes or UTF-16 units? Count characters, "
    'with the end exclusive, or give a part of a word with its "text"'
)
_PAIRS = [pair for pairs in MARK_PAIRS.values() for pair in pairs]
_TRAILING = re.compile(r"[.,;:?!…]*[ \xa0]?")


class Offsets:
    """Reads one text's spans, and keeps those that come without their text, to be checked."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.unchecked: list[Range] = []

    def read(self, value: Any) -> Range:
        """The span in [start, end], or in an object with "start", "end" and perhaps "text"."""
        text, is_object = self.text, isinstance(value, dict)
        offsets = [value.get("start"), value.get("end")] if is_object else value
        if not isinstance(offsets, list) or list(map(type, offsets)) != [int, int]:
            raise ValueError(
                f'a span must be [start, end] or have "start" and "end", not {value!r:.40}'
            )
        start, end = offsets
        if not 0 <= start < end <= len(text):
            raise ValueError(f"{offsets} is out of range in a text of {len(text)} characters")
        if not is_object or "text" not in value:
            self.unchecked.append((start, end))
        elif value["text"] != text[start:end]:
            raise ValueError(f"{offsets} holds {text[start:end]!r:.40}, not {value['text']!r:.40}")
        return start, end

    def check(self) -> bool:
        """Whether any span is part of a word. Raises a ValueError if the offsets have slipped."""
        cut = [span for span in self.unchecked if cuts_word(self.text, span)]
        for start, end in cut:
            if not (piece := self.text[start:end]).isalpha() or 2 * len(cut) > len(self.unchecked):
                cause = f"an offset lies inside a word: [{start}, {end}] holds {piece!r:.40}"
                raise ValueError(f"{cause}. {_MISCOUNTED}")
        return bool(cut)


def cuts_word(text: str, span: Range) -> bool:
    """Whether an edge is inside a word or a number. Scripts without case may lack spaces."""
    pairs = ((text[edge - 1], text[edge]) for edge in span if 0 < edge < len(text))
    return any(
        (a.lower().islower() and b.islower()) or (a + b).isdecimal() or combining(b)
        for a, b in pairs
    )


def make_doc(
    texts: TextReader,
    text: str,
    quotations: Sequence[Quotation] | None,
    clusters: Sequence[Sequence[Range]] = (),
    *,
    turns: Sequence[Turn] = (),
    direct_only: bool = False,
    cuts: Sequence[Range] = (),
) -> Doc:
    """A Doc with annotation that counts characters. Raises a ValueError that gives the cause.

    `quotations` is None if they were not annotated. Tokens are also cut at the edges of `cuts`.
    """
    marked = [each._replace(parts=_with_marks(each.parts, text)) for each in quotations or ()]
    extents = [span for each in marked for span in (*each.parts, each.cue, each.speaker) if span]
    extents += [span for each in (*clusters, cuts) for span in each]
    doc, runs = texts.make_doc(text, extents + [(start, end) for start, end, _ in turns])
    if quotations is not None:
        set_quotes(doc, (each.mapped(lambda *extent: runs[extent]) for each in marked))
        if direct_only:
            doc.spans[QUOTES_KEY].attrs[DIRECT_ONLY] = True
    set_clusters(doc, ([runs[span] for span in cluster] for cluster in clusters))
    set_speakers(doc, [(*runs[start, end], name) for start, end, name in turns])
    return doc


def quote_entries(doc: Doc) -> list[JsonObject]:
    """What a record has under "quotes"."""
    return [quote.to_dict() for quote in get_quotes(doc)]


def read_quotation(entry: Any, offsets: Offsets) -> Quotation:
    """One of a record's "quotes". Raises a ValueError that gives the cause."""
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
