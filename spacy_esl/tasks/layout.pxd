from libc.stdint cimport uint32_t
from libcpp.vector cimport vector


cdef class Layout:
    cdef readonly tuple features
    cdef readonly tuple extras  # The features that the task works out itself. They come last.
    cdef readonly int width
    cdef readonly int first_extra
    cdef readonly int n_words
    cdef readonly int root  # Stands for the root wherever a word is wanted.
    cdef readonly int nobody  # Likewise, for a role that no word fills.
    cdef const uint32_t[:, ::1] by_word
    cdef vector[int] role_bounds
    cdef vector[int] sources  # For each place in a row, its column of `by_word`.

    cdef inline void fill(self, uint32_t* row, int role, int word) noexcept nogil:
        """Put a word's features in a role's places."""
        cdef const uint32_t* values = &self.by_word[word, 0]
        cdef int place
        for place in range(self.role_bounds[role], self.role_bounds[role + 1]):
            row[place] = values[self.sources[place]]
