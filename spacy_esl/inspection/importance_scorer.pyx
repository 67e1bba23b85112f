"""A scorer that accumulates each template's absolute contribution."""

from libc.stdint cimport uint32_t
from libc.stdlib cimport abs
from libcpp.vector cimport vector

from spacy_esl.learn.scorer cimport MAX_TEMPLATES, Scorer

import numpy as np


cdef class ImportanceScorer(Scorer):
    """Stands in for a finished scorer, in any decoder, on one thread.

    For each row, a template contributes its absolute weight or, among several labels, the absolute
    difference between its weights for the best two.
    """

    cdef Scorer scorer
    cdef const signed char[::1] finished
    cdef vector[double] sums

    def __init__(self, Scorer scorer not None):
        super().__init__(
            scorer.features, scorer.templates, scorer.n_labels, scorer.table, scorer.scale
        )
        self.scorer, self.finished = scorer, scorer.table
        self.sums.resize(len(scorer.templates))

    def totals(self):
        """The contributions so far, float64[n_templates]."""
        return self.scale * np.array(self.sums)

    cdef float score_one(self, const uint32_t* row) noexcept nogil:
        self.accumulate(row, 0, -1)
        return self.scorer.score_one(row)

    cdef void score_all(self, const uint32_t* row, float* scores) noexcept nogil:
        self.scorer.score_all(row, scores)
        cdef int best = _best(scores, self.n_labels, -1)
        self.accumulate(row, best, _best(scores, self.n_labels, best))

    cdef void score_some(
        self, const uint32_t* row, const int* labels, int n_labels, float* scores
    ) noexcept nogil:
        self.scorer.score_some(row, labels, n_labels, scores)
        cdef int best = _best(scores, n_labels, -1), second = _best(scores, n_labels, best)
        if n_labels:
            self.accumulate(row, labels[best], labels[second] if second >= 0 else -1)

    cdef void accumulate(self, const uint32_t* row, int label, int competitor) noexcept nogil:
        cdef uint32_t slots[MAX_TEMPLATES]
        cdef int t, against
        for t in range(self.locate(row, slots)):
            against = self.finished[slots[t] + competitor] if competitor >= 0 else 0
            self.sums[t] += abs(self.finished[slots[t] + label] - against)


cdef inline int _best(const float* scores, int n, int skipped) noexcept nogil:
    cdef int k, best = -1
    for k in range(n):
        if k != skipped and (best < 0 or scores[k] > scores[best]):
            best = k
    return best
