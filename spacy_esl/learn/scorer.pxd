from libc.stdint cimport int8_t, int16_t, uint32_t, uint64_t
from libcpp.vector cimport vector

cdef extern from "spacy_esl/learn/prefetch.h" nogil:
    void prefetch "esl_prefetch"(const void* address)

cdef enum:
    MAX_TEMPLATES = 8192  # Sizes the slot buffers, which live on the stack.
    MAX_ARITY = 8  # Features in one template.
    LANES = 16  # Labels summed at once. Tables are padded so that a whole block can be read.


cdef struct Conjunction:
    uint64_t salt  # From the features' names, so weights do not depend on the templates' order.
    unsigned short columns[MAX_ARITY]


cdef class Scorer:
    cdef readonly tuple features
    cdef readonly tuple templates
    cdef readonly int n_labels
    cdef readonly int width  # Values in a row.
    cdef readonly object table
    cdef readonly float scale  # The score that a weight of 1 adds.
    cdef uint32_t mask
    cdef const char* weights
    cdef int weight_bytes
    # The templates in use, by arity: those of arity k end at ends[k].
    cdef vector[Conjunction] conjunctions
    cdef int ends[MAX_ARITY + 1]

    cdef int locate(self, const uint32_t* row, uint32_t* slots) noexcept nogil
    cdef float score_one(self, const uint32_t* row) noexcept nogil
    cdef void score_all(self, const uint32_t* row, float* scores) noexcept nogil
    cdef void score_some(
        self, const uint32_t* row, const int* labels, int n_labels, float* scores
    ) noexcept nogil
