"""Learn moves and labels from an oracle, one move at a time or with a beam."""

from libc.math cimport INFINITY
from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memcpy
from libcpp.vector cimport vector

from spacy_esl.decode.transitions.state cimport Gold, State
from spacy_esl.decode.transitions.system cimport LEFT, N_MOVES, N_SLOTS, Move, Moves, bit
from spacy_esl.decode.trees cimport word_on_cycle
from spacy_esl.learn.perceptron cimport Learner, Problem
from spacy_esl._util.polling cimport allow_interrupt
from spacy_esl.tasks.parsing.transition.decoder cimport (
    Beam, Hypothesis, TransitionDecoder, is_choice
)

import numpy as np

from spacy_esl.errors import EslError

cdef float EXPLORATION = 0.9  # How often training follows a mistake, where the oracle can.


cdef class Oracle:
    """Knows the right moves and labels for a decoder's sentences.

    `heads` make a single-rooted tree of each. Nothing is learned about a word whose head is only
    `guessed`, nor from a label of -1.
    """

    cdef TransitionDecoder decoder
    cdef vector[Gold] golds
    cdef Gold* gold  # The current sentence's.
    cdef const int[::1] labels
    cdef const uint8_t[::1] guessed

    def __init__(self, TransitionDecoder decoder not None, const int[::1] heads, labels, guessed):
        if not len(heads) == len(labels) == len(guessed) == decoder.words.n_words:
            raise EslError("Expected a head and a label for each word.")
        self.decoder = decoder
        self.labels = labels
        self.guessed = guessed.view(np.uint8)
        self.golds.resize(decoder.words.n_sentences)
        cdef vector[int] tree
        cdef State state
        cdef int sentence, word, head, n, n_roots
        for sentence in range(<int>self.golds.size()):
            decoder.start(&state, sentence)
            n, n_roots = state.n_words, 0
            tree.clear()
            for word in range(1, n + 1):
                head = heads[decoder.place(word)]
                if not 0 <= head <= n:
                    raise EslError(f"Sentence {sentence + 1} has a head outside it.")
                tree.push_back(n + 1 - head if head and decoder.backward else head)
                n_roots += head == 0
            if n_roots != 1 or word_on_cycle(tree.data(), n):
                raise EslError(f"Sentence {sentence + 1} is not a tree with one root.")
            decoder.system.prepare(&self.golds[sentence], tree.data(), n)

    cdef int start(self, State* state, int sentence) except -1 nogil:
        self.gold = &self.golds[sentence]
        return self.decoder.start(state, sentence)

    cdef Moves correct(self, State* state) noexcept nogil:
        return self.decoder.system.correct_moves(state, self.gold)

    cdef bint is_sure(self, State* state) noexcept nogil:
        """Whether the corpus gives the heads of both words in focus."""
        cdef int slots[N_SLOTS]
        self.decoder.system.focus(state, slots)
        cdef int word
        for word in slots[:2]:
            if word and self.guessed[self.decoder.place(word)]:
                return False
        return True

    cdef int label_choice(self, const State* state, int child) noexcept nogil:
        """Where on its label set the last arc's right label is, or -1 if it teaches nothing."""
        if not child or state.words[child].head != self.gold.heads[child]:
            return -1
        cdef const int* labels = self.decoder.label_sets.items(self.decoder.label_set)
        cdef int k, n_labels = self.decoder.label_sets.size(self.decoder.label_set)
        for k in range(n_labels if n_labels > 1 else 0):
            if labels[k] == self.labels[self.decoder.place(child)]:
                return k
        return -1

    def demonstrate(self):
        """The choices on the oracle's own path: of moves, then of labels.

        Each is a row, then the right answer, then its label set. A set of moves is their bits.
        """
        cdef TransitionDecoder decoder = self.decoder
        cdef vector[uint32_t] moves, labels
        cdef State state
        cdef Moves valid, correct
        cdef Move move
        cdef int sentence, child, k
        with nogil:
            for sentence in range(<int>self.golds.size()):
                allow_interrupt(0)
                self.start(&state, sentence)
                while not decoder.system.is_final(&state):
                    valid, correct = decoder.weigh(&state), self.correct(&state)
                    move = decoder.best(correct)
                    if valid != correct and self.is_sure(&state):
                        record(moves, decoder.move_row, move, valid & ~correct | bit(move))
                    decoder.choose_label(&state, move)
                    child = decoder.make(&state, move, self.label_of_arc(&state, move))
                    k = self.label_choice(&state, child)
                    if k >= 0:
                        record(
                            labels, decoder.label_row, state.words[child].label - 1,
                            decoder.label_set,
                        )
        return as_table(moves, decoder.move_row.size()), as_table(labels, decoder.label_row.size())

    cdef int label_of_arc(self, State* state, Move move) noexcept nogil:
        cdef int slots[N_SLOTS]
        self.decoder.system.focus(state, slots)
        cdef int child = slots[<int>(move != LEFT)]
        return max(self.labels[self.decoder.place(child)], 0) if child else 0


