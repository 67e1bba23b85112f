"""Keep each word's few likely heads, by a cheap model's scores."""

from cpython.ref cimport PyObject
from libc.math cimport INFINITY
from libc.stdint cimport uint32_t
from libcpp.vector cimport vector

from spacy_esl.decode.eisner cimport eisner
from spacy_esl.decode.graph cimport Graph
from spacy_esl.learn.scorer cimport Scorer
from spacy_esl._util.polling cimport allow_interrupt
from spacy_esl.tasks.parsing.arcs cimport ArcRows, Context

import numpy as np

from spacy_esl.errors import EslError
from spacy_esl.tasks.parsing.arcs import CLASS_LIMIT

cdef int GAP_BUCKETS = 8
cdef int RANK_BUCKETS = 4


cdef struct Kept:
    vector[int] first_arc
    vector[int] heads
    vector[int] standings


cdef class Spans:
    """The arcs short enough to consider: `longest[dep class, head is to the left, head class]`.

    The root and both neighbours are always allowed, so every sentence has a tree. So are the
    arcs of the context's guides.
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
        cdef int head, guide, own = classes[dep]
        cdef size_t place
        heads.push_back(0)
        for head in range(max(start, dep - self.furthest[own, 1]), dep):
            if dep - head <= self.longest[own, 1, classes[head]]:
                heads.push_back(head - start + 1)
        for head in range(dep + 1, min(end, dep + self.furthest[own, 0] + 1)):
            if head - dep <= self.longest[own, 0, classes[head]]:
                heads.push_back(head - start + 1)
        for guide in range(self.context.guides.shape[0]):
            head = self.context.guides[guide, dep]
            if start <= head < end and head != dep:
                place = heads.size()
                while heads[place - 1] > head - start + 1:
                    place -= 1
                if heads[place - 1] != head - start + 1:
                    heads.insert(heads.begin() + place, head - start + 1)
        return 0

    cdef bint is_guided(self, int start, int dep, int node) noexcept nogil:
        cdef int guide, head = start + node - 1 if node else self.context.n_words
        for guide in range(self.context.guides.shape[0]):
            if self.context.guides[guide, dep] == head:
                return True
        return False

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


def prune(
    scorers, scorer_ids, ArcRows rows not None, Spans spans not None, int n_heads, float reach
):
    """Keep the best projective tree, the guides' arcs, and the best heads within `reach`.

    Each sentence names its scorer. Returns where each word's arcs start, their heads and
    standings, and the tree.
    """
    if not 0 < reach < INFINITY:
        raise EslError(f"The reach must be a number above 0, not {reach}.")
    cdef vector[PyObject*] by_sentence
    for number in scorer_ids.tolist():
        by_sentence.push_back(<PyObject*><Scorer?>scorers[number])
    if (
        any([scorer.features != rows.layout.features for scorer in scorers])
        or spans.context.n_words != rows.layout.n_words
        or len(scorer_ids) != spans.bounds.shape[0] - 1
    ):
        raise EslError("The rows are not those of these scorers and sentences.")
    cdef vector[uint32_t] row = vector[uint32_t](rows.layout.width + 1)
    cdef vector[int] first_arc, heads, chosen, tree
    cdef vector[float] scores
    cdef Kept kept
    cdef Graph graph
    cdef int sentence, start, n, word, arc, head
    cdef int root = rows.layout.root, nobody = rows.layout.nobody
    kept.first_arc.push_back(0)
    with nogil:
        for sentence in range(spans.bounds.shape[0] - 1):
            allow_interrupt(0)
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
                    scores.push_back((<Scorer>by_sentence[sentence]).score_one(row.data()))
                first_arc.push_back(heads.size())
            graph = Graph(n, first_arc.data(), heads.data())
            chosen.resize(n + 1)
            best_tree(&graph, scores.data(), reach, chosen.data())
            for word in range(1, n + 1):
                tree.push_back(heads[chosen[word]])
                keep_heads(
                    &graph, scores.data(), word, chosen[word], spans, start, n_heads, reach, &kept
                )
    return to_array(kept.first_arc), to_array(kept.heads), to_array(kept.standings), to_array(tree)


cdef inline float best_score(const Graph* graph, const float* scores, int word) noexcept nogil:
    cdef float best = -INFINITY
    cdef int arc
    for arc in range(graph.first_arc[word], graph.first_arc[word + 1]):
        best = max(best, scores[arc])
    return best


cdef int best_tree(
    const Graph* graph, const float* scores, float reach, int* chosen
) except -1 nogil:
    """Decode over the arcs that are not hopeless, which is far quicker, or else over all."""
    cdef vector[int] first_arc = vector[int](2, 0), heads, sources
    cdef vector[float] likely
    cdef int word, arc
    cdef float floor
    for word in range(1, graph.n_words + 1):
        floor = best_score(graph, scores, word) - reach
        for arc in range(graph.first_arc[word], graph.first_arc[word + 1]):
            if scores[arc] >= floor:
                heads.push_back(graph.heads[arc])
                likely.push_back(scores[arc])
                sources.push_back(arc)
        first_arc.push_back(heads.size())
    cdef Graph smaller = Graph(graph.n_words, first_arc.data(), heads.data())
    if not eisner(&smaller, likely.data(), chosen):
        return eisner(graph, scores, chosen)
    for word in range(1, graph.n_words + 1):
        chosen[word] = sources[chosen[word]]
    return 1


cdef int keep_heads(
    const Graph* graph, const float* scores, int word, int chosen, Spans spans, int start,
    int n_heads, float reach, Kept* kept
) except -1 nogil:
    cdef int first = graph.first_arc[word], last = graph.first_arc[word + 1]
    cdef float best = best_score(graph, scores, word)
    cdef int arc, other, rank, gap
    cdef bint needed
    for arc in range(first, last):
        needed = arc == chosen or spans.is_guided(start, start + word - 1, graph.heads[arc])
        if scores[arc] < best - reach and not needed:
            continue
        rank = 0
        for other in range(first, last):
            rank += (scores[other] > scores[arc]) | (scores[other] == scores[arc]) & (other < arc)
        if rank < n_heads or needed:
            gap = <int>min(GAP_BUCKETS * (best - scores[arc]) / reach, GAP_BUCKETS)
            kept.heads.push_back(graph.heads[arc])
            kept.standings.push_back(min(rank, RANK_BUCKETS) + 256 * gap)
    kept.first_arc.push_back(kept.heads.size())
    return 0
