cdef class Column:
    cdef readonly list strings
    cdef readonly object ids  # int32[n_words], each a place in `strings`.
    cdef const int* first_id
    cdef Py_ssize_t n_words
    cdef dict derived  # What has been computed from the column, by name.

    cdef const int* checked_ids(self) except NULL


cdef class Lookup:
    cdef object function
    cdef object dtype
    cdef dict cache
