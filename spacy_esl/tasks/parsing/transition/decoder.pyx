"""Parse by moves: one model scores them, and another labels each arc as it is made."""

cimport cython
from libc.math cimport INFINITY

from spacy_esl._util.buffers cimport all_within, ints_of, values_of
from spacy_esl._util.polling cimport allow_interrupt
from spacy_esl.decode.transitions.state cimport Word, reset
from spacy_esl.decode.transitions.system cimport LEFT, N_SLOTS, RIGHT, SHIFT, bit

import numpy as np

from spacy_esl.errors import EslError
from spacy_esl.tasks.parsing.transition.states import LABEL_ROLES, MOVE_ROLES


@cython.final
cdef class TransitionDecoder:
    """Takes states of a batch's sentences one move further.

    An arc's candidate labels are the set `2 * class + side`, by the class of its dependent, with
    side 1 if that follows its head in the text.
    """

    def __init__(
        self, System system not None, ParserFeatures words not None, bint backward,
        Scorer move_scorer not None, Scorer label_scorer not None, LabelSets label_sets not None
    ):
        if not int(system.moves).bit_length() <= move_scorer.n_labels <= N_MOVES:
            raise EslError("The model does not score this transition system's moves.")
        if label_sets.n_labels != label_scorer.n_labels or not all_within(
            words.class_of, words.n_words, 0, label_sets.n_sets // 2
        ):
            raise EslError("Every class of word needs candidate labels for each side.")
        self.system, self.words, self.backward = system, words, backward
        self.label_sets = label_sets
        self.move_scorer, self.label_scorer = move_scorer, label_scorer
        self.move_rows = StateRows(words, move_scorer.features, MOVE_ROLES)
        self.label_rows = StateRows(words, label_scorer.features, LABEL_ROLES)
        self.move_row.resize(move_scorer.width)
        self.label_row.resize(label_scorer.width)
        self.label_scores.resize(label_scorer.n_labels)

    cdef int start(self, State* state, int sentence) except -1 nogil:
        cdef int first = self.words.bounds[sentence], end = self.words.bounds[sentence + 1]
        self.reading = Reading(end, -1) if self.backward else Reading(first - 1, 1)
        return reset(state, end - first)

    cdef Moves weigh(self, State* state) noexcept nogil:
        """Score the valid moves, and return them. A forced move scores 0."""
        cdef int slots[N_SLOTS]
        cdef Moves valid = self.system.valid_moves(state)
        cdef int move
        if is_choice(valid):
            self.system.focus(state, slots)
            self.move_rows.fill(self.move_row.data(), state, slots, self.reading)
            self.move_scorer.score_all(self.move_row.data(), self.move_scores)
        else:
            for move in range(N_MOVES):
                self.move_scores[move] = 0
        return valid

    cdef Move best(self, Moves moves) noexcept nogil:
        """The first of these moves with the highest score."""
        cdef float top = -INFINITY
        cdef int move, best = 0
        for move in range(N_MOVES):
            if moves & bit(<Move>move) and self.move_scores[move] > top:
                best, top = move, self.move_scores[move]
        return <Move>best

    cdef int choose_label(self, State* state, Move move) noexcept nogil:
        """The best label for the arc that this move would make. Other moves get 0."""
        if move != LEFT and move != RIGHT:
            return 0
        cdef int slots[N_SLOTS]
        self.system.focus(state, slots)
        if move == LEFT:
            slots[0], slots[1] = slots[1], slots[0]
        cdef int dep = self.place(slots[1])
        self.label_set = 2 * self.words.class_of[dep] + (dep > self.place(slots[0]))
        cdef const int* labels = self.label_sets.items(self.label_set)
        cdef float* scores = self.label_scores.data()
        cdef int k, best = 0, n_labels = self.label_sets.size(self.label_set)
        if n_labels > 1:
            self.label_rows.fill(self.label_row.data(), state, slots, self.reading)
            self.label_scorer.score_some(self.label_row.data(), labels, n_labels, scores)
            for k in range(1, n_labels):
                if scores[k] > scores[best]:
                    best = k
        return labels[best]

    cdef int make(self, State* state, Move move, int label) noexcept nogil:
        """Make a valid move. Return the word that it gave a head, or 0."""
        cdef int child = self.system.apply(state, move)
        if not child:
            return 0
        cdef Word* head = &state.words[state.words[child].head]
        cdef int side = child > state.words[child].head
        state.words[child].label = label + 1
        head.child_labels[side] |= 1u << min(label, 31)  # Labels come commonest first.
        if self.words.is_marker(self.place(child)):
            head.markers[side] = child
        return child


