"""Score the parts of each sentence's candidate graph, find the best tree, and learn from it."""

from libc.stdint cimport uint32_t
from libcpp.vector cimport vector

from spacy_esl._util.buffers cimport all_within, checked_bounds, ints_of
from spacy_esl._util.polling cimport allow_interrupt
from spacy_esl.decode.edmonds cimport chu_liu_edmonds
from spacy_esl.decode.eisner cimport eisner
from spacy_esl.decode.graph cimport Graph, find_arc
from spacy_esl.decode.hill_climbing cimport climb
from spacy_esl.decode.parts cimport Parts, PartScores, find_tree_parts, list_parts
from spacy_esl.decode.second_order cimport second_order
from spacy_esl.learn.perceptron cimport Learner, Problem
from spacy_esl.learn.scorer cimport Scorer
from spacy_esl.tasks.parsing.arcs cimport ArcRows

import numpy as np

from spacy_esl.errors import EslError
from spacy_esl.tasks.parsing.parser import GRAPH_ALGORITHMS

cdef enum:
    CHU_LIU_EDMONDS, EISNER, SECOND_ORDER

cdef float DECISIVE = 1e5  # A bonus that outweighs any model's score.


cdef class TreeSearch:
    """A scorer and its rows for arcs and, at second order, for siblings and grandparents.

    `candidates` must hold a projective tree for each sentence. A second-order tree gives up
    projectivity for a change of head that gains more than `threshold`.
    """

    cdef int algorithm
    cdef float threshold
    cdef Scorer arc_scorer, sibling_scorer, grandparent_scorer
    cdef ArcRows arc_rows, sibling_rows, grandparent_rows
    cdef object candidates
    cdef int n_words, n_sentences
    cdef const int* bounds
    cdef const int* all_first_arcs
    cdef const int* all_heads
    cdef const int* all_standings
    # The sentence in hand.
    cdef int start
    cdef const int* standings
    cdef Graph graph
    cdef Parts parts
    cdef vector[int] first_arc
    cdef vector[float] arc_scores, sibling_scores, grandparent_scores
    cdef vector[uint32_t] row

    def __init__(self, algorithm, scorers, rows, candidates, float threshold):
        self.algorithm = GRAPH_ALGORITHMS.index(algorithm)
        self.threshold = max(threshold, 0)
        for scorer, each in zip(scorers, rows, strict=True):
            if scorer.features != each.layout.features or each.layout.n_words != len(candidates):
                raise EslError("The rows are not those of this scorer and these sentences.")
        self.arc_scorer, self.arc_rows = scorers[0], rows[0]
        if self.algorithm == SECOND_ORDER:
            self.sibling_scorer, self.grandparent_scorer = scorers[1:]
            self.sibling_rows, self.grandparent_rows = rows[1:]
        self.row.resize(max([scorer.width for scorer in scorers]) + 1)
        self.take_candidates(candidates)

    cdef int take_candidates(self, candidates) except -1:
        cdef int sentence, first, n_arcs = len(candidates.heads)
        self.candidates, self.n_words = candidates, len(candidates)
        self.n_sentences = len(candidates.bounds) - 1
        self.bounds = checked_bounds(candidates.bounds, self.n_words)
        self.all_first_arcs = checked_bounds(candidates.first_arc, n_arcs)
        self.all_heads = ints_of(candidates.heads, n_arcs)
        self.all_standings = ints_of(candidates.standings, n_arcs)
        for sentence in range(self.n_sentences):
            first = self.all_first_arcs[self.bounds[sentence]]
            if not all_within(
                self.all_heads + first, self.all_first_arcs[self.bounds[sentence + 1]] - first,
                0, self.bounds[sentence + 1] - self.bounds[sentence] + 1
            ):
                raise EslError("Every word needs candidate heads within its sentence.")
        return 0

    def parse(self):
        """Each word's head, int32[n_words]."""
        result = np.empty(self.n_words, np.int32)
        cdef int* heads = ints_of(result, self.n_words)
        cdef vector[int] chosen
        cdef int sentence, word
        with nogil:
            for sentence in range(self.n_sentences):
                allow_interrupt(0)
                self.score_sentence(sentence)
                self.decode(self.arc_scores.data(), chosen)
                for word in range(1, self.graph.n_words + 1):
                    heads[self.start + word - 1] = self.graph.heads[chosen[word]]
        return result

    cdef int score_sentence(self, int sentence) except -1 nogil:
        self.start = self.bounds[sentence]
        cdef int word, arc, n = self.bounds[sentence + 1] - self.start
        cdef int offset = self.all_first_arcs[self.start]
        self.first_arc.assign(1, 0)
        for word in range(self.start, self.start + n + 1):
            self.first_arc.push_back(self.all_first_arcs[word] - offset)
        self.graph = Graph(n, self.first_arc.data(), &self.all_heads[offset])
        self.standings = &self.all_standings[offset]

        self.arc_scores.assign(self.first_arc.back(), 0)
        for word in range(1, n + 1):
            if not self.is_forced(word):
                self.arc_rows.fill_dep(self.row.data(), self.in_batch(word))
                for arc in range(self.first_arc[word], self.first_arc[word + 1]):
                    self.fill_arc(self.arc_rows, word, arc)
                    self.arc_scores[arc] = self.arc_scorer.score_one(
                        self.fill_other(self.arc_rows, word, arc, -1)
                    )
        if self.algorithm != SECOND_ORDER:
            return 0
        list_parts(&self.graph, &self.parts)
        self.sibling_scores.assign(self.parts.sibling_arcs.size(), 0)
        self.grandparent_scores.assign(self.parts.grandparent_arcs.size(), 0)
        for word in range(1, n + 1):
            self.score_siblings(word)
            self.score_grandparents(word)
        return 0

    cdef inline bint is_forced(self, int word) noexcept nogil:
        """Whether a word has one candidate. Parts that are in every tree, or none, score 0."""
        return self.first_arc[word + 1] - self.first_arc[word] == 1

    cdef void score_siblings(self, int word) noexcept nogil:
        cdef int arc, part, first, end
        self.sibling_rows.fill_dep(self.row.data(), self.in_batch(word))
        for arc in range(self.first_arc[word], self.first_arc[word + 1]):
            end = self.parts.first_sibling[arc + 1]
            first = end - 1
            # A sibling that is certain hides all those nearer to the head.
            while self.sibling(first) >= 0 and not self.is_forced(self.sibling(first)):
                first -= 1
            if end - first > 1 or not self.is_forced(word):
                self.fill_arc(self.sibling_rows, word, arc)
                for part in range(first, end):
                    self.sibling_scores[part] = self.sibling_scorer.score_one(
                        self.fill_other(self.sibling_rows, word, arc, self.sibling(part))
                    )

    cdef void score_grandparents(self, int word) noexcept nogil:
        cdef int arc, part, first, end
        self.grandparent_rows.fill_dep(self.row.data(), self.in_batch(word))
        for arc in range(self.first_arc[word], self.first_arc[word + 1]):
            first, end = self.parts.first_grandparent[arc], self.parts.first_grandparent[arc + 1]
            if end - first > 1 or not self.is_forced(word):
                self.fill_arc(self.grandparent_rows, word, arc)
                for part in range(first, end):
                    self.grandparent_scores[part] = self.grandparent_scorer.score_one(
                        self.fill_other(self.grandparent_rows, word, arc, self.grandparent(part))
                    )

    cdef int decode(self, const float* arc_scores, vector[int]& chosen) except -1 nogil:
        cdef PartScores scores
        cdef bint found
        chosen.resize(self.graph.n_words + 1)
        if self.algorithm == CHU_LIU_EDMONDS:
            found = chu_liu_edmonds(&self.graph, arc_scores, chosen.data())
        elif self.algorithm == EISNER:
            found = eisner(&self.graph, arc_scores, chosen.data())
        else:
            scores = PartScores(
                arc_scores, self.sibling_scores.data(), self.grandparent_scores.data()
            )
            found = second_order(&self.graph, &self.parts, &scores, chosen.data())
            if found:
                climb(&self.graph, &self.parts, &scores, self.threshold, chosen.data())
        if not found:
            with gil:
                raise EslError("The candidate arcs hold no tree.")
        return 0

    cdef inline void fill_arc(self, ArcRows rows, int word, int arc) noexcept nogil:
        cdef int head = self.in_batch(self.graph.heads[arc])
        rows.fill_arc(self.row.data(), head, self.in_batch(word), self.standings[arc])

    cdef inline const uint32_t* fill_other(
        self, ArcRows rows, int word, int arc, int other
    ) noexcept nogil:
        cdef int head = self.in_batch(self.graph.heads[arc])
        rows.fill_other(self.row.data(), head, self.in_batch(word), self.in_batch(other))
        return self.row.data()

    cdef const uint32_t* fill(self, ArcRows rows, int word, int arc, int other) noexcept nogil:
        """The row of an arc into a word, with another node, or with none if that is -1."""
        rows.fill_dep(self.row.data(), self.in_batch(word))
        self.fill_arc(rows, word, arc)
        return self.fill_other(rows, word, arc, other)

    cdef inline int sibling(self, int part) noexcept nogil:
        cdef int inner = self.parts.sibling_arcs[part]
        return self.parts.words[inner] if inner >= 0 else -1

    cdef inline int grandparent(self, int part) noexcept nogil:
        return self.graph.heads[self.parts.grandparent_arcs[part]]

    cdef inline int in_batch(self, int node) noexcept nogil:
        if node > 0:
            return self.start + node - 1
        return self.arc_rows.layout.root if node == 0 else self.arc_rows.layout.nobody

    cdef inline const uint32_t* arc_row(self, int word, int arc) noexcept nogil:
        return self.fill(self.arc_rows, word, arc, -1)

    cdef inline const uint32_t* sibling_row(self, int arc, int part) noexcept nogil:
        return self.fill(self.sibling_rows, self.parts.words[arc], arc, self.sibling(part))

    cdef inline const uint32_t* grandparent_row(self, int arc, int part) noexcept nogil:
        return self.fill(self.grandparent_rows, self.parts.words[arc], arc, self.grandparent(part))


