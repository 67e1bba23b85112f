"""Find hashes in a sorted list, many times faster than by bisection."""

from libc.stdint cimport uint32_t

import numpy as np


cdef class KeyIndex:
    """Hashes are spread evenly, so a key's top bits say where to start looking for it."""

    cdef const uint32_t[::1] keys
    cdef const int[::1] starts
    cdef int shift

    def __init__(self, keys):
        n_bits = min(len(keys).bit_length() + 1, 24)
        self.keys, self.shift = keys, 32 - n_bits
        sizes = np.bincount(keys >> np.uint32(self.shift), minlength=1 << n_bits)
        self.starts = np.cumsum(np.append(0, sizes), dtype=np.int32)

    def __reduce__(self):
        return KeyIndex, (np.asarray(self.keys),)

    def find(self, const uint32_t[::1] wanted):
        """Each key's place. Those that are absent share the one past the end."""
        result = np.empty(wanted.shape[0], dtype=np.int32)
        cdef int[::1] places = result
        cdef int place, found
        cdef uint32_t bucket
        cdef Py_ssize_t i
        with nogil:
            for i in range(wanted.shape[0]):
                bucket, found = wanted[i] >> self.shift, self.keys.shape[0]
                for place in range(self.starts[bucket], self.starts[bucket + 1]):
                    if self.keys[place] == wanted[i]:
                        found = place
                places[i] = found
        return result
