"""The sibling and grandparent parts of a graph, and those of a tree within it."""

from libc.limits cimport INT_MAX

from spacy_esl.decode.graph cimport Graph


cdef int list_parts(const Graph* graph, Parts* parts) except -1 nogil:
    cdef int word, arc, head, other, n_arcs = graph.first_arc[graph.n_words + 1]
    _link_arcs(graph, parts)
    parts.first_sibling.resize(n_arcs + 1)
    parts.first_grandparent.resize(n_arcs + 1)
    parts.sibling_arcs.clear()
    parts.grandparent_arcs.clear()
    for arc in range(n_arcs):
        head, word = graph.heads[arc], parts.words[arc]
        parts.sibling_arcs.push_back(-1)
        if head:
            other = nearest_arc(parts, head, head < word)
            while other != arc:
                parts.sibling_arcs.push_back(other)
                other = parts.next_outwards[other]
            for other in range(graph.first_arc[head], graph.first_arc[head + 1]):
                if graph.heads[other] != word:
                    parts.grandparent_arcs.push_back(other)
        if parts.sibling_arcs.size() + parts.grandparent_arcs.size() > <size_t>INT_MAX:
            with gil:
                raise MemoryError("The graph has too many second-order parts. Prune its arcs.")
        parts.first_sibling[arc + 1] = parts.sibling_arcs.size()
        parts.first_grandparent[arc + 1] = parts.grandparent_arcs.size()
    return 0


cdef int _link_arcs(const Graph* graph, Parts* parts) except -1 nogil:
    """Build each list from its far end."""
    cdef int word, arc, head, n_arcs = graph.first_arc[graph.n_words + 1]
    parts.words.resize(n_arcs)
    parts.next_outwards.assign(n_arcs, -1)
    parts.nearest_arcs.assign(2 * graph.n_words + 2, -1)
    for word in range(1, graph.n_words + 1):
        for arc in range(graph.first_arc[word], graph.first_arc[word + 1]):
            parts.words[arc] = word
            head = graph.heads[arc]
            if head > word:
                parts.next_outwards[arc] = parts.nearest_arcs[2 * head]
                parts.nearest_arcs[2 * head] = arc
    for arc in range(n_arcs - 1, -1, -1):
        head = graph.heads[arc]
        if 0 < head < parts.words[arc]:
            parts.next_outwards[arc] = parts.nearest_arcs[2 * head + 1]
            parts.nearest_arcs[2 * head + 1] = arc
    return 0


cdef void find_tree_parts(
    const Graph* graph, const Parts* parts, const int* chosen, int* siblings, int* grandparents
) noexcept nogil:
    cdef int word, arc, head
    for word in range(1, graph.n_words + 1):
        arc = chosen[word]
        head = graph.heads[arc]
        siblings[word] = sibling_part(parts, arc, inner_sibling(parts, chosen, arc))
        grandparents[word] = grandparent_part(graph, parts, arc, chosen[head]) if head else -1
