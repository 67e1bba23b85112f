"""Short stretches of coreference documents, since many users pass a few sentences at a time.

A model of long documents alone leans on repetition, and so misses a noun that is named just once.
"""

from collections.abc import Iterator
from random import Random

from spacy.tokens import Doc, Span

from spacy_esl.clusters import cluster_spans, set_clusters

LENGTHS = (2, 2, 3, 4)  # In sentences.
DANGLING = 0.3  # Of the excerpts in which a pronoun has no antecedent, the share that is kept.


def excerpts(doc: Doc, random: Random) -> Iterator[Doc]:
    """Those that have a pronoun of the third person, and mostly the antecedent of each."""
    sentences, clusters, first = list(doc.sents), cluster_spans(doc), 0
    while first < len(sentences):
        own = sentences[first : first + random.choice(LENGTHS)]
        start, end = own[0].start, own[-1].end
        inside = [[m for m in each if start <= m.start and m.end <= end] for each in clusters]
        wanted = [each for each in inside if any(map(_is_pronoun, each))]
        is_dangling = any(_is_pronoun(each[0]) for each in wanted)
        if not wanted or (is_dangling and random.random() > DANGLING):
            first += 1
            continue
        excerpt = doc[start:end].as_doc()
        excerpt.spans.clear()
        moved = ([(m.start - start, m.end - start) for m in each] for each in inside)
        set_clusters(excerpt, [each for each in moved if len(each) > 1])
        yield excerpt
        first += len(own)


def _is_pronoun(mention: Span) -> bool:
    return len(mention) == 1 and mention[0].pos_ == "PRON" and "Person=3" in mention[0].morph