cdef class Beam:
    """Keeps the best few sequences of moves. With a width of 1 it is greedy."""

    def __init__(self, TransitionDecoder decoder not None, int width):
        if width < 1:
            raise EslError("A beam holds one hypothesis or more.")
        self.decoder = decoder
        self.width = width
        self.states.resize(width)

    cdef int start(self, int sentence) except -1 nogil:
        self.hypotheses.assign(1, Hypothesis(0, 0, -1, SHIFT, False))
        return self.decoder.start(&self.states[0], sentence)

    cdef int advance(self) except -1 nogil:
        """Move each unfinished hypothesis on and keep the best. Return whether there were any."""
        cdef Hypothesis parent
        cdef bint moved = False
        self.successors.clear()
        for parent in self.hypotheses:
            if self.decoder.system.is_final(&self.states[parent.state]):
                self.offer(parent)
            else:
                self.expand(parent)
                moved = True
        self.hypotheses.swap(self.successors)

        # One successor takes over its parent's state. The rest copy it over one that has no heir.
        self.n_heirs.assign(self.width, 0)
        for parent in self.hypotheses:
            self.n_heirs[parent.state] += 1
        cdef int k, source, spare = 0
        cdef State* state
        cdef Move move
        for k in range(<int>self.hypotheses.size()):
            source, move = self.hypotheses[k].state, self.hypotheses[k].move
            if self.n_heirs[source] > 1:
                while self.n_heirs[spare]:
                    spare += 1
                self.n_heirs[source] -= 1
                self.n_heirs[spare] = 1
                self.states[spare] = self.states[source]
                self.hypotheses[k].state = spare
            state = &self.states[self.hypotheses[k].state]
            if not self.decoder.system.is_final(state):
                self.decoder.make(state, move, self.decoder.choose_label(state, move))
        return moved

    cdef int expand(self, Hypothesis parent) except -1 nogil:
        cdef Moves valid = self.decoder.weigh(&self.states[parent.state])
        cdef Hypothesis successor = parent
        cdef int move
        for move in range(N_MOVES):
            if valid & bit(<Move>move):
                successor.move = <Move>move
                successor.score = parent.score + self.decoder.move_scores[move]
                self.offer(successor)
        return 0

    cdef int offer(self, Hypothesis successor) except -1 nogil:
        cdef int place = self.successors.size()
        if place < self.width:
            self.successors.push_back(successor)
        elif successor.score > self.successors[place - 1].score:
            place -= 1
        else:
            return 0
        while place and successor.score > self.successors[place - 1].score:
            self.successors[place] = self.successors[place - 1]
            place -= 1
        self.successors[place] = successor
        return 0

    def parse(self, float unit=1):
        """Each word's head within its sentence, its label's number plus 1, and its margin.

        Roots have head and label 0. A word's margin is the least by which a move won while the
        word was in focus, in units of this score. Only greedy parsing measures it: a beam gives 0.
        """
        cdef TransitionDecoder decoder = self.decoder
        cdef int n_words = decoder.words.n_words
        found = np.empty(n_words, np.int32), np.empty(n_words, np.int32)
        least = np.zeros(n_words, np.float32)
        cdef int* heads = ints_of(found[0], n_words)
        cdef int* labels = ints_of(found[1], n_words)
        cdef float* margins = <float*>values_of(least, n_words)
        cdef State* state
        cdef int sentence, word, head, place
        cdef Py_ssize_t n_moves = 0
        with nogil:
            for sentence in range(decoder.words.n_sentences):
                self.start(sentence)
                if self.width == 1:
                    parse_greedily(decoder, &self.states[0], margins)
                else:
                    while self.advance():
                        n_moves += 1
                        allow_interrupt(n_moves)
                state = &self.states[self.hypotheses[0].state]
                for word in range(1, state.n_words + 1):
                    place, head = decoder.place(word), state.words[word].head
                    heads[place] = head and decoder.place(head) - decoder.words.bounds[sentence] + 1
                    labels[place] = state.words[word].label
                    margins[place] /= unit
        return *found, least


cdef int parse_greedily(TransitionDecoder decoder, State* state, float* margins) except -1 nogil:
    cdef int slots[N_SLOTS]
    cdef int k, word
    cdef Moves valid
    cdef Move move
    cdef float margin
    allow_interrupt(0)
    for word in range(1, state.n_words + 1):
        margins[decoder.place(word)] = INFINITY
    while not decoder.system.is_final(state):
        valid = decoder.weigh(state)
        move = decoder.best(valid)
        if is_choice(valid):
            margin = decoder.move_scores[<int>move]
            margin -= decoder.move_scores[<int>decoder.best(valid & ~bit(move))]
            decoder.system.focus(state, slots)
            for k in range(2):
                if slots[k]:
                    word = decoder.place(slots[k])
                    margins[word] = min(margins[word], margin)
        decoder.make(state, move, decoder.choose_label(state, move))
    return 0
