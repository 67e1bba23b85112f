"""How probable it is that two mentions of a cluster mean the same.

The resolver hangs each mention from an earlier one, its anchor, with a calibrated probability.
A link is kept as a span from the anchor's start to the mention's end, labelled with that number,
since spans outlast every way of copying, joining and saving a Doc.
"""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from operator import itemgetter

from spacy.tokens import Doc, Span

from ..extensions import LINKS_KEY
from ..spans import StoredSpan, stored_spans, string_of, write_spans
from .names import Entity, MentionKind, Name

THRESHOLD = 0.75  # The least probability at which a pronoun is replaced, by default.
_PERCENTAGES = [f"{percent / 100:.2f}" for percent in range(101)]
_PROBABILITIES = {label: float(label) for label in _PERCENTAGES}

Link = tuple[int, int, int]  # The anchor's first token, the mention's end, and a percentage.


def write_links(doc: Doc, links: Iterable[Link], threshold: float) -> None:
    """Keep the links of the Doc's clusters, and the threshold for replacing its pronouns."""
    if spans := [Span(doc, start, end, _PERCENTAGES[percent]) for start, end, percent in links]:
        write_spans(doc, LINKS_KEY, spans, {"threshold": threshold})


def read_links(doc: Doc) -> list[Link]:
    spans = stored_spans(doc.spans.data.get(LINKS_KEY))
    return [(span.start, span.end, round(100 * _probability(span, doc))) for span in spans]


def _probability(link: StoredSpan, doc: Doc) -> float:
    return _PROBABILITIES.get(string_of(link.label, doc), 0.0)


class DocLinks:
    """A Doc's links, read on first use and shared by all its clusters."""

    def __init__(self, doc: Doc) -> None:
        self.doc, self.group = doc, doc.spans.data.get(LINKS_KEY)

    @property
    def threshold(self) -> float:
        return self.group.attrs.get("threshold", THRESHOLD) if self.group else THRESHOLD

    @cached_property
    def by_end(self) -> dict[int, list[tuple[int, float]]]:
        """By a mention's last character, its anchor's first and the probability."""
        links = defaultdict(list)
        for span in stored_spans(self.group):
            links[span.end_char].append((span.start_char, _probability(span, self.doc)))
        return dict(links)


class LinkTree:
    """An entity's mentions by number, each hanging from an earlier one.

    A mention that no model linked, such as one that a user added, is taken to be certain.
    """

    def __init__(self, entity: Entity, links: DocLinks) -> None:
        self.entity, self.links = entity, links
        self._by_name: dict[str, list[float]] = {}

    @cached_property
    def anchors(self) -> list[tuple[int, float]]:
        """Each mention's anchor, and the probability of that link. The first is its own."""
        anchors, starts = [], dict[int, int]()
        for number, mention in enumerate(self.entity.mentions):
            ending = self.links.by_end.get(mention.end_char, ())
            found = ((starts[start], each) for start, each in ending if start in starts)
            # The links of nested mentions may share their edges. The least sure then counts.
            anchors.append(min(found, key=itemgetter(1), default=(0, 1.0)))
            starts.setdefault(mention.start_char, number)
        return anchors

    def probabilities(self, name: Name) -> list[float]:
        """For each mention, that of its likeliest path to the name or to one spelt the same."""
        if name.kind == MentionKind.PRONOUN:
            return self._spread([each.mention == name.mention for each in self.entity.names])
        if (text := name.text.lower()) not in self._by_name:
            self._by_name[text] = self._spread([each == text for each in self._texts])
        return self._by_name[text]

    @cached_property
    def _texts(self) -> list[str]:
        return [name.text.lower() for name in self.entity.names]

    def _spread(self, is_source: list[bool]) -> list[float]:
        """The greatest product of probabilities on a path from a source, up the tree and down."""
        best, anchors = list(map(float, is_source)), list(enumerate(self.anchors))
        for number, (anchor, probability) in reversed(anchors):
            best[anchor] = max(best[anchor], best[number] * probability)
        for number, (anchor, probability) in anchors:
            best[number] = max(best[number], best[anchor] * probability)
        return best
