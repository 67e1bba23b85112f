"""Coreference scores for two corpora that need share only their text."""

from bisect import bisect_right
from collections.abc import Hashable, Iterator, Sequence
from typing import TYPE_CHECKING

from .alignment import PlacedCorpus, align_words
from .coref import score_clusters

if TYPE_CHECKING:  # Importing `corpus` would load spaCy.
    from ..corpus import Sentence

Cluster = list[tuple[int, int]]
# Its sentences, and its mentions' starts and ends among its words.
Document = tuple[Sequence["Sentence"], Sequence[Cluster]]


def score_mentions(gold: Sequence[Document], predicted: Sequence[Document]) -> dict[str, float]:
    """The CoNLL scores. Mentions match if they start and end at the same words, or characters."""
    placed_gold = PlacedCorpus([sentence for sentences, _ in gold for sentence in sentences])
    placed = PlacedCorpus([sentence for sentences, _ in predicted for sentence in sentences])
    aligned = {p: g for g, p in align_words(placed_gold, placed)}
    starting = {word.start: g for g, word in reversed(list(enumerate(placed_gold.words)))}
    ending = {word.end: g for g, word in enumerate(placed_gold.words)}

    def in_gold_words(first: int, last: int) -> Hashable:
        start = aligned.get(first, starting.get(placed.words[first].start))
        end = aligned.get(last, ending.get(placed.words[last].end))
        return ("unaligned", first, last) if start is None or end is None else (start, end)

    documents = list(_documents(gold))
    starts = [placed_gold.words[offset].start for offset, _ in documents]
    found: list[list[list[Hashable]]] = [[] for _ in documents]
    for _, clusters in _documents(predicted):
        for cluster in clusters:
            document = bisect_right(starts, placed.words[cluster[0][0]].start) - 1
            found[document].append([in_gold_words(*mention) for mention in cluster])
    return score_clusters([clusters for _, clusters in documents], found)


def _documents(documents: Sequence[Document]) -> Iterator[tuple[int, list[Cluster]]]:
    """Each document's first word, and its mentions' first and last, among all the words."""
    offset = 0
    for sentences, clusters in documents:
        yield offset, [[(offset + a, offset + b - 1) for a, b in cluster] for cluster in clusters]
        offset += sum(map(len, sentences))
