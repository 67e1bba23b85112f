"""Coreference clusters, which are the span groups "coref_clusters_1", "coref_clusters_2" and so on.

Importing this module registers the extensions that read them. These store nothing that is saved.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from operator import itemgetter

from spacy.tokens import Doc, Span, Token

from .errors import EslError
from .extensions import CLUSTER_PREFIX, LINKS_KEY, mark_origin, origin_finder, share_extension
from .resolving import DocLinks, DocText, Entity, LinkTree, Replacement, Resolution, resolve
from .spans import CONFIDENCE, StoredSpan, read_confidence, stored_spans, write_spans

_KEY = re.compile(CLUSTER_PREFIX + "([0-9]+)")
_LAYER = "clusters"
_LOOKUP = "_esl_cluster_lookup"
_WATCHED_GROUPS = 200

# A Span, or the start and end of its tokens and perhaps a label.
MentionLike = Span | tuple[int, int] | tuple[int, int, int | str]


class Cluster(list[Span]):
    """The mentions of one entity, in text order."""

    def __init__(
        self,
        key: str,
        stored: list[StoredSpan],
        main: StoredSpan | None,
        passage: DocText,
        links: DocLinks,
    ) -> None:
        mentions = sorted(stored, key=lambda span: (span.start_char, -span.end_char))
        # Retokenizing can merge two mentions into one.
        distinct = {(span.start, span.end): span for span in reversed(mentions)}
        super().__init__(span.on(passage.doc) for span in reversed(distinct.values()))
        self.key = key
        self._entity = Entity(passage, mentions, main)
        self._tree = LinkTree(self._entity, links)

    @cached_property
    def main(self) -> Span:
        """The mention that best says who or what is meant."""
        best = self._entity.name.mention
        return next(span for span in self if (span.start, span.end) == (best.start, best.end))

    @property
    def name(self) -> str:
        """The text of `main` without appositions, clauses or a possessive ending."""
        return self._entity.name.text

    def probability(self, mention: Span, named: Span) -> float | None:
        """That one of its mentions means what another names, by the whole way between them.

        It is None if no model gave the Doc's clusters probabilities.
        """
        try:
            own, other = (self._numbers[each.start, each.end] for each in (mention, named))
        except KeyError as error:
            raise EslError("Both spans must be mentions of the cluster.") from error
        if not self._tree.links.group:
            return None
        return self._tree.probabilities(self._entity.names[other])[own]

    @cached_property
    def _numbers(self) -> dict[tuple[int, int], int]:
        numbered = reversed(list(enumerate(self._entity.mentions)))
        return {(span.start, span.end): number for number, span in numbered}

    @cached_property
    def _confidence(self) -> dict[tuple[int, int], float | None]:
        group = self[0].doc.spans[self.key]
        if CONFIDENCE not in group.attrs:
            return {}
        places = [(span.start, span.end) for span in stored_spans(group)]
        return dict(zip(places, read_confidence(group), strict=True))


def set_clusters(
    doc: Doc,
    clusters: Iterable[Iterable[MentionLike]],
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
        attrs = None
        if main is not None:
            if main not in range(len(spans)):
                raise EslError(f"A cluster of {len(spans)} mentions has no main mention {main!r}.")
            attrs = {"main": places.index(_place(spans[main]))}
        if places:
            groups.append((places[0], [distinct[place] for place in places], attrs))
    groups.sort(key=itemgetter(0))

    for key in cluster_keys(doc):
        del doc.spans[key]
    doc.spans.data.pop(LINKS_KEY, None)
    vars(doc.spans).pop(_LOOKUP, None)
    for number, (_, spans, attrs) in enumerate(groups, 1):
        write_spans(doc, f"{CLUSTER_PREFIX}{number}", spans, attrs)
    mark_origin(doc, _LAYER, groups[0][1][0] if groups else None)


def _mention(doc: Doc, mention: MentionLike) -> Span:
    if isinstance(mention, Span):
        if mention.doc is not doc:
            raise EslError(f"The mention {mention.text!r} belongs to another Doc.")
        start, end = mention.start, mention.end
    else:
        start, end = mention[0], mention[1]
    if not 0 <= start < end <= len(doc):
        raise EslError(f"Tokens {start} to {end} are not a mention in a Doc of {len(doc)} tokens.")
    return mention if isinstance(mention, Span) else Span(doc, *mention)


def _place(span: Span) -> tuple[int, int]:
    return span.start, -span.end


def cluster_keys(doc: Doc) -> list[str]:
    """The keys of `doc.spans` that hold clusters, by number."""
    keys = [key for key in doc.spans.data if isinstance(key, str) and _KEY.fullmatch(key)]
    return sorted(keys, key=lambda key: int(key.removeprefix(CLUSTER_PREFIX)))


def stored_clusters(doc: Doc) -> list[list[StoredSpan]]:
    """The mentions of each cluster that has any, in the order in which they are stored."""
    return [mentions for _, mentions in _keyed_clusters(doc)]


def cluster_spans(doc: Doc) -> list[list[Span]]:
    """As `stored_clusters`, as Spans."""
    return [[span.on(doc) for span in mentions] for mentions in stored_clusters(doc)]


def _keyed_clusters(doc: Doc) -> Iterator[tuple[str, list[StoredSpan]]]:
    """Each cluster's key and mentions. In a joined Doc, a group has a cluster of each part."""
    origin_of = origin_finder(doc, _LAYER)
    by_origin: dict[int, dict[str, list[StoredSpan]]] = defaultdict(lambda: defaultdict(list))
    for key in cluster_keys(doc):
        for span in stored_spans(doc.spans[key]):
            by_origin[origin_of(span.start_char)][key].append(span)
    for origin in sorted(by_origin):
        yield from by_origin[origin].items()


