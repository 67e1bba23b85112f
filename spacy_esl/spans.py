"""Span groups that stay right when a Doc is retokenized.

spaCy leaves a group's token indices as they were. They then name the wrong tokens, or lie beyond
the Doc, which makes reading, copying and saving fail. The spans' character offsets stay right, so
this module goes by those.

spaCy also demands that a span is whole tokens, so one grows when it is merged with a neighbour:
"her" becomes "her key". It then says by how many characters, in its `kb_id` or else its `id`, if
either is free. Nothing else about a span outlasts `Doc.from_docs` and JSON.
"""

import re
import struct
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from operator import attrgetter
from typing import Any, NamedTuple

import srsly
from spacy.tokens import Doc, Span, SpanGroup

CONFIDENCE = "confidence"  # In a group's attrs: a probability, or None, for each of its spans.
_RECORD = struct.Struct(">QQQllll")
_GROWTH = re.compile(r"grown:(-?\d+),(-?\d+)")


class StoredSpan(NamedTuple):
    """A span's fields, in the order in which spaCy saves them."""

    id: int
    kb_id: int
    label: int
    start: int
    end: int
    start_char: int
    end_char: int

    def on(self, doc: Doc) -> Span:
        return Span(doc, self.start, self.end, self.label, kb_id=self.kb_id, span_id=self.id)


_get_fields = attrgetter(*StoredSpan._fields)


class AnchoredGroup(SpanGroup):
    """A span group that renumbers its tokens when it finds that the Doc was retokenized."""

    def __getitem__(self, i: int) -> Span:
        try:
            if _is_current(span := super().__getitem__(i), self.doc):
                return span
        except IndexError:
            pass  # The span may end beyond the Doc.
        self._follow_tokens()
        return super().__getitem__(i)

    def copy(self, doc: Doc | None = None) -> SpanGroup:
        return _anchored(super().copy(doc))

    def to_bytes(self) -> bytes:
        self._follow_tokens()
        return super().to_bytes()

    def _follow_tokens(self) -> None:
        doc = self.doc
        for i, span in enumerate(_fields(self)):
            if not _is_current(span, doc):
                self[i] = _grown(_present(span, doc), doc)  # type: ignore[index]


def write_spans(
    doc: Doc, key: str, spans: Iterable[Span], attrs: dict[str, Any] | None = None
) -> None:
    """Set `doc.spans[key]` to a group that can still be read and saved after retokenizing."""
    doc.spans.data[key] = AnchoredGroup(doc, name=key, attrs=attrs or {}, spans=list(spans))


def read_spans(doc: Doc, key: str) -> list[Span]:
    """The spans of any group over the present tokens, in order. Empty if there is no such group."""
    return [span.on(doc) for span in stored_spans(doc.spans.data.get(key))]


def read_confidence(group: SpanGroup) -> list[float | None]:
    """Each span's probability. A group that has gained or lost spans since has none."""
    probabilities = group.attrs.get(CONFIDENCE, ())
    return list(probabilities) if len(probabilities) == len(group) else [None] * len(group)


def anchor_spans(doc: Doc, keys: Iterable[str] | None = None) -> None:
    """Make groups that were loaded or set by hand follow the tokens too. By default, all."""
    groups = doc.spans.data
    for key in list(groups) if keys is None else keys:
        if key in groups and not isinstance(groups[key], AnchoredGroup):
            groups[key] = _anchored(groups[key])


def stored_spans(group: SpanGroup | None) -> list[StoredSpan]:
    """Each span with the characters that it was given and the tokens that now hold them."""
    if not group:
        return []
    doc = group.doc
    return [_present(span, doc) for span in _fields(group)]


def token_range(doc: Doc, start_char: int, end_char: int) -> tuple[int, int]:
    """The start and end of the tokens that overlap a range of characters."""
    indices = range(len(doc))
    start = bisect_right(indices, start_char, key=lambda i: doc[i].idx + len(doc[i]))
    if start_char == end_char:
        return start, start
    return start, bisect_left(indices, end_char, lo=start, key=lambda i: doc[i].idx)


def span_entry(span: Span | None) -> dict[str, Any] | None:
    """A span as JSON has it, with offsets in characters."""
    if span is None:
        return None
    return {"start": span.start_char, "end": span.end_char, "text": span.text}


def string_of(key: int, doc: Doc) -> str:
    """The string behind a span's `id` or `kb_id`. Empty if that is a plain number."""
    try:
        return doc.vocab.strings[key]
    except KeyError:
        return ""


def _anchored(group: SpanGroup) -> AnchoredGroup:
    anchored = AnchoredGroup(group.doc, name=group.name)
    anchored.extend(group)  # With its attrs.
    return anchored


def _fields(group: SpanGroup) -> list[StoredSpan]:
    try:
        spans = [SpanGroup.__getitem__(group, i) for i in range(len(group))]
    except IndexError:
        # Only the saved form, which is slow to make, shows a span that lies beyond the Doc.
        records = srsly.msgpack_loads(SpanGroup.to_bytes(group))["spans"]
        return list(map(StoredSpan._make, _RECORD.iter_unpack(b"".join(records))))
    return list(map(StoredSpan._make, map(_get_fields, spans)))


def _is_current(span: Span | StoredSpan, doc: Doc) -> bool:
    """Whether the span's tokens are exactly its characters."""
    if span.start == span.end:
        return token_range(doc, span.start_char, span.end_char) == (span.start, span.end)
    if not span.start < span.end <= len(doc):
        return False
    last = doc[span.end - 1]
    return doc[span.start].idx == span.start_char and last.idx + len(last) == span.end_char


def _present(span: StoredSpan, doc: Doc) -> StoredSpan:
    """The span with its original characters, and the tokens that now hold them."""
    for field, key in ("kb_id", span.kb_id), ("id", span.id):
        if key and (growth := _GROWTH.fullmatch(string_of(key, doc))):
            span = span._replace(
                start_char=span.start_char + int(growth[1]),
                end_char=span.end_char - int(growth[2]),
                **{field: 0},
            )
    if _is_current(span, doc):
        return span
    start, end = token_range(doc, span.start_char, span.end_char)
    return span._replace(start=start, end=end)


def _grown(stored: StoredSpan, doc: Doc) -> Span:
    """A Span of whole tokens, from which `_present` gets back the stored characters."""
    span = stored.on(doc)
    before, after = stored.start_char - span.start_char, span.end_char - stored.end_char
    if before or after:
        growth = doc.vocab.strings.add(f"grown:{before},{after}")
        if not span.kb_id:
            span.kb_id = growth
        elif not span.id:
            span.id = growth
    return span
