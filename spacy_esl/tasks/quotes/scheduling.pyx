"""Learn to schedule: a piece's weight is its own score plus that of its best speaker."""

from libc.math cimport INFINITY
from libc.stdint cimport uint32_t
from libcpp.vector cimport vector

from spacy_esl.decode.intervals cimport schedule
from spacy_esl.learn.perceptron cimport Learner, Problem
from spacy_esl.learn.scorer cimport LANES

import numpy as np

from spacy_esl.errors import EslError


cpdef enum Target:
    WRONG
    RIGHT
    IGNORE  # Not aimed at, but it costs nothing: a true piece of another schedule, say.


cdef struct Picks:
    int predicted  # A piece's best pair once the wrong ones have their margin.
    int target  # Its best right pair.


cdef class ScheduleProblem(Problem):
    """Each group of overlapping pieces is an example. The right speaker is latent."""

    cdef Learner piece_learner, pair_learner
    cdef const uint32_t[:, ::1] piece_rows, pair_rows
    cdef const int[::1] starts, ends, groups, pair_bounds, piece_targets, pair_targets
    cdef vector[Picks] picks
    cdef vector[float] weights
    cdef vector[unsigned char] chosen

    def __init__(self, Learner piece_learner, Learner pair_learner, instances):
        piece_learner.check_rows(instances.piece_rows)
        pair_learner.check_rows(instances.pair_rows)
        if (piece_learner.n_labels, pair_learner.n_labels) != (2, 1):
            raise EslError("Pieces need two labels, and pairs one.")
        _check(instances)
        super().__init__([piece_learner, pair_learner], len(instances.groups) - 1)
        self.piece_learner, self.pair_learner = piece_learner, pair_learner
        self.piece_rows, self.pair_rows = instances.piece_rows, instances.pair_rows
        self.starts, self.ends = instances.starts, instances.ends
        self.groups, self.pair_bounds = instances.groups, instances.pair_bounds
        self.piece_targets, self.pair_targets = instances.piece_targets, instances.pair_targets
        largest = np.diff(instances.groups).max(initial=0)
        self.picks.resize(largest)
        self.weights.resize(largest)
        self.chosen.resize(largest)

    cdef int contrast(self, int group) except -1 nogil:
        cdef int first = self.groups[group], n = self.groups[group + 1] - first
        cdef int k, n_wrong = 0
        cdef bint is_right
        cdef Picks picks
        for k in range(n):
            self.weights[k] = self.weigh(first + k, &self.picks[k])
        schedule(
            n, &self.starts[first], &self.ends[first], self.weights.data(), self.chosen.data()
        )
        for k in range(n):
            is_right, picks = self.piece_targets[first + k] == RIGHT, self.picks[k]
            if self.piece_targets[first + k] == IGNORE:
                continue
            if is_right != self.chosen[k]:
                self.piece_learner.push(&self.piece_rows[first + k, 0], is_right, 1)
                self.piece_learner.push(&self.piece_rows[first + k, 0], not is_right, -1)
            elif not is_right or picks.predicted == picks.target:
                continue
            if is_right:
                self.pair_learner.push(&self.pair_rows[picks.target, 0], 0, 1)
            if self.chosen[k]:
                self.pair_learner.push(&self.pair_rows[picks.predicted, 0], 0, -1)
            n_wrong += 1
        return n_wrong

    cdef float weigh(self, int piece, Picks* picks) noexcept nogil:
        """The piece's weight with the loss added. With no right pair, any is as good."""
        cdef float score, best = -INFINITY, best_right = -INFINITY
        cdef float no_and_yes[LANES]
        cdef int pair, target
        picks.target = -1
        for pair in range(self.pair_bounds[piece], self.pair_bounds[piece + 1]):
            score = self.pair_learner.score_one(&self.pair_rows[pair, 0])
            target = self.pair_targets[pair]
            if target == RIGHT and score > best_right:
                best_right, picks.target = score, pair
            if target == WRONG:
                score += self.pair_learner.margin
            if score > best:
                best, picks.predicted = score, pair
        if picks.target < 0:
            picks.target = picks.predicted
        self.piece_learner.score_all(&self.piece_rows[piece, 0], no_and_yes)
        score = best + no_and_yes[1] - no_and_yes[0]
        target = self.piece_targets[piece]
        return score + self.piece_learner.margin * ((target == WRONG) - (target == RIGHT))


def _check(instances):
    n_pieces, n_pairs = len(instances.piece_rows), len(instances.pair_rows)
    if not (
        n_pieces == len(instances.starts) == len(instances.ends) == len(instances.piece_targets)
        and (n_pieces + 1, n_pairs) == (len(instances.pair_bounds), len(instances.pair_targets))
        and _covers(instances.groups, n_pieces)
        and _covers(instances.pair_bounds, n_pairs)
    ):
        raise EslError("Every piece needs a group, an interval, a target and some pairs.")


def _covers(bounds, n):
    return len(bounds) and (bounds[0], bounds[len(bounds) - 1]) == (0, n) and (
        np.all(np.diff(bounds) > 0)
    )
