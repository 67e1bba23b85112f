from libc.stdint cimport uint16_t, uint32_t, uint64_t
from libcpp.vector cimport vector

from spacy_esl.tasks.layout cimport Layout

cdef enum:
    HEAD, DEP, OTHER  # The roles. The other word is a sibling or a grandparent.


cdef class Context:
    cdef readonly int n_words
    cdef readonly list class_names
    cdef const int[::1] classes  # Each word's coarse tag, as a small number. Then the root's.
    cdef vector[uint16_t] counts  # By word and class: how many earlier words have that class.
    cdef const uint64_t[::1] inflections
    cdef const int[:, ::1] guides  # By guide and word: its head.


cdef class ArcRows:
    cdef readonly Layout layout
    cdef Context context
    cdef vector[int] codes

    # Words are numbered across the batch, with `layout.root` for the root.
    cdef void fill(self, uint32_t* row, int head, int dep, int other, int standing) noexcept nogil
    cdef uint32_t extra(self, int code, int head, int dep, int other, int standing) noexcept nogil


cdef inline int distance_bucket(int offset) noexcept nogil:
    """Exact up to 5, then ever coarser. The sign stays."""
    cdef int length = offset if offset > 0 else -offset
    if length > 5:
        length = 6 + (length > 7) + (length > 10) + (length > 15) + (length > 25)
    return length if offset > 0 else -length
