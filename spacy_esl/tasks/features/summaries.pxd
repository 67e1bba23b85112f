cimport cython
from libc.stdint cimport uint32_t


@cython.final
cdef class KeyIndex:
    cdef const uint32_t[::1] keys
    cdef const int[::1] starts
    cdef int shift

    cdef inline int place(self, uint32_t key) noexcept nogil:
        cdef uint32_t bucket = key >> self.shift
        cdef int place, found = self.keys.shape[0]
        for place in range(self.starts[bucket], self.starts[bucket + 1]):
            found = place if self.keys[place] == key else found
        return found
