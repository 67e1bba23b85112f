"""Estimate what a new template would do for a model's remaining mistakes, without training it.

The choices have two sides. A Newton step on each side gives the template's conjunctions their
weights, and the other side says how much those would lower the softmax loss.
"""

from libc.math cimport expf
from libc.stdint cimport uint32_t
from libc.string cimport memset
from libcpp.vector cimport vector

import numpy as np

from spacy_esl.errors import EslError

cdef uint32_t MULTIPLIER = 0x9E3779B1U
cdef int MAX_BITS = 15  # Collisions add only noise, and a small table stays in the cache.

cdef enum:
    FITTED, HELD_OUT  # An option has a score from its own side's steps, and one from the other's.


cdef struct Slope:
    float gradient[2]
    float curvature[2]


cdef class Residuals:
    """Choices of equally many options, the first of which is right.

    `values[feature, option]` and `labels` list the options choice by choice. `scores[choice]`
    are their log odds, with minus infinity for an absent one. A conjunction needs `prior`
    curvature before its weight is half trusted.
    """

    cdef const uint32_t[:, ::1] values
    cdef const uint32_t[::1] labels, sides
    cdef float[:, :, ::1] scores
    cdef vector[uint32_t] slots
    cdef vector[Slope] slopes, sums  # By option; and by slot and side.
    cdef int bits
    cdef float prior
    cdef double gradient, curvature  # Of the held-out loss, along the last step tried.

    def __init__(self, values, labels, scores, sides, float prior):
        if not values.shape[1] == len(labels) == scores.size > 0 or len(sides) != len(scores):
            raise EslError("Expected values, a label and a score for every option.")
        self.values, self.labels, self.scores = values, labels, np.array([scores, scores])
        self.sides = np.repeat(sides != 0, scores.shape[1]).astype(np.uint32)
        self.prior = prior
        self.bits = min(scores.size.bit_length(), MAX_BITS)
        self.sums.resize(2 << self.bits)
        self.slots.resize(scores.size)
        self.slopes.resize(scores.size)
        self.find_slopes(FITTED)
        self.find_slopes(HELD_OUT)

    def gain(self, columns):
        """The fall in held-out loss from conjoining these features."""
        self.try_step(columns)
        return max(self.gradient, 0) ** 2 / (2 * self.curvature)

    def accept(self, columns):
        """Take the step, so that templates which say the same stop gaining."""
        self.try_step(columns)
        cdef float length = min(max(self.gradient, 0) / self.curvature, 1)
        cdef float* fitted = &self.scores[<int>FITTED, 0, 0]
        cdef float* held_out = &self.scores[<int>HELD_OUT, 0, 0]
        cdef size_t i
        with nogil:
            for i in range(self.slots.size()):
                fitted[i] += length * self.weight(self.slots[i])
                held_out[i] += length * self.weight(self.slots[i] ^ 1)
            self.find_slopes(FITTED)
            self.find_slopes(HELD_OUT)

    cdef inline float weight(self, size_t slot) noexcept nogil:
        cdef const Slope* total = &self.sums[slot]
        return total.gradient[<int>FITTED] / (total.curvature[<int>FITTED] + self.prior)

    cdef int try_step(self, vector[int] columns) except -1:
        cdef int column
        cdef size_t slot
        cdef float weight
        cdef double gradient = 0, curvature = 1e-3
        for column in columns:
            if not 0 <= column < self.values.shape[0]:
                raise EslError(f"There is no feature {column}.")
        with nogil:
            self.find_slots(columns)
            self.add_up()
            for slot in range(self.sums.size()):
                weight = self.weight(slot ^ 1)
                gradient += weight * self.sums[slot].gradient[<int>HELD_OUT]
                curvature += weight * weight * self.sums[slot].curvature[<int>HELD_OUT]
        self.gradient, self.curvature = gradient, curvature
        return 0

    cdef void find_slots(self, vector[int]& columns) noexcept nogil:
        cdef uint32_t* slots = self.slots.data()
        cdef const uint32_t* values = &self.labels[0]
        cdef size_t i, n = self.slots.size()
        cdef int column, shift = 32 - self.bits
        for i in range(n):
            slots[i] = values[i] * MULTIPLIER
        for column in columns:
            values = &self.values[column, 0]
            for i in range(n):
                slots[i] = (slots[i] ^ (slots[i] >> 15) ^ values[i]) * MULTIPLIER
        values = &self.sides[0]
        for i in range(n):
            slots[i] = 2 * (slots[i] >> shift) + values[i]

    cdef void add_up(self) noexcept nogil:
        cdef Slope total, slope
        cdef size_t i
        cdef int kind
        memset(self.sums.data(), 0, self.sums.size() * sizeof(Slope))
        for i in range(self.slots.size()):
            total, slope = self.sums[self.slots[i]], self.slopes[i]
            for kind in range(2):
                total.gradient[kind] += slope.gradient[kind]
                total.curvature[kind] += slope.curvature[kind]
            self.sums[self.slots[i]] = total

    cdef void find_slopes(self, int kind) noexcept nogil:
        cdef int _choice, option, n_options = self.scores.shape[2]
        cdef const float* scores = &self.scores[kind, 0, 0]
        cdef Slope* slopes = self.slopes.data()
        cdef float highest, total, share
        for _choice in range(self.scores.shape[1]):
            highest, total = scores[0], 0
            for option in range(1, n_options):
                highest = max(highest, scores[option])
            for option in range(n_options):
                slopes[option].gradient[kind] = expf(scores[option] - highest)
                total += slopes[option].gradient[kind]
            for option in range(n_options):
                share = slopes[option].gradient[kind] / total
                slopes[option].gradient[kind] = (option == 0) - share
                slopes[option].curvature[kind] = share * (1 - share)
            scores += n_options
            slopes += n_options
