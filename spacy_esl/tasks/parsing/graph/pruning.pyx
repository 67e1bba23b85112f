"""Keep each word's few likely heads, by a cheap model's scores."""

cimport cython
from cpython.ref cimport PyObject
from libc.math cimport INFINITY
from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memcpy
from libcpp.vector cimport vector

from spacy_esl._util.buffers cimport flags_of, ints_of, values_of
from spacy_esl._util.polling cimport allow_interrupt
from spacy_esl.decode.eisner cimport eisner
from spacy_esl.decode.graph cimport Graph
from spacy_esl.decode.trees cimport heads_are_projective
from spacy_esl.learn.scorer cimport Scorer
from spacy_esl.tasks.parsing.arcs cimport ArcRows
from spacy_esl.tasks.parsing.features cimport N_CLASSES, ParserFeatures

import numpy as np

from spacy_esl.errors import EslError

cdef int GAP_BUCKETS = 8
cdef int RANK_BUCKETS = 4


cdef struct ScoredArcs:  # Of one sentence, laid out as a `Graph` is.
    vector[int] first_arc
    vector[int] heads
    vector[float] scores
    vector[int] sources  # If they were chosen among others: their places there.


cdef struct Kept:
    vector[int] first_arc
    vector[int] heads
    vector[int] standings


@cython.final
cdef class ArcLengths:
    """The arcs short enough to consider: `longest[dep class, head is to the left, head class]`.

    The root and both neighbours are always allowed, so every sentence has a tree. So are the
    guides' arcs.
    """

    cdef int longest[N_CLASSES][2][N_CLASSES]
    cdef int furthest[N_CLASSES][2]

    def __init__(self, longest):
        table = np.reshape(longest, (N_CLASSES, 2, N_CLASSES)).clip(1, 1 << 20).astype(np.int32)
        self.longest, self.furthest = table.tolist(), table.max(axis=2).tolist()

    def __reduce__(self):
        return ArcLengths, (self.longest,)

    cdef int add_heads(
        self, ParserFeatures words, int sentence, int dep, vector[int]& heads
    ) except -1 nogil:
        """Add a word's allowed heads, ascending and numbered within the sentence."""
        cdef int start = words.bounds[sentence], end = words.bounds[sentence + 1]
        cdef const int* classes = words.class_of
        cdef int head, guide, own = classes[dep]
        cdef int first = max(start, dep - self.furthest[own][1])
        cdef int last = min(end, dep + self.furthest[own][0] + 1)
        cdef size_t place = heads.size() + 1
        heads.resize(place + last - first)
        # Each head is written, and overwritten unless allowed: a branch would be mispredicted.
        for head in range(first, dep):
            heads[place] = head - start + 1
            place += dep - head <= self.longest[own][1][classes[head]]
        for head in range(dep + 1, last):
            heads[place] = head - start + 1
            place += head - dep <= self.longest[own][0][classes[head]]
        heads.resize(place)
        for guide in range(words.n_guides):
            head = words.guide(guide)[dep]
            if start <= head < end and head != dep:
                place = heads.size()
                while heads[place - 1] > head - start + 1:
                    place -= 1
                if heads[place - 1] != head - start + 1:
                    heads.insert(heads.begin() + place, head - start + 1)
        return 0

    def arcs(self, ParserFeatures words not None):
        """Where each word's allowed arcs start, and their heads."""
        cdef vector[int] first_arc = vector[int](1, 0), heads
        cdef int sentence, dep
        with nogil:
            for sentence in range(words.n_sentences):
                for dep in range(words.bounds[sentence], words.bounds[sentence + 1]):
                    self.add_heads(words, sentence, dep, heads)
                    first_arc.push_back(heads.size())
        return to_array(first_arc), to_array(heads)


cdef inline bint is_guided(ParserFeatures words, int start, int dep, int node) noexcept nogil:
    cdef int guide, head = start + node - 1 if node else words.n_words
    for guide in range(words.n_guides):
        if words.guide(guide)[dep] == head:
            return True
    return False