cdef struct Tree:
    vector[int] arcs
    vector[int] siblings
    vector[int] grandparents


cdef int find_parts(TreeSearch search, Tree* tree) except -1 nogil:
    tree.siblings.resize(tree.arcs.size())
    tree.grandparents.resize(tree.arcs.size())
    find_tree_parts(
        &search.graph, &search.parts, tree.arcs.data(), tree.siblings.data(),
        tree.grandparents.data()
    )
    return 0


cdef class CompetitorSearch(TreeSearch):
    """Finds the best trees in which a word has another head, by decoding again."""

    cdef vector[float] adjusted
    cdef Tree best, competitor

    def margins(self):
        """Each word's head, and its tree's margin over the best that gives it another, if any."""
        margins = np.full(self.n_words, np.inf)
        result = np.empty(len(margins), dtype=np.int32)
        cdef int[::1] heads = result
        cdef double[::1] values = margins
        cdef int sentence, word
        cdef double score
        with nogil:
            for sentence in range(self.n_sentences):
                score = self.begin(sentence)
                for word in range(1, self.graph.n_words + 1):
                    heads[self.start + word - 1] = self.graph.heads[self.best.arcs[word]]
                    allow_interrupt(word - 1)
                    if self.find_competitor(word, -1):
                        values[self.start + word - 1] = score - self.total(&self.competitor)
        return result, margins

    def trees(self, int word, int head=-1):
        """The first sentence's tree, and the best that gives `word` this head or any other.

        The second is None if the candidates hold no such tree.
        """
        if not self.n_sentences or not 0 < word <= self.bounds[1]:
            raise EslError(f"The sentence has no word {word}.")
        self.begin(0)
        found = self.find_competitor(word, head)
        return self.heads_of(&self.best), self.heads_of(&self.competitor) if found else None

    cdef heads_of(self, const Tree* tree):
        heads = [self.graph.heads[tree.arcs[word]] for word in range(1, self.graph.n_words + 1)]
        return np.array(heads, dtype=np.int32)

    cdef double begin(self, int sentence) except? -1 nogil:
        self.score_sentence(sentence)
        self.decode(self.arc_scores.data(), self.best.arcs)
        return self.total(&self.best)

    cdef int find_competitor(self, int word, int head) except -1 nogil:
        """A penalty, unlike a ban, leaves a projective tree from which to climb to another."""
        cdef int arc, own = self.best.arcs[word]
        if self.is_forced(word):
            return False
        self.adjusted = self.arc_scores
        for arc in range(self.first_arc[word], self.first_arc[word + 1]):
            if arc == own or 0 <= head != self.graph.heads[arc]:
                self.adjusted[arc] -= DECISIVE
        self.decode(self.adjusted.data(), self.competitor.arcs)
        arc = self.competitor.arcs[word]
        return self.adjusted[arc] == self.arc_scores[arc]

    cdef double total(self, Tree* tree) except? -1 nogil:
        cdef double score = 0
        cdef int word
        for word in range(1, self.graph.n_words + 1):
            score += self.arc_scores[tree.arcs[word]]
        if self.algorithm == SECOND_ORDER:
            find_parts(self, tree)
            for word in range(1, self.graph.n_words + 1):
                score += self.sibling_scores[tree.siblings[word]]
                if tree.grandparents[word] >= 0:
                    score += self.grandparent_scores[tree.grandparents[word]]
        return score