cdef int record(
    vector[uint32_t]& table, vector[uint32_t]& row, int answer, int label_set
) except -1 nogil:
    table.insert(table.end(), row.begin(), row.end())
    table.push_back(answer)
    table.push_back(label_set)
    return 0


cdef as_table(vector[uint32_t]& values, int width):
    result = np.empty(values.size(), dtype=np.uint32)
    cdef uint32_t[::1] copy = result
    if values.size():
        memcpy(&copy[0], values.data(), values.size() * sizeof(uint32_t))
    return result.reshape(-1, width + 2)


cdef class GreedyProblem(Problem):
    """Each move is contrasted with its best competitor. The decoder's scorers must be learners."""

    cdef Oracle oracle
    cdef TransitionDecoder decoder
    cdef Learner moves, labels
    cdef State state

    def __init__(self, Oracle oracle not None):
        self.oracle, self.decoder = oracle, oracle.decoder
        super().__init__([self.decoder.move_scorer, self.decoder.label_scorer], oracle.golds.size())
        self.moves, self.labels = self.learners

    cdef int contrast(self, int sentence) except -1 nogil:
        cdef State* state = &self.state
        cdef float* scores = self.decoder.move_scores
        cdef Moves valid, correct
        cdef Move move, competitor
        cdef int n_wrong = 0
        self.oracle.start(state, sentence)
        while not self.decoder.system.is_final(state):
            valid, correct = self.decoder.weigh(state), self.oracle.correct(state)
            move, competitor = self.decoder.best(correct), self.decoder.best(valid & ~correct)
            if (
                valid != correct
                and scores[<int>competitor] + self.moves.margin >= scores[<int>move]
                and self.oracle.is_sure(state)
            ):
                self.moves.push(self.decoder.move_row.data(), move, 1)
                self.moves.push(self.decoder.move_row.data(), competitor, -1)
                n_wrong += 1
                if self.decoder.system.has_dynamic_oracle and self.moves.uniform() < EXPLORATION:
                    if scores[<int>competitor] > scores[<int>move]:
                        move = competitor
            n_wrong += self.make(move)
        return n_wrong

    cdef int make(self, Move move) except -1 nogil:
        """Make a move, and learn its arc's label. Return whether that needed an update."""
        cdef int label = self.decoder.choose_label(&self.state, move)
        cdef int child = self.decoder.make(&self.state, move, label)
        cdef int right = self.oracle.label_choice(&self.state, child)
        if right < 0:
            return 0
        cdef const int* label_set = self.decoder.label_sets.items(self.decoder.label_set)
        cdef float* scores = self.decoder.label_scores.data()
        cdef int k, competitor = right == 0
        for k in range(self.decoder.label_sets.size(self.decoder.label_set)):
            if k != right and scores[k] > scores[competitor]:
                competitor = k
        if scores[right] > scores[competitor] + self.labels.margin:
            return 0
        self.labels.push(self.decoder.label_row.data(), label_set[right], 1)
        self.labels.push(self.decoder.label_row.data(), label_set[competitor], -1)
        return 1


