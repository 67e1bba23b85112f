cimport cython
from libc.stdint cimport uint32_t
from libcpp.vector cimport vector

from spacy_esl.tasks.layout cimport Layout
from spacy_esl.tasks.parsing.features cimport ParserFeatures

# Words are numbered across the batch. The number of words stands for the root, and the next
# number for nobody. An arc's `standing` is its first-pass rank + 256 * gap.

cdef enum:
    HEAD, DEP, OTHER  # The roles. The other word is a sibling or a grandparent.


cdef struct Extra:
    int place  # In a row.
    int code


cdef uint32_t arc_value(
    ParserFeatures words, int code, int head, int dep, int standing
) noexcept nogil


@cython.final
cdef class ArcRows:
    cdef readonly Layout layout
    cdef ParserFeatures words
    cdef vector[Extra] of_arc, of_classes, of_other

    # A row is filled in three steps, so that parts with words in common can share the work.
    cdef void fill_arc(self, uint32_t* row, int head, int dep, int standing) noexcept nogil
    cdef void fill_other(self, uint32_t* row, int head, int dep, int other) noexcept nogil

    cdef inline void fill_dep(self, uint32_t* row, int dep) noexcept nogil:
        self.layout.fill(row, DEP, dep)

    cdef inline void fill(
        self, uint32_t* row, int head, int dep, int other, int standing
    ) noexcept nogil:
        self.fill_dep(row, dep)
        self.fill_arc(row, head, dep, standing)
        self.fill_other(row, head, dep, other)


cdef inline int distance_bucket(int offset) noexcept nogil:
    """Exact up to 5, then ever coarser. The sign stays."""
    cdef int length = offset if offset > 0 else -offset
    cdef int bucket = min(length, 6) + (length > 7) + (length > 10) + (length > 15) + (length > 25)
    return bucket if offset > 0 else -bucket
