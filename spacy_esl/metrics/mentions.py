"""Coreference scores for two corpora that need share only their text."""

from bisect import bisect_right
from collections.abc import Hashable, Iterator, Sequence

from ..corpus import Sentence, group_documents
from ..corpus.documents import find_clusters
from .alignment import Layout, align_words
from .coref import score_clusters

Cluster = list[tuple[int, int]]  # Each mention's first and last word, among all the words.


def score_mentions(gold: Sequence[Sentence], predicted: Sequence[Sentence]) -> dict[str, float]:
    """A predicted mention is a gold one if it starts and ends at the same words, or characters."""
    gold_layout, layout = Layout(gold), Layout(predicted)
    aligned = {p: g for g, p in align_words(gold_layout, layout)}
    starting = {word.start: g for g, word in reversed(list(enumerate(gold_layout.words)))}
    ending = {word.end: g for g, word in enumerate(gold_layout.words)}

    def in_gold_words(first: int, last: int) -> Hashable:
        start = aligned.get(first, starting.get(layout.words[first].start))
        end = aligned.get(last, ending.get(layout.words[last].end))
        return ("unaligned", first, last) if start is None or end is None else (start, end)

    documents = list(_documents(gold))
    starts = [gold_layout.words[offset].start for offset, _ in documents]
    found: list[list[list[Hashable]]] = [[] for _ in documents]
    for _, clusters in _documents(predicted):
        for cluster in clusters:
            document = bisect_right(starts, layout.words[cluster[0][0]].start) - 1
            found[document].append([in_gold_words(*mention) for mention in cluster])
    return score_clusters([clusters for _, clusters in documents], found)


def _documents(sentences: Sequence[Sentence]) -> Iterator[tuple[int, list[Cluster]]]:
    """Each document's first word and its clusters."""
    offset = 0
    for document in group_documents(sentences):
        clusters = find_clusters(document)
        yield offset, [[(offset + a, offset + b - 1) for a, b in cluster] for cluster in clusters]
        offset += sum(map(len, document))