def get_clusters(doc: Doc) -> list[Cluster]:
    """`doc._.coref_clusters`: the clusters that have mentions, read afresh."""
    vars(doc.spans).pop(_LOOKUP, None)
    passage, links, clusters = DocText(doc), DocLinks(doc), []
    for key, mentions in _keyed_clusters(doc):
        main = doc.spans[key].attrs.get("main")
        if main is not None and main not in range(len(mentions)):
            raise EslError(
                f"doc.spans[{key!r}].attrs['main'] must be the index of one of the group's "
                f"{len(mentions)} mentions, not {main!r}."
            )
        clusters.append(
            Cluster(key, mentions, None if main is None else mentions[main], passage, links)
        )
    return clusters


def get_resolved_text(doc: Doc) -> str:
    """`doc._.resolved_text`: the text with third-person pronouns replaced by what they mean."""
    return resolve_pronouns(doc).text


def get_replacements(doc: Doc) -> list[Replacement]:
    """`doc._.replacements`: the pronouns that `resolved_text` replaces, in text order."""
    return resolve_pronouns(doc).replacements


def resolve_pronouns(doc: Doc, threshold: float | None = None) -> Resolution:
    """The resolved `text` and its `replacements`, by default at the component's threshold."""
    return resolve(doc, [cluster._tree for cluster in get_clusters(doc)], threshold)


def get_cluster(place: Token | Span) -> Cluster | None:
    """`token._.coref_cluster` and `span._.coref_cluster`: that of the smallest mention around."""
    doc = place.doc
    start, end = (place.i, place.i + 1) if isinstance(place, Token) else (place.start, place.end)
    if start == end:
        return None
    # The index is kept on `doc.spans`, where it is never saved or copied and dies with the Doc.
    lookup = vars(doc.spans).get(_LOOKUP)
    if lookup is None or not lookup.is_current(doc, start):
        lookup = vars(doc.spans)[_LOOKUP] = _MentionIndex(doc)
    return next((cluster for last, cluster in lookup.around.get(start, ()) if end <= last), None)


def get_link_confidence(mention: Span) -> float | None:
    """`span._.link_confidence`: the probability that a mention corefers with its antecedent."""
    cluster = get_cluster(mention)
    return None if cluster is None else cluster._confidence.get((mention.start, mention.end))


class _MentionIndex:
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
        """A value that changes when the Doc's length or its last span groups do.

        spaCy reports no edits, and to look at all of a book's groups would be quadratic.
        """
        groups = list(islice(reversed(doc.spans.data.values()), _WATCHED_GROUPS))
        return len(doc), len(doc.spans), groups, list(map(len, groups))


share_extension("coref_clusters", get_clusters)
share_extension("resolved_text", get_resolved_text)
share_extension("replacements", get_replacements)
Span.set_extension("coref_cluster", getter=get_cluster, force=True)
Span.set_extension("link_confidence", getter=get_link_confidence, force=True)
Token.set_extension("coref_cluster", getter=get_cluster, force=True)
