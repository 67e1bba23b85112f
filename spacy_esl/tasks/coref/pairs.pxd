from libc.stdint cimport uint32_t
from libcpp.vector cimport vector

from spacy_esl.tasks.coref.records cimport Arc, Entity, Mention

cdef enum:
    MOST_ARCS = 64  # For one mention: the root's, those near it and those that share a key.
    N_KEYS = 7


cdef class Pairs:
    cdef readonly int n_mentions
    cdef readonly int width
    cdef const Mention[::1] mentions
    cdef const int[:, ::1] alike
    cdef const uint32_t[:, ::1] as_anaphor
    cdef const uint32_t[:, ::1] as_antecedent
    cdef vector[int] relations
    cdef vector[Entity] entities
    # By a cluster's first mention: its last, and the anaphor that last looked back as far as it.
    cdef vector[int] latest
    cdef vector[int] seen_by

    cdef int propose(self, int anaphor, Arc* arcs) noexcept nogil
    cdef int add_near(self, int anaphor, Arc* arcs, int n) noexcept nogil
    cdef int add_alike(self, int anaphor, Arc* arcs, int n) noexcept nogil
    cdef void rank_heads(self, int anaphor, Arc* arcs, int n) noexcept nogil
    cdef void fill(self, uint32_t* row, int anaphor, const Arc* arc) noexcept nogil
    cdef void attach(self, int anaphor, int antecedent) noexcept nogil
