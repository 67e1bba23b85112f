"""Label sentences: score each word's label set, keep its best few, and join them by Viterbi.

There is a scorer for each order: for templates that see no other label, those that see the
previous one, and those that see the one before that. A row ends with those two labels.
"""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport uint32_t
from libcpp.vector cimport vector

from spacy_esl._util.buffers cimport checked_bounds, ints_of
from spacy_esl._util.polling cimport allow_interrupt
from spacy_esl.decode.viterbi cimport best_through, viterbi
from spacy_esl.learn.label_sets cimport LabelSets
from spacy_esl.learn.perceptron cimport Learner, Problem
from spacy_esl.learn.scorer cimport Scorer
from spacy_esl.tasks.layout cimport Layout

import numpy as np

from spacy_esl.errors import EslError

cdef enum:
    BEAM = 4  # Labels that a word keeps.
    MAX_LISTED = BEAM + 2  # With the right label, and one that keeps a path open.
    BEFORE_START = -1
    UNKNOWN = -1
    CLOSED = 0


cdef struct Shortlist:
    int size
    int labels[MAX_LISTED]
    float scores[MAX_LISTED]


cdef inline bint enlist(Shortlist* listed, int label, float score) noexcept nogil:
    """Add a label that is missing. Returns whether it was."""
    cdef int k
    for k in range(listed.size):
        if listed.labels[k] == label:
            return False
    listed.labels[listed.size], listed.scores[listed.size] = label, score
    listed.size += 1
    return True