cdef struct Step:
    # A state in which some hypothesis had a choice, and the move that led there.
    int previous
    Move arrived_by
    int row  # Where its row starts in `TracedBeam.rows`, or -1 if it teaches nothing.


cdef class TracedBeam(Beam):
    """A beam that remembers its rows, and adds a margin to each move that the oracle refuses."""

    cdef Oracle oracle
    cdef float margin
    cdef vector[Step] steps
    cdef vector[uint32_t] rows

    cdef int start(self, int sentence) except -1 nogil:
        self.steps.clear()
        self.rows.clear()
        return Beam.start(self, sentence)

    cdef int trace(self, Hypothesis parent, State* state, Moves valid) except -1 nogil:
        """Note the state that was just weighed, and return the number of its step."""
        cdef int row = -1
        if is_choice(valid) and self.oracle.is_sure(state):
            row = self.rows.size()
            self.rows.insert(
                self.rows.end(), self.decoder.move_row.begin(), self.decoder.move_row.end()
            )
        self.steps.push_back(Step(parent.step, parent.move, row))
        return self.steps.size() - 1

    cdef int expand(self, Hypothesis parent) except -1 nogil:
        cdef State* state = &self.states[parent.state]
        cdef Moves valid = self.decoder.weigh(state), wrong = 0
        if self.decoder.system.has_dynamic_oracle or not parent.flawed:
            wrong = valid & ~self.oracle.correct(state)
        cdef int move, step = self.trace(parent, state, valid)
        cdef bint refused
        cdef float score
        for move in range(N_MOVES):
            if valid & bit(<Move>move):
                refused = (wrong & bit(<Move>move)) != 0
                score = parent.score + self.decoder.move_scores[move] + refused * self.margin
                self.offer(
                    Hypothesis(score, parent.state, step, <Move>move, parent.flawed or refused)
                )
        return 0


cdef class BeamProblem(GreedyProblem):
    """Updates where the beam's best is furthest ahead of the oracle's path.

    See Huang, Fayong and Guo, "Structured Perceptron with Inexact Search".
    """

    cdef TracedBeam beam

    def __init__(self, Oracle oracle not None, int width):
        super().__init__(oracle)
        self.beam = TracedBeam(self.decoder, width)
        self.beam.oracle = oracle
        self.beam.margin = self.moves.margin

    cdef int contrast(self, int sentence) except -1 nogil:
        cdef State* state = &self.state
        self.oracle.start(state, sentence)
        self.beam.start(sentence)
        cdef Hypothesis guided = self.beam.hypotheses[0]
        cdef Hypothesis leader, target = guided, prediction = guided
        cdef float violation = -INFINITY
        cdef Moves valid
        cdef bint moved = True
        while moved:
            moved = self.beam.advance()
            if not self.decoder.system.is_final(state):
                valid = self.decoder.weigh(state)
                guided.step = self.beam.trace(guided, state, valid)
                guided.move = self.decoder.best(self.oracle.correct(state))
                guided.score += self.decoder.move_scores[<int>guided.move]
                self.make(guided.move)
                moved = True
            leader = self.beam.hypotheses[0]
            if leader.flawed and leader.score - guided.score >= violation:
                violation, target, prediction = leader.score - guided.score, guided, leader
        if violation < 0:
            return 0
        self.push_path(target, 1)
        self.push_path(prediction, -1)
        return 1

    cdef int push_path(self, Hypothesis end, int direction) except -1 nogil:
        cdef Step step = Step(end.step, end.move, -1)
        cdef Move move
        while step.previous >= 0:
            move, step = step.arrived_by, self.beam.steps[step.previous]
            if step.row >= 0:
                self.moves.push(&self.beam.rows[step.row], move, direction)
        return 0
