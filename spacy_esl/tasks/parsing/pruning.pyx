"""Keep each word's few likely heads, by a cheap model's scores."""

from libc.math cimport INFINITY
from libc.stdint cimport uint32_t
from libcpp.vector cimport vector

from spacy_esl.decode.eisner cimport eisner
from spacy_esl.decode.graph cimport Graph
from spacy_esl.learn.scorer cimport Scorer
from spacy_esl.tasks.parsing.arcs cimport ArcRows, Context

import numpy as np

from spacy_esl.errors import EslError
from spacy_esl.tasks.parsing.arcs import CLASS_LIMIT

cdef int GAP_BUCKETS = 8


cdef class Spans:
    """The arcs short enough to consider: `longest[dep class, head is to the left, head class]`.

    The root and both neighbours are always allowed, so every sentence has a tree.
    """

    cdef const int[:, :, ::1] longest
    cdef const int[:, ::1] furthest
    cdef const int[::1] bounds
    cdef Context context

    def __init__(self, longest, Context context not None, bounds):
        if longest.shape != (CLASS_LIMIT, 2, CLASS_LIMIT):
            raise EslError("Expected an arc length for each direction and pair of classes.")
        if bounds[0] != 0 or bounds.max() != context.n_words or np.any(np.diff(bounds) < 1):
            raise EslError("The sentences must cover the words.")
        self.longest = longest.clip(1, context.n_words + 1)
        self.furthest = np.max(self.longest, axis=2)
        self.context = context
        self.bounds = bounds

    cdef int add_heads(self, int sentence, int dep, vector[int]& heads) except -1 nogil:
        """Add a word's allowed heads, ascending and numbered within the sentence."""
        cdef int start = self.bounds[sentence], end = self.bounds[sentence + 1]
        cdef const int* classes = &self.context.classes[0]
        cdef int head, own = classes[dep]
        heads.push_back(0)
        for head in range(max(start, dep - self.furthest[own, 1]), dep):
            if dep - head <= self.longest[own, 1, classes[head]]:
                heads.push_back(head - start + 1)
        for head in range(dep + 1, min(end, dep + self.furthest[own, 0] + 1)):
            if head - dep <= self.longest[own, 0, classes[head]]:
                heads.push_back(head - start + 1)
        return 0

    def arcs(self):
        """Where each word's allowed arcs start, and their heads."""
        cdef vector[int] first_arc = vector[int](1, 0), heads
        cdef int sentence, dep
        with nogil:
            for sentence in range(self.bounds.shape[0] - 1):
                for dep in range(self.bounds[sentence], self.bounds[sentence + 1]):
                    self.add_heads(sentence, dep, heads)
                    first_arc.push_back(heads.size())
        return to_array(first_arc), to_array(heads)


cdef to_array(vector[int]& items):
    if items.empty():
        return np.zeros(0, dtype=np.int32)
    return np.array(<int[:items.size()]>items.data())


def prune(Scorer scorer not None, ArcRows rows not None, Spans spans not None, int beam, float reach):
    """Keep the best projective tree, and up to `beam` heads a word within `reach` of its best.

    Returns where each word's arcs start, their heads and standings, and the tree.
    """
    if scorer.features != rows.layout.features or spans.context.n_words != rows.layout.n_words:
        raise EslError("The rows are not those of this scorer and these sentences.")
    cdef vector[uint32_t] row = vector[uint32_t](scorer.width + 1)
    cdef vector[int] first_arc, heads, chosen
    cdef vector[float] scores
    cdef vector[int] kept_first = vector[int](1, 0), kept_heads, standings, tree
    cdef Graph graph
    cdef int sentence, start, n, word, arc, other, head, rank, gap
    cdef int root = rows.layout.root, nobody = rows.layout.nobody
    cdef float best
    with nogil:
        for sentence in range(spans.bounds.shape[0] - 1):
            start = spans.bounds[sentence]
            n = spans.bounds[sentence + 1] - start
            first_arc.assign(2, 0)
            heads.clear()
            scores.clear()
            for word in range(start, start + n):
                spans.add_heads(sentence, word, heads)
                for arc in range(first_arc.back(), <int>heads.size()):
                    head = start + heads[arc] - 1 if heads[arc] else root
                    rows.fill(row.data(), head, word, nobody, 0)
                    scores.push_back(scorer.score_one(row.data()))
                first_arc.push_back(heads.size())
            graph = Graph(n, first_arc.data(), heads.data())
            chosen.resize(n + 1)
            eisner(&graph, scores.data(), chosen.data())

            for word in range(1, n + 1):
                best = -INFINITY
                for arc in range(first_arc[word], first_arc[word + 1]):
                    best = max(best, scores[arc])
                for arc in range(first_arc[word], first_arc[word + 1]):
                    if scores[arc] < best - reach and arc != chosen[word]:
                        continue
                    rank = 0
                    for other in range(first_arc[word], first_arc[word + 1]):
                        rank += scores[other] > scores[arc] or (
                            scores[other] == scores[arc] and other < arc
                        )
                    if rank < beam or arc == chosen[word]:
                        gap = <int>min(GAP_BUCKETS * (best - scores[arc]) / reach, GAP_BUCKETS)
                        kept_heads.push_back(heads[arc])
                        standings.push_back(min(rank, 4) + 256 * gap)
                kept_first.push_back(kept_heads.size())
                tree.push_back(heads[chosen[word]])
    return to_array(kept_first), to_array(kept_heads), to_array(standings), to_array(tree)
