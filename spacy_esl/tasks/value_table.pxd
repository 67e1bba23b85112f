cimport cython
from libc.stdint cimport uint32_t


@cython.final
cdef class ValueTable:
    cdef dict rows  # By name.
    cdef object matrix
    cdef const uint32_t* first
    cdef readonly Py_ssize_t n_words
    cdef ValueTable rest  # Has any other names.

    cdef const uint32_t* find(self, name) except? NULL
    cdef const uint32_t* row(self, name) except NULL