cdef to_array(vector[int]& items):
    result = np.empty(items.size(), np.int32)
    if not items.empty():
        memcpy(ints_of(result, items.size()), items.data(), items.size() * sizeof(int))
    return result


def find_settled(list trees not None, list margins not None, float least):
    """Which words have one head from all guides, with a mean margin of `least`: bool[n_words]."""
    if not 0 < len(margins) == len(trees):
        raise EslError("Expected the margins of each guide.")
    cdef int word, guide, n_words = len(trees[0]), n_guides = len(trees)
    cdef vector[const int*] heads
    cdef vector[const float*] leads
    for guide in range(n_guides):
        heads.push_back(ints_of(trees[guide], n_words))
        leads.push_back(<const float*>values_of(margins[guide], n_words))
    result = np.empty(n_words, bool)
    cdef uint8_t* settled = flags_of(result, n_words)
    cdef float total
    for word in range(n_words):
        total = 0
        for guide in range(n_guides):
            if heads[guide][word] != heads[0][word]:
                total = -INFINITY
                break
            total += leads[guide][word]
        settled[word] = total >= least * n_guides
    return result


def is_all_settled(settled, tree):
    """Whether every word of one sentence is, on a tree that a search could return."""
    cdef int word, n_words = len(tree)
    cdef const uint8_t* flags = flags_of(settled, n_words)
    cdef const int* heads = ints_of(tree, n_words)
    for word in range(n_words):
        if not (flags[word] and 0 <= heads[word] <= n_words):
            return False
    return bool(heads_are_projective(heads, n_words))


def prune(
    list scorers, folds, ParserFeatures words not None, ArcLengths lengths not None, int n_heads,
    float reach, settled=None
):
    """Keep the best projective tree, the guides' arcs, and the best heads within `reach`.

    `folds` names each sentence's scorer, unless it is None. A `settled` word keeps only the first
    guide's head. Returns where each word's arcs start, their heads and standings, and the tree.
    """
    if not 0 < reach < INFINITY:
        raise EslError(f"The reach must be a number above 0, not {reach}.")
    cdef vector[PyObject*] by_sentence
    for number in [0] * words.n_sentences if folds is None else folds.tolist():
        by_sentence.push_back(<PyObject*><Scorer?>scorers[number])
    features = scorers[0].features
    if <int>by_sentence.size() != words.n_sentences or any(
        [scorer.features != features for scorer in scorers[1:]]
    ):
        raise EslError("Expected scorers with the same features, and one for each sentence.")
    cdef const uint8_t* is_settled = NULL
    if settled is not None and words.n_guides:
        is_settled = flags_of(settled, words.n_words)
    cdef ArcRows rows = ArcRows(words, features)
    cdef vector[uint32_t] row = vector[uint32_t](rows.layout.width + 1)
    cdef vector[int] chosen, tree
    cdef ScoredArcs arcs, likely
    cdef Kept kept
    cdef Graph graph
    cdef int sentence, start, n, word
    kept.first_arc.push_back(0)
    with nogil:
        for sentence in range(words.n_sentences):
            allow_interrupt(0)
            start = words.bounds[sentence]
            n = words.bounds[sentence + 1] - start
            chosen.resize(n + 1)
            score_arcs(
                <Scorer>by_sentence[sentence], rows, lengths, sentence, is_settled, row.data(),
                &arcs
            )
            if not best_tree(&arcs, reach, &likely, chosen.data()):
                # Guides whose arcs cross can settle on heads that no projective tree has.
                score_arcs(
                    <Scorer>by_sentence[sentence], rows, lengths, sentence, NULL, row.data(), &arcs
                )
                if not best_tree(&arcs, reach, &likely, chosen.data()):
                    with gil:
                        raise EslError("The allowed arcs hold no tree.")
            graph = graph_of(&arcs)
            for word in range(1, n + 1):
                tree.push_back(arcs.heads[chosen[word]])
                keep_heads(
                    &graph, arcs.scores.data(), word, chosen[word], words, start, n_heads, reach,
                    &kept
                )
    return to_array(kept.first_arc), to_array(kept.heads), to_array(kept.standings), to_array(tree)


