cdef struct Graph:
    # Candidate arcs over nodes 0..n_words, where node 0 is the root.
    int n_words
    # The arcs into word d are first_arc[d] <= arc < first_arc[d + 1]. It has n_words + 2
    # entries, of which the first two are 0.
    const int* first_arc
    # Each arc's head: ascending within a word, and never the word itself.
    const int* heads


# A decoder sets chosen[d] to the arc into word d, for d in 1..n_words, so that the arcs form a
# tree in which the root has one child. It returns 1, or 0 if it finds that the graph holds no
# such tree. An arc that scores minus infinity is absent. Decoders keep no state between calls.
ctypedef int (*Decoder)(const Graph* graph, const float* scores, int* chosen) except -1 nogil


cdef inline int find_arc(const Graph* graph, int head, int word) noexcept nogil:
    """The arc from `head` to `word`, or -1."""
    cdef int arc
    for arc in range(graph.first_arc[word], graph.first_arc[word + 1]):
        if graph.heads[arc] == head:
            return arc
    return -1


cdef struct Best:
    # A running maximum. Of equal offers, the first stands.
    double score
    int choice


cdef inline void offer(Best* best, double score, int choice) noexcept nogil:
    best.choice = choice if score > best.score else best.choice
    best.score = score if score > best.score else best.score
