"""The best projective tree under arc, adjacent-sibling and grandparent scores.

The spans are those of Koo and Collins ("Efficient Third-Order Dependency Parsers"), but only the
incomplete ones are stored, once for each arc into their head. As in `eisner`, a complete span is
a *spine* of incomplete ones. Under an arc h->d two spines meet: d's runs *inwards*, towards h, and
that of d's inner sibling runs *outwards*. One sweep from d to h scores both, for all siblings.

Memory is linear in the number of parts. With k heads a word, the time is k^2 times the summed
length of the arcs: linear if long arcs are few, but O(n^5) for a graph that was not pruned.
"""

from libc.math cimport INFINITY
from libc.stdlib cimport abs
from libcpp.vector cimport vector

from spacy_esl.decode.graph cimport Best, Graph, offer
from spacy_esl.decode.parts cimport Parts, PartScores, nearest_arc


cdef struct Span:  # An incomplete span.
    int arc
    int slot  # Which of the arcs into the head lies above it, counting from 0.


cdef struct Chart:
    const Graph* graph
    const Parts* parts
    const PartScores* scores
    vector[double] cells
    vector[double*] incomplete  # By arc and slot.
    # The latest sweep. By arc: the best of d's spines that end in this arc.
    double* inwards
    # By word: the best of d's spines that end there.
    double* complete
    # By arc: the best spine that goes on from this arc, together with the spine of d that it meets.
    double* outwards
    # By arc: the best spine that goes on from this arc to the first word, and to the last.
    double* to_first
    double* to_last


cdef int second_order(
    const Graph* graph, const Parts* parts, const PartScores* scores, int* chosen
) except -1 nogil:
    cdef Chart chart
    cdef vector[int] arcs
    cdef size_t i
    chart.graph, chart.parts, chart.scores = graph, parts, scores
    _allocate(&chart)
    _sort_by_length(graph, parts, &arcs)
    for i in range(arcs.size()):
        _sweep(&chart, arcs[i])
        _score_incomplete(&chart, arcs[i])
    _score_spines_to_edge(&chart, chart.to_first, 0)
    _score_spines_to_edge(&chart, chart.to_last, graph.n_words + 1)
    cdef int root_arc = _best_root_arc(&chart)
    if root_arc < 0:
        return 0
    _read_tree(&chart, root_arc, chosen)
    return 1


cdef int _allocate(Chart* chart) except -1 nogil:
    cdef const Graph* graph = chart.graph
    cdef size_t arc, n_spans = 0, n_arcs = chart.parts.words.size()
    for arc in range(n_arcs):
        n_spans += _n_slots(graph, graph.heads[arc])
    chart.cells.resize(4 * n_arcs + graph.n_words + 1 + n_spans, -INFINITY)
    chart.incomplete.resize(n_arcs)
    chart.inwards = chart.cells.data()
    chart.outwards = chart.inwards + n_arcs
    chart.to_first = chart.outwards + n_arcs
    chart.to_last = chart.to_first + n_arcs
    chart.complete = chart.to_last + n_arcs
    cdef double* row = chart.complete + graph.n_words + 1
    for arc in range(n_arcs):
        chart.incomplete[arc] = row
        row += _n_slots(graph, graph.heads[arc])
    return 0


cdef inline int _n_slots(const Graph* graph, int head) noexcept nogil:
    return graph.first_arc[head + 1] - graph.first_arc[head]


cdef int _sort_by_length(const Graph* graph, const Parts* parts, vector[int]* arcs) except -1 nogil:
    """A counting sort of all arcs but the root's, so that each follows those that fit under it."""
    cdef vector[int] starts
    cdef int arc, length, n_arcs = parts.words.size()
    starts.resize(graph.n_words + 1)
    for arc in range(n_arcs):
        if graph.heads[arc]:
            starts[abs(graph.heads[arc] - parts.words[arc]) + 1] += 1
    for length in range(graph.n_words):
        starts[length + 1] += starts[length]
    arcs.resize(starts.back())
    for arc in range(n_arcs):
        if graph.heads[arc]:
            length = abs(graph.heads[arc] - parts.words[arc])
            arcs.data()[starts[length]] = arc
            starts[length] += 1
    return 0


