"""Approximate non-projective decoding with second-order scores, one change of head at a time.

See McDonald and Pereira, "Online Learning of Approximate Dependency Parsing Algorithms". Rather
than search the sentence anew after each change, a pass ranks the words by what they stand to gain
and moves them in that order, if they still gain. No single change can replace the root's child.
"""

from libcpp.queue cimport priority_queue
from libcpp.utility cimport pair

from spacy_esl.decode.graph cimport Best, Graph
from spacy_esl.decode.parts cimport (
    Parts,
    PartScores,
    grandparent_part,
    inner_sibling,
    nearest_arc,
    sibling_part,
)


cdef enum:
    # A few passes suffice. The limit stops rounding errors from leading round in a circle.
    MAX_PASSES = 100


cdef struct Tree:
    const Graph* graph
    const Parts* parts
    const PartScores* scores
    int* chosen


cdef int climb(
    const Graph* graph, const Parts* parts, const PartScores* scores, float threshold, int* chosen
) except -1 nogil:
    cdef Tree tree = Tree(graph, parts, scores, chosen)
    cdef priority_queue[pair[double, int]] gains
    cdef Best change
    cdef int _, word, n_changes = 0
    for _ in range(MAX_PASSES):
        for word in range(1, graph.n_words + 1):
            change = _best_change(&tree, word, threshold)
            if change.choice >= 0:
                gains.push(pair[double, int](change.score, word))
        if gains.empty():
            break
        while not gains.empty():
            word = gains.top().second
            gains.pop()
            change = _best_change(&tree, word, threshold)
            if change.choice >= 0:
                chosen[word] = change.choice
                n_changes += 1
    return n_changes


cdef Best _best_change(const Tree* tree, int word, double threshold) noexcept nogil:
    """The greatest gain from another arc into `word`, and that arc, or -1."""
    cdef const Graph* graph = tree.graph
    cdef Best best = Best(threshold, -1)
    cdef int arc, head, current = tree.chosen[word]
    if graph.heads[current] == 0 or graph.first_arc[word + 1] - graph.first_arc[word] == 1:
        return best
    cdef double gain, current_worth = _worth(tree, current)
    for arc in range(graph.first_arc[word], graph.first_arc[word + 1]):
        head = graph.heads[arc]
        # A child cannot be the head, and there are no grandparent parts to score it with.
        if arc == current or head == 0 or _head(tree, head) == word:
            continue
        gain = _worth(tree, arc) - current_worth
        if gain > best.score and not _descends(tree, head, word):
            best = Best(gain, arc)
    return best


cdef inline double _worth(const Tree* tree, int arc) noexcept nogil:
    """What an arc adds to the tree's score, compared with leaving its word unattached."""
    cdef const Graph* graph = tree.graph
    cdef const Parts* parts = tree.parts
    cdef const PartScores* scores = tree.scores
    cdef int side, lower, inner = inner_sibling(parts, tree.chosen, arc)
    cdef int outer = _first_chosen(tree, parts.next_outwards[arc])
    cdef double worth = scores.arcs[arc]
    worth += scores.siblings[sibling_part(parts, arc, inner)]
    if outer >= 0:
        worth += scores.siblings[sibling_part(parts, outer, arc)]
        worth -= scores.siblings[sibling_part(parts, outer, inner)]
    worth += scores.grandparents[grandparent_part(graph, parts, arc, tree.chosen[graph.heads[arc]])]
    for side in range(2):
        lower = _first_chosen(tree, nearest_arc(parts, parts.words[arc], side))
        while lower >= 0:
            worth += scores.grandparents[grandparent_part(graph, parts, lower, arc)]
            lower = _first_chosen(tree, parts.next_outwards[lower])
    return worth


cdef inline int _first_chosen(const Tree* tree, int arc) noexcept nogil:
    """The first chosen arc from `arc` outwards, or -1."""
    while arc >= 0 and tree.chosen[tree.parts.words[arc]] != arc:
        arc = tree.parts.next_outwards[arc]
    return arc


cdef inline int _head(const Tree* tree, int word) noexcept nogil:
    return tree.graph.heads[tree.chosen[word]]


cdef inline bint _descends(const Tree* tree, int word, int ancestor) noexcept nogil:
    while word and word != ancestor:
        word = _head(tree, word)
    return word != 0
