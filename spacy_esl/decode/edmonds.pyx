"""The best tree, crossing arcs allowed, in O(n^2) time at worst.

This is Tarjan's form of Chu-Liu-Edmonds ("Finding Optimum Branchings"): follow best arcs
backwards, and contract each cycle into a new node as it closes. A node takes an arc from the root
only when it has no other. That acts as an infinite penalty on root arcs, which leaves the root
one child whenever that is possible, and costs the scores no precision.
"""

from libc.math cimport INFINITY
from libcpp.vector cimport vector

from spacy_esl.decode.graph cimport Graph
from spacy_esl.decode.trees cimport word_on_cycle


cdef enum State:
    UNSEEN
    ON_PATH
    ROOTED
    EXPANDED


cdef struct Candidate:
    double score  # Relative to the arcs that taking this one would displace.
    int arc
    int source  # A node that holds the arc's head.
    int word


cdef struct Node:  # The root, a word or a contracted cycle.
    State state
    int cycle  # The node that this one was contracted into, or 0.
    int shortcut  # Like `cycle`, but with paths compressed.
    int previous  # The node before this one on the path, or 0.
    int first_candidate
    int slot  # Where a merge last put a candidate from this node.
    Candidate best


cdef struct Search:
    vector[Node] nodes
    # The arcs into each node on the path, in path order, so that a cycle's are the last ones.
    vector[Candidate] candidates
    int n_nodes
    int n_candidates


cdef int chu_liu_edmonds(const Graph* graph, const float* scores, int* chosen) except -1 nogil:
    if _best_arcs_form_tree(graph, scores, chosen):
        return 1
    cdef Search search
    cdef Node* nodes
    cdef int start, node, source, n_roots = 0
    search.nodes.resize(2 * graph.n_words + 1)
    search.candidates.resize(graph.first_arc[graph.n_words + 1])
    search.n_nodes = graph.n_words + 1
    nodes = search.nodes.data()
    nodes[0].state = ROOTED
    for start in range(1, graph.n_words + 1):
        search.n_candidates = 0
        node, source = 0, _outermost(nodes, start)
        while nodes[source].state != ROOTED:
            if nodes[source].state == UNSEEN:
                node = _extend_path(&search, graph, scores, node, source)
            else:
                node = _contract(&search, node, source)
            if not _choose_best(&search, node):
                return 0
            source = _outermost(nodes, nodes[node].best.source)
            n_roots += source == 0
        while node:
            nodes[node].state = ROOTED
            node = nodes[node].previous
    if n_roots != 1:
        return 0
    _expand(&search, chosen)
    return 1


cdef int _best_arcs_form_tree(const Graph* graph, const float* scores, int* chosen) except -1 nogil:
    cdef vector[int] heads
    cdef int word, arc, best_arc, n_roots = 0
    cdef float best
    heads.resize(graph.n_words)
    for word in range(1, graph.n_words + 1):
        best, best_arc = -INFINITY, -1
        for arc in range(graph.first_arc[word], graph.first_arc[word + 1]):
            if scores[arc] > best:
                best, best_arc = scores[arc], arc
        if best_arc < 0:
            return False
        chosen[word] = best_arc
        heads[word - 1] = graph.heads[best_arc]
        n_roots += heads[word - 1] == 0
    return n_roots == 1 and not word_on_cycle(heads.data(), graph.n_words)


cdef inline int _outermost(Node* nodes, int node) noexcept nogil:
    cdef int above
    while nodes[node].shortcut:
        above = nodes[node].shortcut
        if nodes[above].shortcut:
            nodes[node].shortcut = nodes[above].shortcut
        node = nodes[node].shortcut
    return node


cdef inline int _extend_path(
    Search* search, const Graph* graph, const float* scores, int last, int word
) noexcept nogil:
    cdef int arc
    search.nodes[word].state = ON_PATH
    search.nodes[word].previous = last
    search.nodes[word].first_candidate = search.n_candidates
    for arc in range(graph.first_arc[word], graph.first_arc[word + 1]):
        if scores[arc] > -INFINITY:
            search.candidates[search.n_candidates] = Candidate(
                scores[arc], arc, graph.heads[arc], word
            )
            search.n_candidates += 1
    return word


cdef inline bint _choose_best(Search* search, int node) noexcept nogil:
    """Pick the arc into the path's last node, and make the others' scores relative to it."""
    cdef Candidate* candidates = search.candidates.data()
    cdef int i, first = search.nodes[node].first_candidate, best = first
    if first == search.n_candidates:
        return False
    for i in range(first + 1, search.n_candidates):
        if candidates[i].source and (
            candidates[i].score > candidates[best].score or not candidates[best].source
        ):
            best = i
    search.nodes[node].best = candidates[best]
    for i in range(first, search.n_candidates):
        candidates[i].score -= search.nodes[node].best.score
    return True


cdef int _contract(Search* search, int last, int first) noexcept nogil:
    """Replace the path from `first` to `last` by one node, with one arc from each source."""
    cdef Node* nodes = search.nodes.data()
    cdef Candidate* candidates = search.candidates.data()
    cdef Candidate candidate
    cdef int i, slot, cycle = search.n_nodes
    cdef int start = nodes[first].first_candidate, end = start
    search.n_nodes += 1
    nodes[cycle].state = ON_PATH
    nodes[cycle].previous = nodes[first].previous
    nodes[cycle].first_candidate = start
    while last != nodes[cycle].previous:
        nodes[last].cycle = nodes[last].shortcut = cycle
        last = nodes[last].previous
    for i in range(start, search.n_candidates):
        candidate = candidates[i]
        candidate.source = _outermost(nodes, candidate.source)
        if candidate.source == cycle:
            continue
        slot = nodes[candidate.source].slot
        if not (start <= slot < end and candidates[slot].source == candidate.source):
            nodes[candidate.source].slot = end
            candidates[end] = candidate
            end += 1
        elif candidate.score > candidates[slot].score:
            candidates[slot] = candidate
    search.n_candidates = end
    return cycle


cdef void _expand(Search* search, int* chosen) noexcept nogil:
    """From the outside in, each node's arc displaces those of the inner nodes that it enters."""
    cdef Node* nodes = search.nodes.data()
    cdef int node, inner
    for node in range(search.n_nodes - 1, 0, -1):
        if nodes[node].state == EXPANDED:
            continue
        inner = nodes[node].best.word
        chosen[inner] = nodes[node].best.arc
        while inner != node:
            nodes[inner].state = EXPANDED
            inner = nodes[inner].cycle
