from libc.stdint cimport uint32_t
from libcpp.vector cimport vector

cimport cython


cdef struct Sighting:
    uint32_t key
    int document
    int item


@cython.final
cdef class LastSeen:
    cdef vector[Sighting] slots
    cdef int document
    cdef size_t n_keys  # Of that document.

    cdef int swap(self, uint32_t key, int document, int item) except -2 nogil
    cdef Sighting* find(self, uint32_t key) noexcept nogil
    cdef int grow(self) except -1 nogil
