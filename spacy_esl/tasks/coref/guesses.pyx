"""What words refer to, as guessed for those that the word list lacks."""

from libcpp.algorithm cimport lower_bound

cimport cython
from cython.operator cimport dereference

import numpy as np


@cython.final
cdef class Guesses:
    """Classes by the hashes of words. A noun in lower case that has none is a thing.

    `words_by_class` is keyed by the three hashes of a class.
    """

    def __init__(self, words_by_class):
        self.words_by_class = words_by_class
        runs = [np.zeros(0, np.uint64)]
        for number, ((listing, category, gender), words) in enumerate(words_by_class.items()):
            self.classes.push_back(WordClass(listing, category, gender))
            runs.append(words.astype(np.uint64) << np.uint64(32) | np.uint64(number))
        cdef const uint64_t[::1] keys = np.sort(np.concatenate(runs))
        if keys.shape[0]:
            self.keys.assign(&keys[0], &keys[0] + keys.shape[0])

    def __reduce__(self):
        return Guesses, (self.words_by_class,)

    cdef WordClass find(self, uint32_t word) noexcept nogil:
        cdef vector[uint64_t].iterator found = lower_bound(
            self.keys.begin(), self.keys.end(), <uint64_t>word << 32
        )
        if found == self.keys.end() or dereference(found) >> 32 != word:
            return WordClass(0, 0, 0)
        return self.classes[<uint32_t>dereference(found)]
