"""Predict and learn trees of mentions.

See Fernandes, dos Santos and Milidiú, "Latent Trees for Coreference Resolution".
"""

from cpython.ref cimport PyObject
from libc.math cimport INFINITY
from libc.stdint cimport uint32_t
from libcpp.vector cimport vector

from spacy_esl._util.buffers cimport flags_of, ints_of
from spacy_esl._util.polling cimport allow_interrupt
from spacy_esl.decode.antecedents cimport Losses, best_arc, costly_arc, latent_arc
from spacy_esl.learn.perceptron cimport Learner, Problem
from spacy_esl.learn.scorer cimport Scorer
from spacy_esl.tasks.coref.beliefs cimport Beliefs
from spacy_esl.tasks.coref.mentions cimport Mentions
from spacy_esl.tasks.coref.pairs cimport MOST_ARCS, Pairs
from spacy_esl.tasks.coref.records cimport N_RANKERS, Arc

import numpy as np

from spacy_esl.errors import EslError

cdef enum:
    OPEN = -2

cdef float TEMPERATURE = 0.18  # Of a softmax over arcs, for each template.

UNDECIDED = OPEN  # In a preset tree, for a mention that may hang from anything.


cdef class ArcScorer:
    """`scorers` has one for each of `RANKERS`, and all read the same features."""

    cdef tuple owners  # Keeps `scorers` alive.
    cdef PyObject* scorers[<int>N_RANKERS]
    cdef Pairs pairs
    cdef vector[uint32_t] row

    def __init__(self, scorers, Pairs pairs not None):
        self.owners, self.pairs = tuple(scorers), pairs
        if len(self.owners) != N_RANKERS:
            raise EslError("Every kind of anaphor needs a model.")
        for ranker, scorer in enumerate(self.owners):
            if (<Scorer?>scorer).width != pairs.width or scorer.n_labels != 1:
                raise EslError("The model does not fit the features of these mentions.")
            self.scorers[ranker] = <PyObject*>scorer
        self.row.resize(pairs.width + 1)

    cdef const uint32_t* describe(self, int anaphor, const Arc* arc) noexcept nogil:
        self.pairs.fill(self.row.data(), anaphor, arc)
        return self.row.data()

    cdef float temperature(self, int anaphor) noexcept nogil:
        cdef PyObject* scorer = self.scorers[<int>self.pairs.mentions[anaphor].ranker]
        return TEMPERATURE * max(<int>(<Scorer>scorer).conjunctions.size(), 1)

    cdef void score(self, int anaphor, const Arc* arcs, int n, float* scores) noexcept nogil:
        cdef PyObject* scorer = self.scorers[<int>self.pairs.mentions[anaphor].ranker]
        cdef int k
        for k in range(n):
            scores[k] = (<Scorer>scorer).score_one(self.describe(anaphor, arcs + k))


cdef const int* checked_tree(tree, int n_mentions) except NULL:
    cdef const int* antecedents = ints_of(tree, n_mentions)
    cdef int anaphor
    for anaphor in range(n_mentions):
        if antecedents[anaphor] >= anaphor:
            raise EslError("Every mention must hang from an earlier one, or from the root.")
    return antecedents


def link(scorers, Pairs pairs not None, preset=None, Beliefs beliefs=None):
    """int32[n_mentions]: each mention's antecedent or -1, decided from left to right.

    The clusters of a `preset` tree may gain mentions, but are neither split nor joined.
    `beliefs` are told of each link that is chosen.
    """
    cdef ArcScorer arc_scorer = ArcScorer(scorers, pairs)
    if beliefs is not None and beliefs.mentions is not pairs.owner:
        raise EslError("The beliefs are about other mentions.")
    cdef const int* given = NULL
    if preset is not None:
        given = checked_tree(preset, pairs.n_mentions)
    result = np.empty(pairs.n_mentions, np.int32)
    cdef int* tree = ints_of(result, pairs.n_mentions)
    cdef vector[char] has_preset = vector[char](pairs.n_mentions)  # By a cluster's first mention.
    cdef Arc arcs[MOST_ARCS]
    cdef float scores[MOST_ARCS]
    cdef int anaphor, k, n, best
    cdef float temperature
    cdef bint is_preset
    with nogil:
        for anaphor in range(pairs.n_mentions):
            allow_interrupt(anaphor)
            is_preset = given != NULL and given[anaphor] != OPEN
            tree[anaphor] = max(given[anaphor], -1) if is_preset else -1
            n = pairs.propose(anaphor, arcs) if tree[anaphor] < 0 else 0
            if n > 1:
                arc_scorer.score(anaphor, arcs, n, scores)
                for k in range(1, n):
                    if is_preset and has_preset[pairs.entities[arcs[k].antecedent].first]:
                        scores[k] = -INFINITY
                best = best_arc(scores, n)
                tree[anaphor] = arcs[best].antecedent
                if best and beliefs is not None:
                    temperature = arc_scorer.temperature(anaphor)
                    beliefs.note(pairs, anaphor, arcs, scores, n, best, temperature)
            pairs.attach(anaphor, tree[anaphor])
            if is_preset:
                has_preset[pairs.entities[anaphor].first] = True
    return result


def clusters_of(Mentions mentions not None, tree):
    """int32[n_mentions]: each mention's cluster, as the place of its first in the document."""
    cdef int i, first = 0, n = mentions.records.size()
    cdef const int* antecedents = checked_tree(tree, n)
    result = np.empty(n, np.int32)
    cdef int* clusters = ints_of(result, n)
    for i in range(n):
        if mentions.records[i].document != mentions.records[first].document:
            first = i
        clusters[i] = clusters[antecedents[i]] if antecedents[i] >= 0 else i - first
    return result


