from libc.stdint cimport int16_t, uint16_t, uint32_t, uint64_t
from libcpp.vector cimport vector

from spacy_esl.learn.scorer cimport MAX_ARITY, Conjunction, Scorer


cdef struct History:
    # Kept apart from the weights, which scoring then reads without it.
    float timed_steps  # The sum of each step times the clock when it was taken.
    uint16_t n_updates
    int16_t pending  # This example's count in the target less its count in the prediction.


cdef class Learner(Scorer):
    cdef readonly long long clock  # Examples seen.
    cdef readonly float margin  # What loss-augmented decoding adds for one wrong part.
    cdef int16_t* raw
    cdef object histories
    cdef History* history
    cdef vector[uint32_t] touched
    cdef vector[Conjunction] all_conjunctions
    cdef int all_ends[MAX_ARITY + 1]
    cdef float dropout
    cdef uint64_t random_state

    cdef int push(self, const uint32_t* row, int label, int direction) except -1 nogil
    cdef void commit(self) noexcept nogil
    cdef void draw_templates(self) noexcept nogil
    cdef float uniform(self) noexcept nogil


cdef class Problem:
    cdef readonly tuple learners
    cdef readonly int n_examples

    # Decode one example with the margin on every wrong part. Push the target's parts up and the
    # prediction's down, and return how many were wrong.
    cdef int contrast(self, int example) except -1 nogil
