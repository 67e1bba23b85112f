"""Find what last had the same key in a document."""

cimport cython

import numpy as np

from spacy_esl.errors import EslError

cdef enum:
    FIRST_SIZE = 256


@cython.final
cdef class LastSeen:
    """A hash table for one pass through some documents. An earlier one's slots count as empty."""

    def __cinit__(self):
        self.slots.assign(FIRST_SIZE, Sighting(0, -1, -1))

    cdef int swap(self, uint32_t key, int document, int item) except -2 nogil:
        """The item that last had this key in the document, or -1. The new one takes its place."""
        if document != self.document:
            self.document, self.n_keys = document, 0
        if 4 * self.n_keys > self.slots.size():
            self.grow()
        cdef Sighting* slot = self.find(key)
        cdef int earlier = slot.item if slot.document == document else -1
        if earlier < 0:
            self.n_keys += 1
        slot[0] = Sighting(key, document, item)
        return earlier

    cdef Sighting* find(self, uint32_t key) noexcept nogil:
        """The key's slot, or the empty one where it belongs."""
        cdef size_t mask = self.slots.size() - 1
        cdef size_t place = (key * 0x9E3779B97F4A7C15ULL) >> 32 & mask
        while self.slots[place].document == self.document and self.slots[place].key != key:
            place = (place + 1) & mask
        return &self.slots[place]

    cdef int grow(self) except -1 nogil:
        cdef vector[Sighting] old
        cdef size_t place
        old.assign(4 * self.slots.size(), Sighting(0, -1, -1))
        old.swap(self.slots)
        for place in range(old.size()):
            if old[place].document == self.document:
                self.find(old[place].key)[0] = old[place]
        return 0


def previous_alike(const uint32_t[::1] keys, const int[::1] documents):
    """int32[n_items]: the last item before each with the same key and document, or -1."""
    if documents.shape[0] != keys.shape[0] or np.any(np.diff(documents, prepend=0) < 0):
        raise EslError("Every item needs a document, and they must be in order.")
    result = np.empty(keys.shape[0], dtype=np.int32)
    cdef int[::1] previous = result
    cdef LastSeen seen = LastSeen()
    cdef int item
    with nogil:
        for item in range(keys.shape[0]):
            previous[item] = seen.swap(keys[item], documents[item], item)
    return result