def linked(tree):
    """bool[n_mentions]: which mentions have an antecedent, or are one."""
    cdef int i, n = len(tree)
    cdef const int* antecedents = checked_tree(tree, n)
    result = np.zeros(n, bool)
    cdef unsigned char* is_linked = flags_of(result, n)
    for i in range(n):
        if antecedents[i] >= 0:
            is_linked[i] = is_linked[antecedents[i]] = True
    return result


cdef class Walk:
    """All the arcs that are met on the way to a given tree.

    Mention i has those from `bounds[i]` up to `bounds[i + 1]`. The root is the antecedent -1.
    """

    cdef readonly Pairs pairs
    cdef vector[Arc] arcs
    cdef vector[int] firsts

    def __init__(self, Pairs pairs not None, tree):
        cdef const int* antecedents = checked_tree(tree, pairs.n_mentions)
        self.pairs = pairs
        cdef int anaphor, n = 0
        with nogil:
            for anaphor in range(pairs.n_mentions):
                allow_interrupt(anaphor)
                self.firsts.push_back(n)
                self.arcs.resize(n + MOST_ARCS)
                n += pairs.propose(anaphor, &self.arcs[n])
                pairs.attach(anaphor, antecedents[anaphor])
        self.firsts.push_back(n)
        self.arcs.resize(n)

    @property
    def bounds(self):
        return np.array(<int[:self.firsts.size()]>self.firsts.data())

    @property
    def antecedents(self):
        result = np.empty(self.arcs.size(), dtype=np.int32)
        cdef int[::1] antecedents = result
        cdef Py_ssize_t k
        for k in range(antecedents.shape[0]):
            antecedents[k] = self.arcs[k].antecedent
        return result

    def rows(self, const int[::1] numbers):
        """uint32[n_numbers, width]: the features of these arcs."""
        if numbers.shape[0] and not 0 <= np.min(numbers) <= np.max(numbers) < self.arcs.size():
            raise EslError(f"There are only {self.arcs.size()} arcs.")
        cdef const Py_ssize_t[::1] anaphors = np.searchsorted(self.bounds, numbers, "right") - 1
        result = np.empty((numbers.shape[0], self.pairs.width), dtype=np.uint32)
        cdef uint32_t[:, ::1] rows = result
        cdef Py_ssize_t i
        with nogil:
            for i in range(numbers.shape[0]):
                self.pairs.fill(&rows[i, 0], anaphors[i], &self.arcs[numbers[i]])
        return result

    def scores(self, scorers):
        """float32[n_arcs]: the score of every arc."""
        cdef ArcScorer arc_scorer = ArcScorer(scorers, self.pairs)
        result = np.empty(self.arcs.size(), dtype=np.float32)
        cdef float[::1] scores = result
        cdef int anaphor, first
        with nogil:
            for anaphor in range(self.pairs.n_mentions):
                allow_interrupt(anaphor)
                first = self.firsts[anaphor]
                arc_scorer.score(
                    anaphor, &self.arcs[first], self.firsts[anaphor + 1] - first, &scores[first]
                )
        return result


cdef class AntecedentProblem(Problem):
    """The best tree has each mention's best arc, so each of the `anaphors` is an example.

    Arcs that are not `is_known` to be right or wrong take no part.
    """

    cdef Learner learner
    cdef ArcScorer arc_scorer
    cdef Walk walk
    cdef const int[::1] anaphors
    cdef const unsigned char[::1] is_right, is_known
    cdef Losses losses

    def __init__(
        self, Learner learner, Walk walk not None, is_right, is_known, anaphors, float root_loss
    ):
        self.arc_scorer = ArcScorer([learner] * N_RANKERS, walk.pairs)
        if not len(is_right) == len(is_known) == <Py_ssize_t>walk.arcs.size():
            raise EslError("Every arc must be right or wrong.")
        if np.any((anaphors < 0) | (anaphors >= walk.pairs.n_mentions)):
            raise EslError(f"There are only {walk.pairs.n_mentions} mentions.")
        super().__init__([learner], len(anaphors))
        self.learner, self.walk, self.anaphors = learner, walk, anaphors
        self.is_right, self.is_known = is_right.view(np.uint8), is_known.view(np.uint8)
        self.losses = Losses(learner.margin, learner.margin * root_loss)

    cdef int contrast(self, int example) except -1 nogil:
        cdef int anaphor = self.anaphors[example]
        cdef int first = self.walk.firsts[anaphor], n = self.walk.firsts[anaphor + 1] - first
        cdef const Arc* arcs = &self.walk.arcs[first]
        cdef const unsigned char* is_right = &self.is_right[first]
        cdef float scores[MOST_ARCS]
        self.arc_scorer.score(anaphor, arcs, n, scores)
        cdef int k
        for k in range(n):
            if not self.is_known[first + k]:
                scores[k] = -INFINITY
        cdef int target = latent_arc(scores, is_right, n)
        cdef int predicted = costly_arc(scores, is_right, n, target, self.losses)
        if predicted == target:
            return 0
        self.learner.push(self.arc_scorer.describe(anaphor, arcs + target), 0, 1)
        self.learner.push(self.arc_scorer.describe(anaphor, arcs + predicted), 0, -1)
        return 1
