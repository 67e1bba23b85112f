cimport cython
from libc.stdint cimport uint32_t
from libcpp.vector cimport vector


@cython.final
cdef class KeyIndex:
    cdef object array
    cdef vector[uint32_t] keys  # With two to spare.
    cdef vector[int] starts
    cdef int n_keys, shift

    cdef inline int place(self, uint32_t key) noexcept nogil:
        cdef uint32_t bucket = key >> self.shift
        cdef int place, first = self.starts[bucket], found = self.n_keys
        # Few buckets have more than two keys, and a loop over those would be mispredicted.
        found = first + 1 if self.keys[first + 1] == key else found
        found = first if self.keys[first] == key else found
        for place in range(first + 2, self.starts[bucket + 1]):
            found = place if self.keys[place] == key else found
        return min(found, self.n_keys)
