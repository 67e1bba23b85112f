"""Quotations on a Doc: three span groups, whose spans are linked by their ids.

JSON drops a span's `id` and keeps its `kb_id`, so that holds the link as well.
Importing this module registers `doc._.quotes`, which reads them and stores nothing.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from operator import attrgetter
from typing import TYPE_CHECKING, Any

from spacy.tokens import Doc, Span

from .clusters import cluster_spans
from .errors import EslError
from .extensions import (
    QUOTE_CUES_KEY,
    QUOTE_KEYS,
    QUOTE_SPEAKERS_KEY,
    QUOTES_KEY,
    mark_origin,
    origin_finder,
    share_extension,
)
from .quotation import TYPES, Key, Quotation, Range, in_order, type_by_marks
from .spans import (
    CONFIDENCE,
    read_confidence,
    read_spans,
    span_entry,
    stored_spans,
    string_of,
    write_spans,
)

if TYPE_CHECKING:
    from .naming.speakers import SpeakerName, SpeakerNames

NAME_THRESHOLD = 0.5
THRESHOLD_KEY = "name_threshold"  # In the attrs of the group of quotations, to use another.
PREDICTED = "PREDICTED"  # The label of a speaker that a model chose. Any other is taken as sure.
_LINK_PREFIX = "quote_"

Link = tuple[int | str, int]


class _Naming:
    """The names of one reading of a Doc's quotations. They are worked out on first use."""

    def __init__(self, doc: Doc) -> None:
        self.doc = doc
        self.quotations: list[Quotation] = []
        self.is_given: list[bool] = []

    def add(self, quote: "Quote") -> None:
        self.quotations.append(quote.in_tokens())
        self.is_given.append(quote.speaker is not None and quote.speaker.label_ != PREDICTED)

    @cached_property
    def names(self) -> "SpeakerNames":
        from .naming.speakers import SpeakerNames  # Few programs need it, and it reads files.

        threshold = self.doc.spans[QUOTES_KEY].attrs.get(THRESHOLD_KEY, NAME_THRESHOLD)
        return SpeakerNames(self.doc, self.quotations, self.is_given, threshold)


@dataclass(frozen=True)
class Quote:
    parts: list[Span]  # Several if it is interrupted. They include the marks.
    type: str  # "direct", "mixed" or "indirect".
    cue: Span | None
    speaker: Span | None
    speaker_confidence: float | None
    _naming: _Naming = field(compare=False, repr=False)
    _number: int = field(compare=False, repr=False)

    @property
    def text(self) -> str:
        return " ".join(part.text for part in self.parts)

    @property
    def speaker_name(self) -> str | None:
        """The speaker's name if that is likely enough, else the words by the cue, else None."""
        return self._name.text

    @property
    def name_confidence(self) -> float | None:
        """The probability of a `speaker_name` that was inferred, and does not stand by the cue."""
        return self._name.confidence

    @property
    def is_named(self) -> bool:
        """Whether `speaker_name` is a name, and not a pronoun, a description or None."""
        return self._name.is_name

    @cached_property
    def _name(self) -> "SpeakerName":
        return self._naming.names[self._number]

    def to_dict(self) -> dict[str, Any]:
        """Plain data for JSON, with offsets in characters. A confidence is there if it is known."""
        confidences = {
            "speaker_confidence": self.speaker_confidence,
            "name_confidence": self.name_confidence,
        }
        return {
            "text": self.text,
            "type": self.type,
            "parts": list(map(span_entry, self.parts)),
            "cue": span_entry(self.cue),
            "speaker": span_entry(self.speaker),
            "speaker_name": self.speaker_name,
        } | {name: value for name, value in confidences.items() if value is not None}

    def in_tokens(self) -> Quotation:
        return self._measured(attrgetter("start", "end"))

    def in_characters(self) -> Quotation:
        return self._measured(attrgetter("start_char", "end_char"))

    def _measured(self, extent: Callable[[Span], Range]) -> Quotation:
        cue, speaker = (None if span is None else extent(span) for span in (self.cue, self.speaker))
        return Quotation(tuple(map(extent, self.parts)), self.type, cue, speaker)


def get_quotes(doc: Doc) -> list[Quote]:
    """`doc._.quotes`: in order of their starts, an outer one before those inside it."""
    if not doc.spans.data.get(QUOTES_KEY):
        return []
    cues, speakers = (
        {link: span for link, span in _linked_spans(doc, key) if len(span)}
        for key in (QUOTE_CUES_KEY, QUOTE_SPEAKERS_KEY)
    )
    groups: dict[Link, list[Span]] = {}
    confidence = {}
    probabilities = read_confidence(doc.spans[QUOTES_KEY])
    for (link, span), probability in zip(
        _linked_spans(doc, QUOTES_KEY), probabilities, strict=True
    ):
        if not all(token.is_space for token in span):
            groups.setdefault(link, []).append(span)
            confidence[link] = probability
    for parts in groups.values():
        parts.sort(key=lambda span: span.start)
    quotes: list[Quote] = []
    naming = _Naming(doc)
    for link in sorted(groups, key=lambda link: (groups[link][0].start, -groups[link][-1].end)):
        parts, roles = groups[link], (cues.get(link), speakers.get(link))
        label = parts[0].label_.lower()
        type_ = label if label in TYPES else type_by_marks([part.text for part in parts])
        quotes.append(Quote(parts, type_, *roles, confidence[link], naming, len(quotes)))
        naming.add(quotes[-1])
    return quotes