cdef void _sweep(Chart* chart, int top_arc) noexcept nogil:
    """Score the spines under an arc."""
    cdef const int* first_arc = chart.graph.first_arc
    cdef const int* heads = chart.graph.heads
    cdef int head = heads[top_arc], dependent = chart.parts.words[top_arc]
    cdef int step = 1 if head > dependent else -1
    cdef int arc, word = dependent + step
    cdef double complete
    for arc in range(first_arc[dependent], first_arc[dependent + 1]):
        chart.inwards[arc] = 0 if arc == top_arc else -INFINITY
    chart.complete[dependent] = 0
    while word != head:
        complete = -INFINITY
        for arc in range(first_arc[word], first_arc[word + 1]):
            chart.inwards[arc] = -INFINITY
            if _between(heads[arc], word, dependent):
                chart.inwards[arc] = _best_previous(chart, arc).score
                complete = max(complete, chart.inwards[arc])
            elif _between(heads[arc], word, head):
                chart.outwards[arc] = _best_next(
                    chart, chart.outwards, arc, dependent, chart.complete[word - step]
                ).score
        chart.complete[word] = complete
        word += step


cdef inline bint _between(int word, int one_end, int other_end) noexcept nogil:
    return min(one_end, other_end) <= word <= max(one_end, other_end)


cdef inline Best _best_previous(Chart* chart, int arc) noexcept nogil:
    """The inward spine that ends in `arc`, and the slot of the arc before it."""
    cdef int slot, head = chart.graph.heads[arc]
    cdef const double* spines = chart.inwards + chart.graph.first_arc[head]
    cdef Best best = Best(-INFINITY, -1)
    for slot in range(_n_slots(chart.graph, head)):
        offer(&best, spines[slot] + chart.incomplete[arc][slot], slot)
    return best


cdef inline Best _best_next(
    Chart* chart, const double* spines, int arc, int limit, double stop
) noexcept nogil:
    """The next arc of a spine that ends short of `limit`, or -1 to end here and score `stop`."""
    cdef const Parts* parts = chart.parts
    cdef int word = parts.words[arc], slot = arc - chart.graph.first_arc[word]
    cdef int next_arc = nearest_arc(parts, word, word < limit)
    cdef Best best = Best(stop, -1)
    while next_arc >= 0 and abs(parts.words[next_arc] - word) < abs(limit - word):
        offer(&best, chart.incomplete[next_arc][slot] + spines[next_arc], next_arc)
        next_arc = parts.next_outwards[next_arc]
    return best


cdef inline Best _best_sibling(Chart* chart, Span span) noexcept nogil:
    """What lies under the arc just swept, and the arc to its inner sibling, or -1."""
    cdef const Parts* parts = chart.parts
    cdef int part, sibling, first = parts.first_sibling[span.arc]
    cdef int head = chart.graph.heads[span.arc]
    cdef int beside_head = head + 1 if head < parts.words[span.arc] else head - 1
    cdef Best best = Best(chart.complete[beside_head] + chart.scores.siblings[first], -1)
    cdef double spines
    for part in range(first + 1, parts.first_sibling[span.arc + 1]):
        sibling = parts.sibling_arcs[part]
        spines = chart.outwards[sibling] + chart.scores.siblings[part]
        offer(&best, chart.incomplete[sibling][span.slot] + spines, sibling)
    return best


