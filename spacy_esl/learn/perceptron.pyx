"""The one learner: an averaged, large-margin structured perceptron.

A weight's step shrinks with the root of its number of updates, as in Duchi, Hazan and Singer's
"Adaptive Subgradient Methods". Weights are fixed-point integers, so training is repeatable.
"""

from cpython.ref cimport PyObject
from libc.math cimport sqrtf
from libc.stdlib cimport abs

from spacy_esl.learn.scorer cimport MAX_TEMPLATES, prefetch
from spacy_esl._util.polling cimport allow_interrupt

import numpy as np

from spacy_esl.errors import EslError
from spacy_esl.learn.scorer import padding

cdef int FIRST_STEP = 512  # A score of 1, in fixed point.
cdef int WEIGHT_LIMIT = 32767
cdef int UPDATE_LIMIT = 65535


cdef class Learner(Scorer):
    """A scorer whose weights are still moving. `margin` is given per template."""

    def __init__(
        self, features, templates, int n_labels, int n_slots,
        *, float margin, float dropout=0, int seed=0
    ):
        table = np.zeros(n_slots + padding(n_labels), dtype=np.int16)
        Scorer.__init__(self, features, templates, n_labels, table, 1.0 / FIRST_STEP)
        self.histories = np.zeros(len(table) * sizeof(History), dtype=np.uint8)
        cdef unsigned char[::1] history_bytes = self.histories
        self.history = <History*>&history_bytes[0]
        self.raw = <int16_t*>self.weights
        self.margin = margin * len(self.templates)
        self.dropout = dropout
        self.random_state = seed
        self.all_conjunctions = self.conjunctions
        self.all_ends = self.ends

    def __reduce__(self):
        raise TypeError("A Learner cannot be pickled: keep its average.")

    def resume(self, Scorer trained, long long n_examples):
        """Start from trained weights, as if they had stood for so many examples."""
        weights = np.rint(trained.table * (trained.scale * FIRST_STEP))
        self.table[:] = weights.clip(-WEIGHT_LIMIT, WEIGHT_LIMIT)
        self.clock = n_examples
        cdef Py_ssize_t slot
        for slot in range(len(self.table)):
            # A heavy weight has had many updates, and should not take first-sized steps again.
            self.history[slot].n_updates = 8 * abs(self.raw[slot]) // FIRST_STEP

    def average(self):
        """Each weight's mean over all examples seen."""
        result = np.empty(len(self.table), dtype=np.float32)
        cdef float[::1] mean = result
        cdef float per_example = 1.0 / max(self.clock, 1)
        cdef Py_ssize_t slot
        with nogil:
            for slot in range(mean.shape[0]):
                mean[slot] = self.scale * (
                    self.raw[slot] - self.history[slot].timed_steps * per_example
                )
        return result

    def update(self, rows, labels, int direction):
        """Push these parts up (1) or down (-1) when the current example ends."""
        self.check_rows(rows)
        self.check_labels(labels, len(rows))
        cdef const uint32_t[:, ::1] values = rows
        cdef Py_ssize_t i
        for i in range(values.shape[0]):
            self.push(&values[i, 0], labels[i], direction)

    cdef int push(self, const uint32_t* row, int label, int direction) except -1 nogil:
        """Note a part of the target (1) or prediction (-1). Features in both cancel."""
        cdef uint32_t slots[MAX_TEMPLATES]
        cdef int t, n = self.locate(row, slots)
        for t in range(n):
            slots[t] += label
            prefetch(self.history + slots[t])
        for t in range(n):
            if self.history[slots[t]].pending == 0:
                self.touched.push_back(slots[t])
            self.history[slots[t]].pending += direction
        return 0

    cdef void commit(self) noexcept nogil:
        """End an example: step every weight that was pushed."""
        cdef History* history
        cdef uint32_t slot
        cdef int step, weight, count
        for slot in self.touched:
            history = self.history + slot
            count = history.pending
            if count == 0:
                continue
            history.pending = 0
            history.n_updates = min(history.n_updates + count * count, UPDATE_LIMIT)
            step = <int>(FIRST_STEP * count / sqrtf(history.n_updates))
            weight = max(-WEIGHT_LIMIT, min(self.raw[slot] + step, WEIGHT_LIMIT))
            history.timed_steps += <float>(weight - self.raw[slot]) * self.clock
            self.raw[slot] = weight
        self.touched.clear()
        self.clock += 1

    cdef void draw_templates(self) noexcept nogil:
        """Hide a random share of the templates, so that none is leant on alone."""
        cdef int arity, t, n = 0
        for arity in range(1, MAX_ARITY + 1):
            for t in range(self.all_ends[arity - 1], self.all_ends[arity]):
                self.conjunctions[n] = self.all_conjunctions[t]
                n += self.uniform() >= self.dropout
            self.ends[arity] = n

    cdef float uniform(self) noexcept nogil:
        """A seeded number from 0 up to 1."""
        self.random_state = self.random_state * 6364136223846793005ULL + 1442695040888963407ULL
        return (self.random_state >> 40) / 16777216.0


cdef class Problem:
    """Training examples, and the learners that score their parts. A task supplies `contrast`."""

    def __init__(self, learners, int n_examples):
        self.learners = tuple([<Learner?>learner for learner in learners])
        self.n_examples = n_examples

    cdef int contrast(self, int example) except -1 nogil:
        with gil:
            raise NotImplementedError


cdef class Structures(Problem):
    """A problem written in Python: a list of objects that follow `learn.Structure`."""

    cdef list structures

    def __init__(self, Learner learner, structures):
        self.structures = list(structures)
        super().__init__([learner], len(self.structures))

    cdef int contrast(self, int example) except -1 nogil:
        with gil:
            return self._contrast(self.structures[example], self.learners[0])

    def _contrast(self, structure, learner):
        scores = learner.score(structure.rows)
        target = structure.target(scores)
        prediction = structure.decode(scores + learner.margin * structure.costs(target))
        for parts, direction in ((target & ~prediction, 1), (prediction & ~target, -1)):
            rows, labels = np.nonzero(parts)
            learner.update(structure.rows[rows], labels, direction)
        return np.count_nonzero(prediction & ~target)


def train_epoch(Problem problem, const int[::1] order):
    """Learn from the examples in this order. Returns the number of wrong parts met."""
    if order.shape[0] and not 0 <= np.min(order) <= np.max(order) < problem.n_examples:
        raise EslError(f"The problem has only {problem.n_examples} examples.")
    cdef vector[PyObject*] learners
    cdef PyObject* learner
    cdef Learner each
    for each in problem.learners:
        learners.push_back(<PyObject*>each)
    cdef long long n_wrong = 0
    cdef Py_ssize_t i
    try:
        with nogil:
            for i in range(order.shape[0]):
                allow_interrupt(0)
                for learner in learners:
                    if (<Learner>learner).dropout:
                        (<Learner>learner).draw_templates()
                n_wrong += problem.contrast(order[i])
                for learner in learners:
                    (<Learner>learner).commit()
    finally:
        for each in problem.learners:
            each.conjunctions = each.all_conjunctions
            each.ends = each.all_ends
    return n_wrong