@cython.final
cdef class Lattice:
    """Some sentences' features and candidate labels.

    A label more than `reach` behind its word's best is cut.

    `joints` gives each label a state before it and after it, which must match its neighbours'.
    A sentence starts and ends in state 0.
    """

    cdef readonly tuple scorers
    cdef const int* joints  # By label: the states before and after it. It may be NULL.
    cdef Scorer alone, after_one, after_two
    cdef LabelSets label_sets
    cdef Layout layout
    cdef const int* bounds
    cdef const int* set_ids
    cdef tuple arrays  # Keeps the pointers valid.
    cdef int n_sentences
    cdef float reach
    cdef bint keeps_runner_up
    cdef vector[Shortlist] shortlists  # Two for before the start, then one for each word.
    cdef vector[uint32_t] row
    cdef int word_in_row
    cdef vector[float] own_scores, blocks
    cdef vector[int] sizes, path

    def __init__(
        self, scorers, Layout layout not None, bounds, LabelSets label_sets not None, set_ids,
        float reach, joints=None
    ):
        self.scorers = tuple(scorers)
        for scorer in scorers:
            if (<Scorer?>scorer).width != layout.width + 2 or layout.n_roles != 1:
                raise EslError("Expected the features of a word, and then two labels.")
            label_sets.check(set_ids, layout.n_words, scorer.n_labels)
        self.alone, self.after_one, self.after_two = scorers
        if not reach >= 0:
            raise EslError(f"The reach must be 0 or more, not {reach}.")
        self.label_sets, self.layout, self.reach = label_sets, layout, reach
        self.arrays = bounds, set_ids, joints
        self.bounds, self.n_sentences = checked_bounds(bounds, layout.n_words), len(bounds) - 1
        self.set_ids = ints_of(set_ids, layout.n_words)
        if joints is not None:
            self.joints = ints_of(joints, 2 * label_sets.n_labels)
        self.row.resize(layout.width + 2)
        self.word_in_row = -1
        self.own_scores.resize(label_sets.n_labels)

    def decode(self):
        """The best label for each word."""
        result = np.zeros(self.layout.n_words, dtype=np.int32)
        cdef int* labels = ints_of(result, self.layout.n_words)
        cdef int sentence, word, start
        with nogil:
            for sentence in range(self.n_sentences):
                start = self.begin(sentence)
                for word in range(start, self.bounds[sentence + 1]):
                    allow_interrupt(word)
                    self.add_word(word, UNKNOWN, 0)
                self.best_path(start, &labels[start])
        return result

    def decode_with_margins(self):
        """Each word's best label, its runner-up or -1, and the margin of the one over the other.

        The margin is over the best path that has the runner-up. If all others were cut, it is in
        the word's own scores.
        """
        found = np.full((2, self.layout.n_words), UNKNOWN, dtype=np.int32)
        margins = np.full(self.layout.n_words, np.inf)
        cdef int[::1] labels = found[0], seconds = found[1]
        cdef double[::1] values = margins
        self.keeps_runner_up = True
        cdef vector[double] totals
        cdef const double* through
        cdef const Shortlist* listed
        cdef int sentence, word, start, end, k, own
        with nogil:
            for sentence in range(self.n_sentences):
                allow_interrupt(0)
                start, end = self.begin(sentence), self.bounds[sentence + 1]
                for word in range(start, end):
                    self.add_word(word, UNKNOWN, 0)
                self.best_path(start, &labels[start])
                totals.resize(MAX_LISTED * (end - start))
                best_through(end - start, self.sizes.data(), self.blocks.data(), totals.data())
                through = totals.data()
                for word in range(start, end):
                    listed, own = &self.shortlists[word - start + 2], self.path[word - start]
                    if listed.size == 1 and self.label_sets.size(self.set_ids[word]) > 1:
                        seconds[word] = listed.labels[1]  # A cut leaves it in place.
                        values[word] = listed.scores[0] - listed.scores[1]
                    for k in range(listed.size):
                        if k != own and through[own] - through[k] < values[word]:
                            seconds[word] = listed.labels[k]
                            values[word] = through[own] - through[k]
                    through += listed.size
        return found[0], found[1], margins

    cdef int begin(self, int sentence) except -1 nogil:
        cdef Shortlist before
        before.size, before.labels[0] = 1, BEFORE_START
        self.shortlists.assign(2, before)
        return self.bounds[sentence]

    cdef int add_word(self, int word, int right, float margin) except -1 nogil:
        """Shortlist a word's labels, with the margin on all but the right one.

        The right label is always listed. Returns whether it needed that help.
        """
        cdef const int* label_set = self.label_sets.items(self.set_ids[word])
        cdef int k, place, n_labels = self.label_sets.size(self.set_ids[word])
        cdef float* scores = self.own_scores.data()
        cdef float right_score = -INFINITY
        cdef Shortlist best
        best.size = 0
        scores[0] = 0
        if n_labels > 1:
            self.alone.score_some(self.row_after(word, 0, 0), label_set, n_labels, scores)
        for k in range(n_labels if right != UNKNOWN else 0):
            if label_set[k] == right:
                scores[k] -= margin
                right_score = scores[k]
        cdef float floor = -INFINITY
        if not self.keeps_runner_up:  # Most labels can then be cut without being ranked.
            for k in range(n_labels):
                floor = max(floor, scores[k])
            floor -= self.reach
        for k in range(n_labels):
            if scores[k] < floor or best.size == BEAM and scores[k] <= best.scores[BEAM - 1]:
                continue
            place = min(best.size, BEAM - 1)
            best.size = place + 1
            while place > 0 and scores[k] > best.scores[place - 1]:
                best.scores[place] = best.scores[place - 1]
                best.labels[place] = best.labels[place - 1]
                place -= 1
            best.scores[place], best.labels[place] = scores[k], label_set[k]
        while best.size > 1 and best.scores[best.size - 1] < best.scores[0] - self.reach:
            best.size -= 1
        cdef bint missed = right_score > -INFINITY and enlist(&best, right, right_score)
        if self.joints:
            self.keep_open(&best, label_set, n_labels)
        self.shortlists.push_back(best)
        return missed

    cdef void keep_open(self, Shortlist* listed, const int* label_set, int n_labels) noexcept nogil:
        """List the best label that needs no neighbour, so that some path is always valid."""
        cdef int k, best = -1
        for k in range(n_labels):
            if self.before(label_set[k]) == self.after(label_set[k]) == CLOSED and (
                best < 0 or self.own_scores[k] > self.own_scores[best]
            ):
                best = k
        if best >= 0:
            enlist(listed, label_set[best], self.own_scores[best])

    cdef inline int before(self, int label) noexcept nogil:
        return self.joints[2 * label]

    cdef inline int after(self, int label) noexcept nogil:
        return CLOSED if label == BEFORE_START else self.joints[2 * label + 1]

    cdef inline bint fit(self, int label, int following) noexcept nogil:
        return not self.joints or self.after(label) == self.before(following)

    cdef int best_path(self, int start, int* labels) except -1 nogil:
        cdef int i, n = self.shortlists.size() - 2
        self.blocks.clear()
        self.sizes.resize(n)
        self.path.resize(n)
        for i in range(n):
            allow_interrupt(i + 1)
            self.sizes[i] = self.shortlists[i + 2].size
            self.add_block(start + i, &self.shortlists[i], i == n - 1)
        viterbi(n, self.sizes.data(), self.blocks.data(), self.path.data())
        for i in range(n):
            labels[i] = self.shortlists[i + 2].labels[self.path[i]]
        return 0

    cdef int add_block(self, int word, const Shortlist* three, bint is_last) except -1 nogil:
        """Score a word's labels after each pair of labels. What no path can avoid is skipped."""
        cdef float paired[MAX_LISTED][MAX_LISTED]
        cdef float tripled[MAX_LISTED]
        cdef const uint32_t* row
        cdef int a, b, c, n_labels = three[2].size
        cdef bint pairs_vary = three[1].size * n_labels > 1
        cdef bint triples_vary = pairs_vary or three[0].size > 1
        triples_vary &= not self.after_two.conjunctions.empty()
        for b in range(three[1].size):
            paired[b][0] = 0
            if pairs_vary:
                row = self.row_after(word, 0, three[1].labels[b])
                self.after_one.score_some(row, three[2].labels, n_labels, paired[b])
            for c in range(n_labels if self.joints else 0):
                if not self.fit(three[1].labels[b], three[2].labels[c]) or (
                    is_last and self.after(three[2].labels[c]) != CLOSED
                ):
                    paired[b][c] = -INFINITY
        for c in range(n_labels):
            tripled[c] = 0
        for a in range(three[0].size):
            for b in range(three[1].size):
                if triples_vary and (
                    three[1].labels[b] == BEFORE_START
                    or self.fit(three[0].labels[a], three[1].labels[b])
                ):
                    row = self.row_after(word, three[0].labels[a], three[1].labels[b])
                    self.after_two.score_some(row, three[2].labels, n_labels, tripled)
                for c in range(n_labels):
                    self.blocks.push_back(three[2].scores[c] + paired[b][c] + tripled[c])
        return 0

    cdef const uint32_t* row_after(self, int word, int two_back, int one_back) noexcept nogil:
        cdef size_t width = self.row.size()
        if word != self.word_in_row:
            self.layout.fill(self.row.data(), 0, word)
            self.word_in_row = word
        self.row[width - 2], self.row[width - 1] = two_back, one_back
        return self.row.data()


