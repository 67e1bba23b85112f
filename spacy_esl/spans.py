"""Span groups that stay right when a Doc is retokenized.

spaCy leaves a group's token indices as they were. They then name the wrong tokens, or lie beyond
the Doc, which makes reading, DocBin and pickle fail. The spans' character offsets stay right, so
this module goes by those.
"""

import struct
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from operator import attrgetter
from typing import Any, NamedTuple

import srsly
from spacy.tokens import Doc, Span, SpanGroup

CONFIDENCE = "confidence"  # In a group's attrs: a probability, or None, for each of its spans.
_RECORD = struct.Struct(">QQQllll")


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


class AnchoredGroup(SpanGroup):
    """A span group that renumbers its tokens when it finds that the Doc's length has changed."""

    _n_tokens: int | None = None

    def __getitem__(self, i: int) -> Span:
        self._follow_tokens()
        return super().__getitem__(i)

    def to_bytes(self) -> bytes:
        self._follow_tokens()
        return super().to_bytes()

    def _follow_tokens(self) -> None:
        if self._n_tokens != len(self.doc):
            self._n_tokens = len(self.doc)
            if (spans := stored_spans(self)) != _fields(self):
                # Unlike assigning a Span, this keeps the characters of one that has grown.
                records = [_RECORD.pack(*span) for span in spans]
                content = {"name": self.name, "attrs": self.attrs, "spans": records}
                self.from_bytes(srsly.msgpack_dumps(content))


def write_spans(
    doc: Doc, key: str, spans: Iterable[Span], attrs: dict[str, Any] | None = None
) -> None:
    """Set `doc.spans[key]` to a group that can still be read and saved after retokenizing."""
    group = AnchoredGroup(doc, name=key, attrs=attrs or {}, spans=list(spans))
    group._n_tokens = len(doc)
    doc.spans[key] = group


def read_spans(doc: Doc, key: str) -> list[Span]:
    """The spans of any group over the present tokens, in order. Empty if there is no such group.

    A span grows if one of its ends was merged with a token outside it.
    """
    return [span.on(doc) for span in stored_spans(doc.spans[key])] if key in doc.spans else []


def read_confidence(group: SpanGroup) -> list[float | None]:
    """For each span. A group that has gained or lost spans since has none."""
    chances = group.attrs.get(CONFIDENCE, ())
    return list(chances) if len(chances) == len(group) else [None] * len(group)


def anchor_spans(doc: Doc) -> None:
    """Make all groups follow the tokens, also those that were loaded, copied or set by hand."""
    for key, group in list(doc.spans.items()):
        anchored = AnchoredGroup(doc, name=group.name)
        anchored.extend(group)  # With its attrs.
        doc.spans[key] = anchored


def stored_spans(group: SpanGroup) -> list[StoredSpan]:
    """Each span with the characters that it was given and the tokens that now hold them."""
    doc = group.doc
    return [span if _is_current(span, doc) else _renumbered(span, doc) for span in _fields(group)]


def _fields(group: SpanGroup) -> list[StoredSpan]:
    try:
        spans = [SpanGroup.__getitem__(group, i) for i in range(len(group))]
    except IndexError:
        # Only the saved form, which is slow to make, shows a span that lies beyond the Doc.
        records = srsly.msgpack_loads(SpanGroup.to_bytes(group))["spans"]
        return list(map(StoredSpan._make, _RECORD.iter_unpack(b"".join(records))))
    return list(map(StoredSpan._make, map(attrgetter(*StoredSpan._fields), spans)))


def token_range(doc: Doc, start_char: int, end_char: int) -> tuple[int, int]:
    """The start and end of the tokens that overlap a range of characters."""
    indices = range(len(doc))
    start = bisect_right(indices, start_char, key=lambda i: doc[i].idx + len(doc[i]))
    if start_char == end_char:
        return start, start
    return start, bisect_left(indices, end_char, lo=start, key=lambda i: doc[i].idx)


def _is_current(span: StoredSpan, doc: Doc) -> bool:
    if not span.start < span.end <= len(doc):
        return False
    last = doc[span.end - 1]
    return doc[span.start].idx == span.start_char and last.idx + len(last) == span.end_char


def _renumbered(span: StoredSpan, doc: Doc) -> StoredSpan:
    start, end = token_range(doc, span.start_char, span.end_char)
    return span._replace(start=start, end=end)
