from libc.stdint cimport uint32_t
from libcpp.vector cimport vector


cdef class Plan:
    cdef readonly tuple features
    cdef readonly tuple extras  # The features that the task works out itself. They come last.
    cdef readonly tuple attributes  # The columns of a layout's matrix.
    cdef int padding  # The furthest offset.
    cdef vector[int] role_bounds  # The places in a row of each role's features.
    cdef vector[int] deltas  # For each place: how far its value lies from its word's first.


cdef class Layout:
    cdef readonly Plan plan
    cdef readonly tuple features
    cdef readonly tuple extras
    cdef readonly int width
    cdef readonly int first_extra
    cdef readonly int n_words
    cdef readonly int root  # Stands for the root wherever a word is wanted.
    cdef readonly int nobody  # Likewise, for a role that no word fills.
    cdef int n_roles
    cdef const int* role_bounds
    cdef const int* deltas
    # By word and attribute. Rows of padding part the sentences, so no offset needs a check.
    cdef vector[uint32_t] matrix
    cdef vector[size_t] word_starts  # By word, root and nobody: its first value in `matrix`.

    cdef int lay_out(self, words, derived) except -1

    cdef inline void fill(self, uint32_t* row, int role, int word) noexcept nogil:
        """Put a word's features in a role's places."""
        cdef const uint32_t* values = self.matrix.data() + self.word_starts[word]
        cdef const int* deltas = self.deltas
        cdef Py_ssize_t place
        for place in range(self.role_bounds[role], self.role_bounds[role + 1]):
            row[place] = values[deltas[place]]
