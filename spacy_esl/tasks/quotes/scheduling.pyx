"""Learn to schedule: a piece's weight is its own score plus that of its best speaker."""

from libc.math cimport INFINITY
from libc.stdint cimport uint32_t
from libcpp.vector cimport vector

from spacy_esl.decode.intervals cimport schedule
from spacy_esl.learn.perceptron cimport Learner, Problem
from spacy_esl.learn.scorer cimport LANES

import numpy as np

from spacy_esl.errors import EslError


cpdef enum Verdict:
    WRONG
    RIGHT
    HARMLESS  # Not aimed at, but it costs nothing: a true piece of another schedule, say.


cdef struct Picks:
    int predicted  # A piece's best pair once the wrong ones have their margin.
    int target  # Its best right pair.


cdef class ScheduleProblem(Problem):
    """Each group of overlapping pieces is an example. The right speaker is latent."""

    cdef Learner piece_learner, pair_learner
    cdef const uint32_t[:, ::1] piece_rows, pair_rows
    cdef const int[::1] starts, ends, groups, pair_bounds, piece_verdicts, pair_verdicts
    cdef vector[Picks] picks
    cdef vector[float] weights
    cdef vector[unsigned char] chosen

    def __init__(self, Learner piece_learner, Learner pair_learner, drill):
        piece_learner.check_rows(drill.piece_rows)
        pair_learner.check_rows(drill.pair_rows)
        if (piece_learner.n_labels, pair_learner.n_labels) != (2, 1):
            raise EslError("Pieces need two labels, and pairs one.")
        _check(drill)
        super().__init__([piece_learner, pair_learner], len(drill.groups) - 1)
        self.piece_learner, self.pair_learner = piece_learner, pair_learner
        self.piece_rows, self.pair_rows = drill.piece_rows, drill.pair_rows
        self.starts, self.ends = drill.starts, drill.ends
        self.groups, self.pair_bounds = drill.groups, drill.pair_bounds
        self.piece_verdicts, self.pair_verdicts = drill.piece_verdicts, drill.pair_verdicts
        largest = np.diff(drill.groups).max(initial=0)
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
            is_right, picks = self.piece_verdicts[first + k] == RIGHT, self.picks[k]
            if self.piece_verdicts[first + k] == HARMLESS:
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
        cdef int pair, verdict
        picks.target = -1
        for pair in range(self.pair_bounds[piece], self.pair_bounds[piece + 1]):
            score = self.pair_learner.score_one(&self.pair_rows[pair, 0])
            verdict = self.pair_verdicts[pair]
            if verdict == RIGHT and score > best_right:
                best_right, picks.target = score, pair
            if verdict == WRONG:
                score += self.pair_learner.margin
            if score > best:
                best, picks.predicted = score, pair
        if picks.target < 0:
            picks.target = picks.predicted
        self.piece_learner.score_all(&self.piece_rows[piece, 0], no_and_yes)
        score = best + no_and_yes[1] - no_and_yes[0]
        verdict = self.piece_verdicts[piece]
        return score + self.piece_learner.margin * ((verdict == WRONG) - (verdict == RIGHT))


def _check(drill):
    n_pieces, n_pairs = len(drill.piece_rows), len(drill.pair_rows)
    if not (
        n_pieces == len(drill.starts) == len(drill.ends) == len(drill.piece_verdicts)
        and (n_pieces + 1, n_pairs) == (len(drill.pair_bounds), len(drill.pair_verdicts))
        and _covers(drill.groups, n_pieces)
        and _covers(drill.pair_bounds, n_pairs)
    ):
        raise EslError("Every piece needs a group, an interval, a verdict and some pairs.")


def _covers(bounds, n):
    return len(bounds) and (bounds[0], bounds[len(bounds) - 1]) == (0, n) and (
        np.all(np.diff(bounds) > 0)
    )
