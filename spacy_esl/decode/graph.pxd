cdef struct Graph:
    # Candidate arcs over nodes 0..n_words, where node 0 is the root.
    int n_words
    # The arcs into word d are first_arc[d] <= arc < first_arc[d + 1]. It has n_words + 2
    # entries, of which the first two are 0.
    const int* first_arc
    # Each arc's head: ascending within a word, and never the word itself.
    const int* heads
