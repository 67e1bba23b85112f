# In a head array, heads[d - 1] is the head of word d: a word in 1..n_words, or 0 for the root.

# A word that lies on a cycle, or 0 if there is none.
cdef int word_on_cycle(const int* heads, int n_words) except -1 nogil

# Whether every word descends from the root with no arcs crossing, the root's included.
cdef int heads_are_projective(const int* heads, int n_words) except -1 nogil

# Make acyclic heads projective, in place, and return the number of lifts.
cdef int lift_crossing_arcs(int* heads, int n_words) except -1 nogil
