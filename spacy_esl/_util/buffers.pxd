# Checked pointers into NumPy arrays. On a dozen words, making a typed memoryview costs more than
# the loop that reads it. A pointer is valid for as long as its array is kept.

from cpython.buffer cimport PyBUF_C_CONTIGUOUS, PyBuffer_Release, PyObject_GetBuffer
from libc.stdint cimport uint8_t, uint32_t, uint64_t


cdef inline void* items(array, Py_ssize_t n_items, Py_ssize_t item_size) except NULL:
    cdef Py_buffer view
    PyObject_GetBuffer(array, &view, PyBUF_C_CONTIGUOUS)
    cdef void* first = view.buf
    cdef Py_ssize_t n_bytes = view.len, size = view.itemsize
    PyBuffer_Release(&view)
    if size != item_size or n_bytes != n_items * item_size:
        raise ValueError(
            f"Expected {n_items} items of {item_size} bytes, not {n_bytes // size} of {size}."
        )
    return first


cdef inline uint8_t* flags_of(array, Py_ssize_t n_items) except NULL:
    return <uint8_t*>items(array, n_items, 1)


cdef inline int* ints_of(array, Py_ssize_t n_items) except NULL:
    return <int*>items(array, n_items, 4)


cdef inline uint32_t* values_of(array, Py_ssize_t n_items) except NULL:
    return <uint32_t*>items(array, n_items, 4)


cdef inline uint64_t* keys_of(array, Py_ssize_t n_items) except NULL:
    return <uint64_t*>items(array, n_items, 8)


cdef inline bint all_within(const int* numbers, Py_ssize_t n, int low, int high) noexcept nogil:
    """Whether low <= number < high for all n numbers."""
    cdef Py_ssize_t i
    cdef int n_outside = 0
    for i in range(n):
        n_outside |= (numbers[i] < low) | (numbers[i] >= high)
    return not n_outside


cdef inline const int* checked_bounds(bounds, Py_ssize_t n_items) except NULL:
    """The bounds of runs that cover so many items, with none empty."""
    cdef Py_ssize_t i, n_runs = len(bounds) - 1
    cdef const int* starts = ints_of(bounds, n_runs + 1)
    cdef bint is_valid = n_runs >= 0 and starts[0] == 0 and starts[n_runs] == n_items
    for i in range(n_runs):
        is_valid &= starts[i] < starts[i + 1]
    if not is_valid:
        raise ValueError(f"Expected bounds that rise from 0 to {n_items}.")
    return starts
