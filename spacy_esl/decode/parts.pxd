from libcpp.vector cimport vector

from spacy_esl.decode.graph cimport Graph


cdef struct Parts:
    # The second-order parts of a Graph, grouped by the arc h->d. One struct can serve many
    # sentences in turn, and then keeps its memory.
    vector[int] words  # By arc: its dependent.
    # The sibling parts of an arc are first_sibling[arc] <= part < first_sibling[arc + 1]. Each
    # holds the arc h->s to the adjacent inner sibling, from h outwards. Before those comes -1,
    # for d as the nearest child on its side, which is a root arc's only part.
    vector[int] first_sibling
    vector[int] sibling_arcs
    # Likewise, each grandparent part holds an arc g->h, by ascending g. That may be the root but
    # is never d. A root arc has none.
    vector[int] first_grandparent
    vector[int] grandparent_arcs
    # The arcs out of each word, as one list a side that runs outwards and ends in -1.
    vector[int] nearest_arcs  # See nearest_arc.
    vector[int] next_outwards  # By arc.


cdef struct PartScores:
    const float* arcs
    const float* siblings  # Parallel to Parts.sibling_arcs.
    const float* grandparents  # Parallel to Parts.grandparent_arcs.


cdef int list_parts(const Graph* graph, Parts* parts) except -1 nogil

# For any tree in `chosen`, set siblings[d] and grandparents[d] to the parts of each word d in
# 1..n_words. The root's child has a sibling part, but its grandparent part is -1.
cdef void find_tree_parts(
    const Graph* graph, const Parts* parts, const int* chosen, int* siblings, int* grandparents
) noexcept nogil


cdef inline int nearest_arc(const Parts* parts, int head, bint rightward) noexcept nogil:
    return parts.nearest_arcs[2 * head + rightward]


cdef inline int sibling_part(const Parts* parts, int arc, int inner_arc) noexcept nogil:
    if inner_arc < 0:
        return parts.first_sibling[arc]
    # An arc's place in its head's list is also its number of sibling parts.
    cdef int place = parts.first_sibling[inner_arc + 1] - parts.first_sibling[inner_arc]
    return parts.first_sibling[arc] + place


cdef inline int grandparent_part(
    const Graph* graph, const Parts* parts, int arc, int upper_arc
) noexcept nogil:
    cdef int part = parts.first_grandparent[arc] + upper_arc - graph.first_arc[graph.heads[arc]]
    # The arc d->h has no part, so those after it lie one place earlier.
    return part - (
        part == parts.first_grandparent[arc + 1] or parts.grandparent_arcs[part] != upper_arc
    )


cdef inline int inner_sibling(const Parts* parts, const int* chosen, int arc) noexcept nogil:
    """The last chosen arc before `arc` in its head's list, or -1."""
    cdef int part, sibling, inner = -1
    for part in range(parts.first_sibling[arc] + 1, parts.first_sibling[arc + 1]):
        sibling = parts.sibling_arcs[part]
        inner = sibling if chosen[parts.words[sibling]] == sibling else inner
    return inner