cdef inline void _score_incomplete(Chart* chart, int arc) noexcept nogil:
    cdef const Parts* parts = chart.parts
    cdef int part, slot, first_upper_arc = chart.graph.first_arc[chart.graph.heads[arc]]
    for part in range(parts.first_grandparent[arc], parts.first_grandparent[arc + 1]):
        slot = parts.grandparent_arcs[part] - first_upper_arc
        chart.incomplete[arc][slot] = (
            _best_sibling(chart, Span(arc, slot)).score
            + chart.scores.arcs[arc]
            + chart.scores.grandparents[part]
        )


cdef void _score_spines_to_edge(Chart* chart, double* spines, int limit) noexcept nogil:
    """Score the spines that end beside `limit`, which is just outside the sentence."""
    cdef const Graph* graph = chart.graph
    cdef int distance, word, arc
    for distance in range(1, graph.n_words + 1):
        word = limit - distance if limit else distance
        for arc in range(graph.first_arc[word], graph.first_arc[word + 1]):
            if graph.heads[arc] == 0 or not _between(graph.heads[arc], word, limit):
                spines[arc] = _best_next(
                    chart, spines, arc, limit, 0 if distance == 1 else -INFINITY
                ).score


cdef int _best_root_arc(Chart* chart) noexcept nogil:
    cdef Best best = Best(-INFINITY, -1)
    cdef int arc
    cdef double score
    for arc in range(<int>chart.parts.words.size()):
        if chart.graph.heads[arc] == 0:
            score = chart.to_first[arc] + chart.to_last[arc] + chart.scores.arcs[arc]
            offer(&best, score + chart.scores.siblings[chart.parts.first_sibling[arc]], arc)
    return best.choice


cdef int _read_tree(Chart* chart, int root_arc, int* chosen) except -1 nogil:
    """Take the best spans apart, repeating the sweep of each arc in the tree."""
    cdef vector[Span] unread
    cdef Span span
    cdef int word, meeting, sibling, n_words = chart.graph.n_words
    unread.reserve(n_words)
    chosen[chart.parts.words[root_arc]] = root_arc
    _read_outwards(chart, chart.to_first, root_arc, 0, &unread)
    _read_outwards(chart, chart.to_last, root_arc, n_words + 1, &unread)
    while not unread.empty():
        span = unread.back()
        unread.pop_back()
        word = chart.parts.words[span.arc]
        chosen[word] = span.arc
        _sweep(chart, span.arc)
        sibling = _best_sibling(chart, span).choice
        meeting = chart.graph.heads[span.arc]
        if sibling >= 0:
            unread.push_back(Span(sibling, span.slot))
            meeting = _read_outwards(chart, chart.outwards, sibling, word, &unread)
        _read_inwards(chart, span.arc, meeting + 1 if meeting < word else meeting - 1, &unread)
    return 0


cdef int _read_outwards(
    Chart* chart, const double* spines, int arc, int limit, vector[Span]* unread
) except -1 nogil:
    """Queue the spans of the spine that goes on from `arc`, and return its last word."""
    cdef int word
    cdef Best going_on
    while True:
        word = chart.parts.words[arc]
        going_on = _best_next(chart, spines, arc, limit, -INFINITY)
        if going_on.choice < 0 or going_on.score < spines[arc]:
            return word
        unread.push_back(Span(going_on.choice, arc - chart.graph.first_arc[word]))
        arc = going_on.choice


cdef int _read_inwards(Chart* chart, int top_arc, int end, vector[Span]* unread) except -1 nogil:
    """Queue the spans of the spine from `top_arc` to `end`."""
    cdef const Graph* graph = chart.graph
    cdef Best last = Best(-INFINITY, -1)
    cdef int arc, slot
    for arc in range(graph.first_arc[end], graph.first_arc[end + 1]):
        offer(&last, chart.inwards[arc], arc)
    arc = last.choice
    while arc != top_arc:
        slot = _best_previous(chart, arc).choice
        unread.push_back(Span(arc, slot))
        arc = graph.first_arc[graph.heads[arc]] + slot
    return 0
