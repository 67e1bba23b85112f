"""Quotations on a Doc: three span groups, whose spans are linked by their ids.

Importing this module registers `doc._.quotes`, which reads them and stores nothing.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count

from spacy.tokens import Doc, Span

from .clusters import cluster_spans, get_cluster
from .errors import EslError
from .extensions import QUOTE_CUES_KEY, QUOTE_SPEAKERS_KEY, QUOTES_KEY, share_extension
from .quotation import TYPES, Key, Quotation, Range, in_order, type_by_marks
from .spans import CONFIDENCE, read_confidence, read_spans, write_spans

LONGEST_TITLE = 2  # Tokens.


@dataclass(frozen=True)
class Quote:
    parts: list[Span]  # Several if it is interrupted. They include the marks.
    type: str  # "direct", "mixed" or "indirect".
    cue: Span | None
    speaker: Span | None
    speaker_confidence: float | None = None

    @property
    def text(self) -> str:
        return " ".join(part.text for part in self.parts)

    @property
    def speaker_name(self) -> str | None:
        """The name of the speaker's coreference cluster, or else the speaker's own words."""
        if self.speaker is None:
            return None
        cluster = get_cluster(self.speaker)
        if cluster and any(_is_core(self.speaker, each) for each in _near(self.speaker, cluster)):
            return cluster.name
        return " ".join(self.speaker.text.split())

    def in_tokens(self) -> Quotation:
        return self._measured("start", "end")

    def in_characters(self) -> Quotation:
        return self._measured("start_char", "end_char")

    def _measured(self, start: str, end: str) -> Quotation:
        def extent(span: Span) -> Range:
            return getattr(span, start), getattr(span, end)

        cue, speaker = (None if span is None else extent(span) for span in (self.cue, self.speaker))
        return Quotation(tuple(map(extent, self.parts)), self.type, cue, speaker)


def _near(span: Span, mentions: list[Span]) -> list[Span]:
    """Those that start a title's length before it at most. A book's hero has thousands more."""
    places = span.start - LONGEST_TITLE, span.start + 1
    first, last = (bisect_left(mentions, place, key=lambda each: each.start) for place in places)
    return mentions[first:last]


def _is_core(span: Span, mention: Span) -> bool:
    """Whether a span is a mention less a title or a description, and not just some words in it."""
    n_before = span.start - mention.start
    return n_before == 0 or (span.end == mention.end and 0 < n_before <= LONGEST_TITLE)


def get_quotes(doc: Doc) -> list[Quote]:
    """`doc._.quotes`: in order of their starts, an outer one before those inside it."""
    cues, speakers = (
        {span.id: span for span in read_spans(doc, key) if span.id and span.start < span.end}
        for key in (QUOTE_CUES_KEY, QUOTE_SPEAKERS_KEY)
    )
    groups: dict[int, list[Span]] = {}
    for number, span in enumerate(read_spans(doc, QUOTES_KEY), 1):
        if span.text.strip():
            groups.setdefault(span.id or -number, []).append(span)
    chances = {}
    if groups and CONFIDENCE in doc.spans[QUOTES_KEY].attrs:
        ids = [span.id for span in read_spans(doc, QUOTES_KEY)]
        chances = dict(zip(ids, read_confidence(doc.spans[QUOTES_KEY]), strict=True))
    quotes = []
    for key, parts in groups.items():
        parts.sort(key=lambda span: span.start)
        label = parts[0].label_.lower()
        type_ = label if label in TYPES else type_by_marks([part.text for part in parts])
        quotes.append(Quote(parts, type_, cues.get(key), speakers.get(key), chances.get(key)))
    return sorted(quotes, key=lambda quote: (quote.parts[0].start, -quote.parts[-1].end))


def set_quotes(doc: Doc, quotations: Iterable[Quotation]) -> None:
    """Replace the Doc's quotations with these, which count tokens."""
    ordered = sorted(quotations, key=in_order)
    for name, spans in _groups(doc, zip(ordered, _numbers(doc), strict=False)).items():
        write_spans(doc, name, spans)


def extend_quotes(doc: Doc, quotations: Iterable[Quotation]) -> None:
    """As `set_quotes`, but the spans that were there keep their labels, ids and attrs."""
    given = {
        name: {(span.id, span.start, span.end): span for span in read_spans(doc, name)}
        for name in (QUOTES_KEY, QUOTE_CUES_KEY, QUOTE_SPEAKERS_KEY)
    }
    ids = {(start, end): key for key, start, end in given[QUOTES_KEY]}
    taken = set(ids.values())
    unused = (key for key in _numbers(doc) if key not in taken)
    keyed = [(q, ids.get(q.parts[0]) or next(unused)) for q in sorted(quotations, key=in_order)]
    for name, spans in _groups(doc, keyed).items():
        for span in spans:
            unnamed = given[name].get((0, span.start, span.end), span)
            old = given[name].get((span.id, span.start, span.end), unnamed)
            span.label, span.kb_id = old.label or span.label, old.kb_id
        attrs = dict(doc.spans[name].attrs) if name in doc.spans else {}
        attrs.pop(CONFIDENCE, None)
        write_spans(doc, name, spans, attrs)


def _numbers(doc: Doc) -> Iterator[int]:
    return (doc.vocab.strings.add(str(number)) for number in count(1))


def _groups(doc: Doc, keyed: Iterable[tuple[Quotation, int]]) -> dict[str, list[Span]]:
    parts, cues, speakers = [], [], []
    try:
        for quotation, key in keyed:
            parts += [Span(doc, *part, quotation.type, span_id=key) for part in quotation.parts]
            if quotation.cue:
                cues.append(Span(doc, *quotation.cue, span_id=key))
            if quotation.speaker:
                speakers.append(Span(doc, *quotation.speaker, span_id=key))
    except IndexError as error:
        raise EslError(f"A quotation lacks parts, or lies outside {len(doc)} tokens.") from error
    return {QUOTES_KEY: parts, QUOTE_CUES_KEY: cues, QUOTE_SPEAKERS_KEY: speakers}


def answer_key(doc: Doc) -> Key:
    """An annotated Doc's quotations and clusters, to score predictions against."""
    clusters = [
        [(span.start_char, span.end_char) for span in group] for group in cluster_spans(doc)
    ]
    return Key([quote.in_characters() for quote in get_quotes(doc)], clusters)


share_extension("quotes", get_quotes)