cdef class TreeProblem(Problem):
    """Each sentence is an example.

    Where a gold head is unknown or was pruned, the target is latent: the best tree among those
    that have the most gold arcs.
    """

    cdef TreeSearch search
    cdef const int[::1] gold_heads
    cdef float margin
    cdef vector[float] adjusted
    cdef Tree target, predicted

    def __init__(self, algorithm, learners, rows, candidates, float threshold, gold_heads):
        super().__init__(learners, len(candidates.bounds) - 1)
        if len(gold_heads) != len(candidates):
            raise EslError("Expected a head, or -1, for each word.")
        self.search = TreeSearch(algorithm, learners, rows, candidates, threshold)
        self.gold_heads = gold_heads
        self.margin = sum([learner.margin for learner in learners])

    cdef int contrast(self, int sentence) except -1 nogil:
        self.search.score_sentence(sentence)
        cdef const int* gold = &self.gold_heads[self.search.start]
        cdef int word, n = self.search.graph.n_words, n_wrong = 0
        cdef bint latent = False
        self.target.arcs.resize(n + 1)
        for word in range(1, n + 1):
            self.target.arcs[word] = find_arc(&self.search.graph, gold[word - 1], word)
            latent |= self.target.arcs[word] < 0
        self.decode_with_bonus(-self.margin, self.predicted.arcs)
        if latent:
            self.decode_with_bonus(DECISIVE, self.target.arcs)
        for word in range(1, n + 1):
            if self.target.arcs[word] != self.predicted.arcs[word]:
                n_wrong += 1
                self.push_arc(word, self.target.arcs[word], 1)
                self.push_arc(word, self.predicted.arcs[word], -1)
        if n_wrong and self.search.algorithm == SECOND_ORDER:
            find_parts(self.search, &self.target)
            find_parts(self.search, &self.predicted)
            self.push_parts(&self.target, &self.predicted, 1)
            self.push_parts(&self.predicted, &self.target, -1)
        return n_wrong

    cdef int decode_with_bonus(self, float bonus, vector[int]& chosen) except -1 nogil:
        """Decode with a bonus on the gold arcs that are in `target`."""
        cdef int word
        self.adjusted = self.search.arc_scores
        for word in range(1, self.search.graph.n_words + 1):
            if self.target.arcs[word] >= 0:
                self.adjusted[self.target.arcs[word]] += bonus
        return self.search.decode(self.adjusted.data(), chosen)

    cdef int push_arc(self, int word, int arc, int direction) except -1 nogil:
        return (<Learner>self.search.arc_scorer).push(self.search.arc_row(word, arc), 0, direction)

    cdef int push_parts(self, const Tree* tree, const Tree* other, int direction) except -1 nogil:
        """Push the second-order parts that one tree has and the other lacks."""
        cdef const uint32_t* row
        cdef int word
        for word in range(1, self.search.graph.n_words + 1):
            if tree.siblings[word] != other.siblings[word]:
                row = self.search.sibling_row(tree.arcs[word], tree.siblings[word])
                (<Learner>self.search.sibling_scorer).push(row, 0, direction)
            if tree.grandparents[word] >= 0 and tree.grandparents[word] != other.grandparents[word]:
                row = self.search.grandparent_row(tree.arcs[word], tree.grandparents[word])
                (<Learner>self.search.grandparent_scorer).push(row, 0, direction)
        return 0
