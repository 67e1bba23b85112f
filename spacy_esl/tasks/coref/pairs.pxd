from libc.stdint cimport uint32_t
from libcpp.vector cimport vector

cimport cython

from spacy_esl.tasks.coref.mentions cimport Mentions
from spacy_esl.tasks.coref.records cimport Arc, Entity, Mention

cdef enum:
    MOST_ARCS = 64  # For one mention: the root's, those near it and those that share a key.


@cython.final
cdef class Pairs:
    cdef readonly int n_mentions
    cdef readonly int width
    cdef bint proposes_by_fit
    cdef Mentions owner  # Keeps `mentions` alive.
    cdef const Mention* mentions
    cdef vector[uint32_t] as_anaphor, as_antecedent  # A row for each mention.
    cdef int anaphor_width, antecedent_width
    cdef vector[int] relations
    cdef vector[Entity] entities
    # By a cluster's first mention: its last, and the anaphor that last looked back as far as it.
    cdef vector[int] latest
    cdef vector[int] seen_by

    cdef bint is_ruled_out(self, const Mention* a, const Entity* entity) noexcept nogil
    cdef int propose(self, int anaphor, Arc* arcs) noexcept nogil
    cdef int add_near(self, int anaphor, Arc* arcs, int n) noexcept nogil
    cdef int add_fitting(self, int anaphor, Arc* arcs, int n) noexcept nogil
    cdef int add_alike(self, int anaphor, Arc* arcs, int n) noexcept nogil
    cdef void rank_heads(self, int anaphor, Arc* arcs, int n) noexcept nogil
    cdef void rank_clusters(self, int anaphor, Arc* arcs, int n) noexcept nogil
    cdef void fill(self, uint32_t* row, int anaphor, const Arc* arc) noexcept nogil
    cdef void attach(self, int anaphor, int antecedent) noexcept nogil