def _linked_spans(doc: Doc, key: str) -> Iterator[tuple[Link, Span]]:
    """A group's spans, each with what it shares with the rest of its quotation alone."""
    origin_of = origin_finder(doc, QUOTES_KEY)
    for number, span in enumerate(stored_spans(doc.spans.data.get(key))):
        link = span.id
        if not link and string_of(span.kb_id, doc).startswith(_LINK_PREFIX):
            link = span.kb_id
        yield (origin_of(span.start_char), link) if link else (key, number), span.on(doc)


def set_quotes(doc: Doc, quotations: Iterable[Quotation], speaker_label: str = "") -> None:
    """Replace the Doc's quotations with these, which count tokens."""
    ordered = sorted(quotations, key=in_order)
    _write(doc, _groups(doc, ordered, _numbers(doc), speaker_label), [None] * len(QUOTE_KEYS))


def extend_quotes(doc: Doc, quotations: Iterable[Quotation], speaker_label: str = "") -> None:
    """As `set_quotes`, but the spans that were there keep their labels, ids and attrs."""
    ordered = sorted(quotations, key=in_order)
    old = {quote.in_tokens().parts[0]: quote for quote in get_quotes(doc)}
    # Joined Docs repeat ids, and then only the first keeps its own.
    owners = {quote.parts[0].id: place for place, quote in reversed(old.items())}
    kept = {place: id_ for id_, place in owners.items()}
    unused = (id_ for id_ in _numbers(doc) if id_ not in owners)
    ids = [kept.pop(quotation.parts[0], 0) or next(unused) for quotation in ordered]
    groups, attrs = _groups(doc, ordered, ids, speaker_label), []
    for key, spans in zip(QUOTE_KEYS, groups, strict=True):
        given = {(span.id, span.start, span.end): span for span in read_spans(doc, key)}
        for span in spans:
            unnamed = given.get((0, span.start, span.end), span)
            before = given.get((span.id, span.start, span.end), unnamed)
            span.label = before.label if key == QUOTE_SPEAKERS_KEY else before.label or span.label
            if before.kb_id and not string_of(before.kb_id, doc).startswith(_LINK_PREFIX):
                span.kb_id = before.kb_id
        own = doc.spans[key].attrs if key in doc.spans else {}
        attrs.append({name: value for name, value in own.items() if name != CONFIDENCE})
    _write(doc, groups, attrs)


def _numbers(doc: Doc) -> Iterator[int]:
    return (doc.vocab.strings.add(str(number)) for number in count(1))


def _groups(
    doc: Doc, quotations: list[Quotation], ids: Iterable[int], speaker_label: str
) -> list[list[Span]]:
    """The parts, the cues and the speakers."""
    parts, cues, speakers = [], [], []
    try:
        for number, (quotation, id_) in enumerate(zip(quotations, ids, strict=False), 1):
            link = doc.vocab.strings.add(f"{_LINK_PREFIX}{number}")
            for start, end in quotation.parts:
                parts.append(Span(doc, start, end, quotation.type, kb_id=link, span_id=id_))
            if quotation.cue:
                cues.append(Span(doc, *quotation.cue, kb_id=link, span_id=id_))
            if quotation.speaker:
                speakers.append(
                    Span(doc, *quotation.speaker, speaker_label, kb_id=link, span_id=id_)
                )
    except IndexError as error:
        raise EslError(f"A quotation lacks parts, or lies outside {len(doc)} tokens.") from error
    return [parts, cues, speakers]


def _write(doc: Doc, groups: list[list[Span]], attrs: Sequence[dict[str, Any] | None]) -> None:
    for key, spans, own in zip(QUOTE_KEYS, groups, attrs, strict=True):
        write_spans(doc, key, spans, own)
    spans = [span for spans in groups for span in spans if span.start < span.end]
    mark_origin(doc, QUOTES_KEY, min(spans, key=attrgetter("start")) if spans else None)


def answer_key(doc: Doc) -> Key:
    """An annotated Doc's quotations and clusters, to score predictions against."""
    clusters = [
        [(span.start_char, span.end_char) for span in group] for group in cluster_spans(doc)
    ]
    return Key([quote.in_characters() for quote in get_quotes(doc)], clusters)


share_extension("quotes", get_quotes)
