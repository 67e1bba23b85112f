from libc.stdint cimport uint32_t, uint64_t
from libcpp.vector cimport vector

cimport cython


# Hashes, with 0 for unknown.
cdef struct WordClass:
    uint32_t listing  # Such as "person:Fem".
    uint32_t category
    uint32_t gender


@cython.final
cdef class Guesses:
    cdef vector[uint64_t] keys  # In order. A word's hash is above the number of its class.
    cdef vector[WordClass] classes
    cdef object words_by_class

    cdef WordClass find(self, uint32_t word) noexcept nogil
