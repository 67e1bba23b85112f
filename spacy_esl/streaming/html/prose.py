"""A Doc's text with its mentions and quotations marked, and lists of both beside it.

displaCy's span view is not used, since it puts spaces between tokens and drops line breaks.
"""

from collections.abc import Iterator, Sequence
from html import escape
from typing import NamedTuple

from spacy.tokens import Doc, Span

from ...clusters import Cluster, get_clusters
from ...quotes import Quote, get_quotes

N_HUES = 8
LONGEST_EXCERPT = 90


class Mark(NamedTuple):
    span: Span
    attributes: str
    badge: str = ""  # The style sheet shows it after the span, so it is no part of the text.


def describe_text(doc: Doc) -> str:
    clusters, quotes = get_clusters(doc), get_quotes(doc)
    marks = [*_quote_marks(quotes), *_mention_marks(clusters)]
    text = f'<p class="text" lang="{escape(doc.lang_)}" dir="auto">{_marked(doc.text, marks)}</p>'
    lists = _list("Entities", [_cluster_item(*each) for each in enumerate(clusters, 1)])
    lists += _list("Quotations", list(map(_quote_item, quotes)))
    aside = f"<aside>\n{lists}</aside>\n" if lists else ""
    return f'<div class="reading">\n{text}\n{aside}</div>\n'


def _quote_marks(quotes: Sequence[Quote]) -> Iterator[Mark]:
    for quote in quotes:
        for part in quote.parts:
            badge = quote.speaker_name if part is quote.parts[-1] else ""
            yield Mark(part, f'class="quote {escape(quote.type)}"', badge or "")
        if quote.cue:
            yield Mark(quote.cue, 'class="cue"')


def _mention_marks(clusters: Sequence[Cluster]) -> Iterator[Mark]:
    for number, cluster in enumerate(clusters, 1):
        attributes = f'{_of_cluster(number)} title="{escape(cluster.name)}"'
        yield from (Mark(mention, attributes, str(number)) for mention in cluster)


def _of_cluster(number: int) -> str:
    return f'class="mention hue{(number - 1) % N_HUES}" data-cluster="{number}"'


def _marked(text: str, marks: Sequence[Mark]) -> str:
    """The text as HTML. Elements must nest, so the later of two crossing spans is cut in two."""
    starting: dict[int, list[Mark]] = {}
    for mark in sorted(marks, key=lambda mark: -mark.span.end_char):
        if mark.span.start_char < mark.span.end_char:
            starting.setdefault(mark.span.start_char, []).append(mark)
    ends = {mark.span.end_char for mark in marks}
    pieces: list[str] = []
    inside: list[Mark] = []
    previous = 0
    for place in sorted({*starting, *ends, len(text)}):
        pieces.append(escape(text[previous:place]))
        previous = place
        cut: list[Mark] = []
        while any(mark.span.end_char == place for mark in inside):
            mark = inside.pop()
            if mark.span.end_char > place:
                cut.insert(0, mark)
            elif mark.badge:
                pieces.append(f'<i data-badge="{escape(mark.badge)}"></i>')
            pieces.append("</span>")
        for mark in (*cut, *starting.get(place, ())):
            inside.append(mark)
            pieces.append(f"<span {mark.attributes}>")
    return "".join(pieces)


def _list(title: str, items: Sequence[str]) -> str:
    rows = "".join(f"<li>{item}</li>\n" for item in items)
    return f"<h2>{title}</h2>\n<ul>\n{rows}</ul>\n" if items else ""


def _cluster_item(number: int, cluster: Cluster) -> str:
    count = f"{len(cluster)} mention{'s' * (len(cluster) > 1)}"
    name = f'<bdi>{_excerpt(cluster.name)}</bdi><i data-badge="{number}"></i>'
    return f"<span {_of_cluster(number)}>{name}</span> <small>{count}</small>"


def _quote_item(quote: Quote) -> str:
    speaker = f"<b><bdi>{_excerpt(quote.speaker_name or 'Unattributed')}</bdi></b>"
    text = f'<div class="said" dir="auto">{_excerpt(quote.text)}</div>'
    return f"{speaker} <small>{escape(quote.type)}</small>{text}"


def _excerpt(text: str) -> str:
    text = " ".join(text.split())
    return escape(text if len(text) <= LONGEST_EXCERPT else text[: LONGEST_EXCERPT - 1] + "…")
