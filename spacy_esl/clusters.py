"""Coreference clusters, which are the span groups "coref_clusters_1", "coref_clusters_2" and so on.

Importing this module registers the extensions that read them. These store nothing that is saved.
"""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import islice

from spacy.tokens import Doc, Span, SpanGroup, Token

from .errors import EslError
from .extensions import CLUSTER_PREFIX, share_extension
from .resolving import Entity, Passage, resolve
from .spans import read_confidence, read_spans, stored_spans, write_spans

_KEY = re.compile(CLUSTER_PREFIX + "([0-9]+)")
_LOOKUP = "_esl_cluster_lookup"
_WATCHED_GROUPS = 200


class Cluster(list[Span]):
    """The mentions of one entity, in text order."""

    def __init__(self, key: str, group: SpanGroup, passage: Passage) -> None:
        given = stored_spans(group)
        main = group.attrs.get("main")
        if main is not None and main not in range(len(given)):
            raise EslError(
                f"doc.spans[{key!r}].attrs['main'] must be the index of one of the group's "
                f"{len(given)} mentions, not {main!r}."
            )
        mentions = sorted(given, key=lambda span: (span.start_char, -span.end_char))
        # Retokenizing can merge two mentions into one.
        distinct = {(span.start, span.end): span for span in reversed(mentions)}
        super().__init__(span.on(group.doc) for span in reversed(distinct.values()))
        self.key = key
        self._entity = Entity(passage, mentions, None if main is None else given[main])

    @cached_property
    def main(self) -> Span:
        """The mention that best says who or what is meant."""
        best = self._entity.name.mention
        return next(span for span in self if (span.start, span.end) == (best.start, best.end))

    @property
    def name(self) -> str:
        """The text of `main` without appositions, clauses or a possessive ending."""
        return self._entity.name.text


def set_clusters(
    doc: Doc,
    clusters: Iterable[Iterable[Span | tuple[int, int]]],
    mains: Sequence[int | None] | None = None,
) -> None:
    """Replace the Doc's clusters. A mention is a Span, or the start and end of its tokens.

    Clusters are numbered by first mention, and mentions put in text order, the longer first.
    Repeats within a cluster, and empty clusters, are dropped. `mains` may give, for each cluster,
    the index of its representative among the mentions as they are passed.
    """
    given = [[_mention(doc, mention) for mention in cluster] for cluster in clusters]
    if mains is not None and len(mains) != len(given):
        raise EslError(f"There are {len(given)} clusters but {len(mains)} main mentions.")
    groups = []
    for spans, main in zip(given, mains or [None] * len(given), strict=True):
        distinct = {_place(span): span for span in reversed(spans)}
        places = sorted(distinct)
        attrs = {}
        if main is not None:
            if main not in range(len(spans)):
                raise EslError(f"A cluster of {len(spans)} mentions has no main mention {main!r}.")
            attrs["main"] = places.index(_place(spans[main]))
        if places:
            groups.append(([distinct[place] for place in places], attrs))
    groups.sort(key=lambda group: _place(group[0][0]))

    for key in cluster_keys(doc):
        del doc.spans[key]
    vars(doc.spans).pop(_LOOKUP, None)
    for number, (spans, attrs) in enumerate(groups, 1):
        write_spans(doc, f"{CLUSTER_PREFIX}{number}", spans, attrs)


def _mention(doc: Doc, mention: Span | tuple[int, int]) -> Span:
    if isinstance(mention, Span) and mention.doc is not doc:
        raise EslError(f"The mention {mention.text!r} belongs to another Doc.")
    start, end = (mention.start, mention.end) if isinstance(mention, Span) else mention
    if not 0 <= start < end <= len(doc):
        raise EslError(f"Tokens {start} to {end} are not a mention in a Doc of {len(doc)} tokens.")
    return mention if isinstance(mention, Span) else Span(doc, start, end)


def _place(span: Span) -> tuple[int, int]:
    return span.start, -span.end


def cluster_keys(doc: Doc) -> list[str]:
    """The keys of `doc.spans` that hold clusters, by number."""
    matches = filter(None, (_KEY.fullmatch(key) for key in doc.spans if isinstance(key, str)))
    return [match[0] for match in sorted(matches, key=lambda match: int(match[1]))]


def cluster_spans(doc: Doc) -> list[list[Span]]:
    """Each group's mentions as they are stored, over the present tokens."""
    return [read_spans(doc, key) for key in cluster_keys(doc)]


def get_clusters(doc: Doc) -> list[Cluster]:
    """`doc._.coref_clusters`: the clusters that have mentions, read afresh."""
    vars(doc.spans).pop(_LOOKUP, None)
    passage = Passage(doc)
    groups = ((key, doc.spans[key]) for key in cluster_keys(doc))
    return [Cluster(key, group, passage) for key, group in groups if len(group)]


def get_resolved_text(doc: Doc) -> str:
    """`doc._.resolved_text`: the text with third-person pronouns replaced by what they mean."""
    return resolve(doc, [cluster._entity for cluster in get_clusters(doc)])


def get_cluster(place: Token | Span) -> Cluster | None:
    """`token._.coref_cluster` and `span._.coref_cluster`: that of the smallest mention around."""
    doc = place.doc
    start, end = (place.i, place.i + 1) if isinstance(place, Token) else (place.start, place.end)
    if start == end:
        return None
    # The index is kept on `doc.spans`, where it is never saved or copied and dies with the Doc.
    lookup = vars(doc.spans).get(_LOOKUP)
    if lookup is None or not lookup.is_current(doc, start):
        lookup = vars(doc.spans)[_LOOKUP] = _Lookup(doc)
    return next((cluster for last, cluster in lookup.around.get(start, ()) if end <= last), None)


def get_link_confidence(mention: Span) -> float | None:
    """`span._.link_confidence`: that a mention corefers with the one that it was linked to."""
    cluster = get_cluster(mention)
    if cluster is None:
        return None
    group = mention.doc.spans[cluster.key]
    places = [(each.start, each.end) for each in stored_spans(group)]
    return dict(zip(places, read_confidence(group), strict=True)).get((mention.start, mention.end))


class _Lookup:
    """For each token, the end and the cluster of each mention around it, innermost first."""

    def __init__(self, doc: Doc) -> None:
        self.stamp = self._stamp(doc)
        self.offsets: list[int] = doc.to_array("IDX").tolist()
        self.around: dict[int, list[tuple[int, Cluster]]] = {}
        mentions = [(span, each) for each in get_clusters(doc) for span in each._entity.mentions]
        # Of the mentions that were merged into one token, the widest is what the token means.
        mentions.sort(key=lambda m: (m[0].end - m[0].start, m[0].start_char - m[0].end_char))
        for span, cluster in mentions:
            entry = span.end, cluster
            for i in range(span.start, span.end):
                self.around.setdefault(i, []).append(entry)

    def is_current(self, doc: Doc, token: int) -> bool:
        return self.stamp == self._stamp(doc) and self.offsets[token] == doc[token].idx

    @staticmethod
    def _stamp(doc: Doc) -> tuple[object, ...]:
        """spaCy reports no edits, and to look at all of a book's groups would be quadratic."""
        groups = list(islice(reversed(doc.spans.data.values()), _WATCHED_GROUPS))
        return len(doc), len(doc.spans), groups, list(map(len, groups))


share_extension("coref_clusters", get_clusters)
share_extension("resolved_text", get_resolved_text)
Span.set_extension("coref_cluster", getter=get_cluster, force=True)
Span.set_extension("link_confidence", getter=get_link_confidence, force=True)
Token.set_extension("coref_cluster", getter=get_cluster, force=True)
