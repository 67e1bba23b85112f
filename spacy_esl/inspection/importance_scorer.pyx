"""A scorer that notes how much each of its templates has to say."""

from libc.stdint cimport uint32_t
from libc.stdlib cimport abs
from libcpp.vector cimport vector

from spacy_esl.learn.scorer cimport MAX_TEMPLATES, Scorer

import numpy as np


cdef class Witness(Scorer):
    """Stands in for a finished scorer, in any decoder, on one thread.

    For each row, a template says the size of its weight or, among several labels, of what it
    puts between the best two.
    """

    cdef Scorer scorer
    cdef const signed char[::1] finished
    cdef vector[double] said

    def __init__(self, Scorer scorer not None):
        super().__init__(
            scorer.features, scorer.templates, scorer.n_labels, scorer.table, scorer.scale
        )
        self.scorer, self.finished = scorer, scorer.table
        self.said.resize(len(scorer.templates))

    def totals(self):
        """By template."""
        return self.scale * np.array(self.said)

    cdef float score_one(self, const uint32_t* row) noexcept nogil:
        self.note(row, 0, -1)
        return self.scorer.score_one(row)

    cdef void score_all(self, const uint32_t* row, float* scores) noexcept nogil:
        self.scorer.score_all(row, scores)
        cdef int best = _best(scores, self.n_labels, -1)
        self.note(row, best, _best(scores, self.n_labels, best))

    cdef void score_some(
        self, const uint32_t* row, const int* labels, int n_labels, float* scores
    ) noexcept nogil:
        self.scorer.score_some(row, labels, n_labels, scores)
        cdef int best = _best(scores, n_labels, -1), second = _best(scores, n_labels, best)
        if n_labels:
            self.note(row, labels[best], labels[second] if second >= 0 else -1)

    cdef void note(self, const uint32_t* row, int label, int rival) noexcept nogil:
        cdef uint32_t slots[MAX_TEMPLATES]
        cdef int t, against
        for t in range(self.locate(row, slots)):
            against = self.finished[slots[t] + rival] if rival >= 0 else 0
            self.said[t] += abs(self.finished[slots[t] + label] - against)


cdef inline int _best(const float* scores, int n, int skipped) noexcept nogil:
    cdef int k, best = -1
    for k in range(n):
        if k != skipped and (best < 0 or scores[k] > scores[best]):
            best = k
    return best