cdef int clear(ScoredArcs* arcs) except -1 nogil:
    arcs.first_arc.assign(2, 0)
    arcs.heads.clear()
    arcs.scores.clear()
    arcs.sources.clear()
    return 0


cdef inline Graph graph_of(ScoredArcs* arcs) noexcept nogil:
    return Graph(arcs.first_arc.size() - 2, arcs.first_arc.data(), arcs.heads.data())


cdef int score_arcs(
    Scorer scorer, ArcRows rows, ArcLengths lengths, int sentence, const uint8_t* is_settled,
    uint32_t* row, ScoredArcs* arcs
) except -1 nogil:
    """List and score the arcs that a sentence's words may have. `is_settled` may be NULL."""
    cdef int word, arc, head, root = rows.layout.root, start = rows.words.bounds[sentence]
    clear(arcs)
    for word in range(start, rows.words.bounds[sentence + 1]):
        if is_settled and is_settled[word]:
            head = rows.words.guide(0)[word]
            arcs.heads.push_back(0 if head == root else head - start + 1)
            arcs.scores.push_back(0)
        else:
            lengths.add_heads(rows.words, sentence, word, arcs.heads)
            rows.fill_dep(row, word)
            for arc in range(arcs.first_arc.back(), <int>arcs.heads.size()):
                head = start + arcs.heads[arc] - 1 if arcs.heads[arc] else root
                rows.fill_arc(row, head, word, 0)
                arcs.scores.push_back(scorer.score_one(row))
        arcs.first_arc.push_back(arcs.heads.size())
    return 0


cdef inline float best_score(const Graph* graph, const float* scores, int word) noexcept nogil:
    cdef float best = -INFINITY
    cdef int arc
    for arc in range(graph.first_arc[word], graph.first_arc[word + 1]):
        best = max(best, scores[arc])
    return best


cdef int best_tree(
    ScoredArcs* arcs, float reach, ScoredArcs* likely, int* chosen
) except -1 nogil:
    """Whether there is a projective tree. It is far quicker to try without hopeless arcs first."""
    cdef Graph graph = graph_of(arcs)
    cdef int word, arc
    cdef float floor
    clear(likely)
    for word in range(1, graph.n_words + 1):
        floor = best_score(&graph, arcs.scores.data(), word) - reach
        for arc in range(graph.first_arc[word], graph.first_arc[word + 1]):
            if arcs.scores[arc] >= floor:
                likely.heads.push_back(graph.heads[arc])
                likely.scores.push_back(arcs.scores[arc])
                likely.sources.push_back(arc)
        likely.first_arc.push_back(likely.heads.size())
    cdef Graph smaller = graph_of(likely)
    if not eisner(&smaller, likely.scores.data(), chosen):
        return eisner(&graph, arcs.scores.data(), chosen)
    for word in range(1, graph.n_words + 1):
        chosen[word] = likely.sources[chosen[word]]
    return 1


cdef int keep_heads(
    const Graph* graph, const float* scores, int word, int chosen, ParserFeatures words, int start,
    int n_heads, float reach, Kept* kept
) except -1 nogil:
    cdef int first = graph.first_arc[word], last = graph.first_arc[word + 1]
    cdef float best = best_score(graph, scores, word)
    cdef int arc, other, rank, gap
    cdef bint needed
    for arc in range(first, last):
        needed = arc == chosen or is_guided(words, start, start + word - 1, graph.heads[arc])
        if scores[arc] < best - reach and not needed:
            continue
        rank = 0
        for other in range(first, last):  # With no branch, it vectorizes.
            rank += (scores[other] > scores[arc]) | (scores[other] == scores[arc]) & (other < arc)
        if rank < n_heads or needed:
            gap = <int>min(GAP_BUCKETS * (best - scores[arc]) / reach, GAP_BUCKETS)
            kept.heads.push_back(graph.heads[arc])
            kept.standings.push_back(min(rank, RANK_BUCKETS) + 256 * gap)
    kept.first_arc.push_back(kept.heads.size())
    return 0
