"""Attardi's greedy reparsing, which allows crossing arcs.

Take the best root arc, then again and again the best arc from the tree to a word outside it.
Ties go to the earlier word, then the earlier head.
"""

from libc.math cimport INFINITY
from libcpp.queue cimport priority_queue
from libcpp.utility cimport pair
from libcpp.vector cimport vector

from spacy_esl.decode.graph cimport Graph

# An arc's score and its negated index, so that a heap yields the earliest of the best.
ctypedef pair[float, int] Ranked


cdef struct Link:
    int word
    int next_arc  # Another arc with the same head, or -1.


cdef struct Growth:
    const float* scores
    vector[int] first_out  # By head.
    vector[Link] links  # By arc.
    vector[int] reached_from  # By word: the root's child in the last attempt to get there, or 0.


cdef int attardi(const Graph* graph, const float* scores, int* chosen) except -1 nogil:
    cdef Growth growth
    cdef priority_queue[Ranked] root_arcs
    cdef int word, arc
    growth.scores = scores
    growth.first_out.resize(graph.n_words + 1, -1)
    growth.links.resize(graph.first_arc[graph.n_words + 1])
    growth.reached_from.resize(graph.n_words + 1)
    for word in range(1, graph.n_words + 1):
        for arc in range(graph.first_arc[word], graph.first_arc[word + 1]):
            if scores[arc] > -INFINITY:
                growth.links[arc] = Link(word, growth.first_out[graph.heads[arc]])
                growth.first_out[graph.heads[arc]] = arc
    _push_arcs(&growth, 0, -1, &root_arcs)
    # A root arc that strands words gives way to the next. The words it reached can do no better.
    while not root_arcs.empty():
        arc = -root_arcs.top().second
        root_arcs.pop()
        if not growth.reached_from[growth.links[arc].word]:
            if _grow(&growth, arc, chosen) == graph.n_words:
                return 1
    return 0


cdef int _grow(Growth* growth, int root_arc, int* chosen) except -1 nogil:
    """Grow a tree from one root arc, and return its number of words."""
    cdef priority_queue[Ranked] frontier
    cdef int arc, word, top = growth.links[root_arc].word, n_attached = 0
    frontier.push(Ranked(growth.scores[root_arc], -root_arc))
    while not frontier.empty():
        arc = -frontier.top().second
        frontier.pop()
        word = growth.links[arc].word
        if growth.reached_from[word] != top:
            growth.reached_from[word] = top
            chosen[word] = arc
            n_attached += 1
            _push_arcs(growth, word, top, &frontier)
    return n_attached


cdef int _push_arcs(
    Growth* growth, int head, int top, priority_queue[Ranked]* heap
) except -1 nogil:
    """Push the arcs from `head` to the words that are not yet in the tree under `top`."""
    cdef int arc = growth.first_out[head]
    while arc >= 0:
        if growth.reached_from[growth.links[arc].word] != top:
            heap.push(Ranked(growth.scores[arc], -arc))
        arc = growth.links[arc].next_arc
    return 0
