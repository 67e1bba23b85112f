"""Make independent choices, and learn to."""

from libc.math cimport INFINITY
from libc.stdint cimport uint32_t
from libcpp.vector cimport vector

from spacy_esl.learn.label_sets cimport LabelSets
from spacy_esl.learn.perceptron cimport Learner, Problem
from spacy_esl.learn.scorer cimport Scorer
from spacy_esl._util.buffers cimport ints_of, values_of
from spacy_esl._util.polling cimport allow_interrupt

import numpy as np

from spacy_esl.errors import EslError


cdef struct Option:
    int row
    int label
    float score


cdef class ChoiceView:
    """A `Choices` as compiled code sees it, with a scorer that fits."""

    cdef Scorer scorer
    cdef LabelSets label_sets
    cdef const uint32_t[:, ::1] rows
    cdef const int[::1] bounds, right_rows, right_labels, set_ids
    cdef vector[float] scores

    def __init__(self, Scorer scorer not None, choices):
        scorer.check_rows(choices.rows)
        choices.label_sets.check(choices.set_ids, len(choices.rows), scorer.n_labels)
        self.scorer = scorer
        self.label_sets = choices.label_sets
        self.rows = choices.rows
        self.bounds = choices.bounds
        self.right_rows = choices.right_rows
        self.right_labels = choices.right_labels
        self.set_ids = choices.set_ids
        self.scores.resize(scorer.n_labels)

    cdef float rank(self, int choice, Option* competitors, int n_competitors) noexcept nogil:
        """Find the best wrong options, best first, and return the right one's score.

        Missing competitors have row -1. A right label that is no candidate scores minus infinity.
        """
        cdef float right_score = -INFINITY
        cdef const int* labels
        cdef int row, k, place, n_labels
        for place in range(n_competitors):
            competitors[place] = Option(-1, 0, -INFINITY)
        for row in range(self.bounds[choice], self.bounds[choice + 1]):
            labels = self.label_sets.items(self.set_ids[row])
            n_labels = self.label_sets.size(self.set_ids[row])
            self.scorer.score_some(&self.rows[row, 0], labels, n_labels, self.scores.data())
            for k in range(n_labels):
                if row == self.right_rows[choice] and labels[k] == self.right_labels[choice]:
                    right_score = self.scores[k]
                elif self.scores[k] > competitors[n_competitors - 1].score:
                    place = n_competitors - 1
                    while place > 0 and self.scores[k] > competitors[place - 1].score:
                        competitors[place] = competitors[place - 1]
                        place -= 1
                    competitors[place] = Option(row, labels[k], self.scores[k])
        return right_score


cdef class ChoiceProblem(Problem):
    """Each choice is an example."""

    cdef Learner learner
    cdef ChoiceView view

    def __init__(self, Learner learner, choices):
        super().__init__([learner], len(choices))
        self.learner = learner
        self.view = ChoiceView(learner, choices)

    cdef int contrast(self, int choice) except -1 nogil:
        cdef Option competitor
        cdef float right_score = self.view.rank(choice, &competitor, 1)
        if right_score == -INFINITY or right_score > competitor.score + self.learner.margin:
            return 0
        self.learner.push(
            &self.view.rows[self.view.right_rows[choice], 0], self.view.right_labels[choice], 1
        )
        self.learner.push(&self.view.rows[competitor.row, 0], competitor.label, -1)
        return 1


def find_competitors(Scorer scorer, choices, const int[::1] numbers, int n_competitors):
    """The rows and labels of these choices' best wrong options, and the right option's margins.

    Each is shaped (choices, competitors). Row -1 stands for a missing competitor.
    """
    cdef ChoiceView view = ChoiceView(scorer, choices)
    if numbers.shape[0] and not 0 <= np.min(numbers) <= np.max(numbers) < len(choices):
        raise EslError(f"There are only {len(choices)} choices.")
    cdef vector[Option] competitors = vector[Option](max(n_competitors, 1))
    options = np.empty((2, numbers.shape[0], n_competitors), dtype=np.int32)
    cdef int[:, :, ::1] found = options
    cdef float[:, ::1] margins = np.empty(options.shape[1:], dtype=np.float32)
    cdef float right_score
    cdef int i, place
    with nogil:
        for i in range(numbers.shape[0]):
            right_score = view.rank(numbers[i], competitors.data(), competitors.size())
            for place in range(n_competitors):
                found[0, i, place] = competitors[place].row
                found[1, i, place] = competitors[place].label
                margins[i, place] = right_score - competitors[place].score
    return options[0], options[1], np.asarray(margins)


def classify(Scorer scorer not None, rows, LabelSets label_sets not None, set_ids):
    """The best of each row's candidate labels: (rows,), from `rows` of (rows, features)."""
    scorer.check_rows(rows)
    label_sets.check(set_ids, len(rows), scorer.n_labels)
    result = np.empty(len(rows), dtype=np.int32)
    cdef Py_ssize_t i, n_rows = len(rows)
    cdef const uint32_t* values = values_of(rows, n_rows * scorer.width)
    cdef const int* set_of = ints_of(set_ids, n_rows)
    cdef int* chosen = ints_of(result, n_rows)
    cdef vector[float] scores = vector[float](scorer.n_labels)
    cdef const int* labels
    cdef int k, best, n_labels
    with nogil:
        for i in range(n_rows):
            allow_interrupt(i)
            labels = label_sets.items(set_of[i])
            n_labels = label_sets.size(set_of[i])
            best = 0
            if n_labels > 1:
                scorer.score_some(values + i * scorer.width, labels, n_labels, scores.data())
                for k in range(1, n_labels):
                    if scores[k] > scores[best]:
                        best = k
            chosen[i] = labels[best]
    return result