cdef class SequenceProblem(Problem):
    """Each sentence is an example. Where a right label is unknown, the prediction stands in."""

    cdef Lattice lattice
    cdef const int[::1] right
    cdef float margin
    cdef vector[int] target, predicted  # Each starts with two labels from before the start.

    def __init__(self, Lattice lattice not None, right):
        super().__init__(lattice.scorers, lattice.n_sentences)
        n_labels = lattice.label_sets.n_labels
        if len(right) != lattice.layout.n_words or np.any((right < UNKNOWN) | (right >= n_labels)):
            raise EslError("Expected a known label, or -1, for each word.")
        self.lattice, self.right = lattice, right
        self.margin = sum([learner.margin for learner in self.learners])

    cdef int contrast(self, int sentence) except -1 nogil:
        cdef int start = self.lattice.begin(sentence)
        cdef int i, right, n = self.lattice.bounds[sentence + 1] - start, n_wrong = 0
        for i in range(start, start + n):
            if self.lattice.add_word(i, self.right[i], self.margin):
                # The cut would have lost this word, whatever its neighbours' labels.
                self.push(self.lattice.alone, i, 0, 0, self.right[i], 1)
                self.push(self.lattice.alone, i, 0, 0, self.lattice.shortlists.back().labels[0], -1)
        self.predicted.assign(n + 2, BEFORE_START)
        self.lattice.best_path(start, self.predicted.data() + 2)
        self.target = self.predicted
        for i in range(n):
            right = self.right[start + i]
            if right != UNKNOWN:
                self.target[i + 2] = right
            n_wrong += self.contrast_word(start + i, &self.target[i], &self.predicted[i])
        return n_wrong

    cdef int contrast_word(self, int word, const int* target, const int* predicted) except -1 nogil:
        """Update the parts that end at a word, given both paths' last three labels."""
        cdef bint wrong = target[2] != predicted[2]
        if wrong:
            self.push_both(self.lattice.alone, word, target, predicted)
        if wrong or target[1] != predicted[1]:
            self.push_both(self.lattice.after_one, word, target, predicted)
        if wrong or target[1] != predicted[1] or target[0] != predicted[0]:
            self.push_both(self.lattice.after_two, word, target, predicted)
        return wrong

    cdef int push_both(
        self, Scorer learner, int word, const int* target, const int* predicted
    ) except -1 nogil:
        self.push(learner, word, target[0], target[1], target[2], 1)
        return self.push(learner, word, predicted[0], predicted[1], predicted[2], -1)

    cdef int push(
        self, Scorer learner, int word, int two_back, int one_back, int label, int direction
    ) except -1 nogil:
        cdef const uint32_t* row = self.lattice.row_after(word, two_back, one_back)
        return (<Learner>learner).push(row, label, direction)
