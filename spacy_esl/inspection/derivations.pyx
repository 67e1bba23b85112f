"""What a transition parser would have built, had it made one of its moves differently."""

from libc.math cimport INFINITY
from libcpp.algorithm cimport reverse
from libcpp.vector cimport vector

from spacy_esl.decode.transitions.state cimport State
from spacy_esl.decode.transitions.system cimport N_MOVES, N_SLOTS, SHIFT, Move, Moves, bit
from spacy_esl._util.polling cimport allow_interrupt
from spacy_esl.tasks.parsing.transition.decoder cimport (
    Beam, Hypothesis, TransitionDecoder, is_choice
)

import numpy as np

from spacy_esl.errors import EslError


cdef struct Step:
    int before  # Its place in `Alternatives.steps`, or -1.
    Move move


cdef struct Alternative:
    float margin  # Of the parser's own moves over this alternative's.
    int fork  # How many moves they share.
    Move move  # The first that differs.


cdef class Alternatives(Beam):
    """Takes each move that came within `reach` of the one made, and parses on from there.

    A greedy parser's margin is that of its move at the fork. A beam's is over all the moves.
    """

    cdef float reach
    cdef vector[Step] steps
    cdef State present
    # The current sentence's moves and, by word, its head and the best alternative to that.
    cdef vector[int] moves, heads
    cdef vector[Alternative] closest

    def __init__(self, TransitionDecoder decoder not None, int width, float reach):
        super().__init__(decoder, width)
        self.reach = reach

    def margins(self):
        """Each word's head, and its least margin over an alternative with another, or infinity."""
        values = np.empty(self.decoder.words.n_words)
        result = np.empty(len(values), dtype=np.int32)
        cdef int[::1] heads = result
        cdef double[::1] margins = values
        cdef int sentence, word
        with nogil:
            for sentence in range(self.decoder.words.n_sentences):
                self.explore(sentence, -1)
                for word in range(1, <int>self.heads.size()):
                    heads[self.decoder.place(word)] = self.in_text(self.heads[word], sentence)
                    margins[self.decoder.place(word)] = self.closest[word].margin
        return result, values

    def derivations(self, int word, int head=-1):
        """The first sentence's moves and tree, and those that give `word` this head or any other.

        The second pair is None if no alternative does.
        """
        if not self.decoder.words.n_sentences or not 0 < word <= self.decoder.words.bounds[1]:
            raise EslError(f"The sentence has no word {word}.")
        self.start(0)
        self.explore(0, self.in_text(head, 0) if head > 0 else head)
        cdef Alternative alternative = self.closest[self.in_text(word, 0)]
        cdef vector[int] moves = self.moves
        own = moves, self.tree(self.heads)
        if alternative.margin == INFINITY:
            return own, None
        self.decoder.start(&self.present, 0)
        moves.resize(alternative.fork)
        for move in moves:
            self.make(&self.present, move)
        cdef const State* end = self.branch(alternative.move, 0)
        moves.push_back(alternative.move)
        self.best_moves(moves)
        return own, (moves, self.tree([end.words[k].head for k in range(end.n_words + 1)]))

    def replay(self, moves):
        """For each of these moves that is a choice: its number, its row and the pair in focus."""
        cdef int slots[N_SLOTS]
        cdef Moves valid
        self.decoder.start(&self.present, 0)
        for number, move in enumerate(moves):
            if self.decoder.system.is_final(&self.present):
                return
            valid = self.decoder.weigh(&self.present)
            if not 0 <= move < N_MOVES or not valid & bit(move):
                raise EslError(f"Move {number} is not valid.")
            if is_choice(valid):
                self.decoder.system.focus(&self.present, slots)
                pair = self.in_text(slots[0], 0), self.in_text(slots[1], 0)
                yield number, np.array(self.decoder.move_row, dtype=np.uint32), pair
            self.make(&self.present, move)

    cdef int explore(self, int sentence, int wanted) except -1 nogil:
        """Parse, and try each alternative. With a `wanted` head, only changes to that one count."""
        self.start(sentence)
        cdef const State* end = self.finish()
        cdef float scores[N_MOVES]
        cdef float margin, so_far = 0, total = self.hypotheses[0].score
        cdef int word, fork, move, own, head
        cdef Moves valid
        self.moves.clear()
        self.best_moves(self.moves)
        self.heads.resize(end.n_words + 1)
        for word in range(end.n_words + 1):
            self.heads[word] = end.words[word].head
        self.closest.assign(end.n_words + 1, Alternative(INFINITY, 0, SHIFT))

        self.decoder.start(&self.present, sentence)
        for fork in range(<int>self.moves.size()):
            if self.decoder.system.is_final(&self.present):
                break
            allow_interrupt(fork)
            own, valid = self.moves[fork], self.decoder.weigh(&self.present)
            for move in range(N_MOVES):
                scores[move] = self.decoder.move_scores[move]
            for move in range(N_MOVES):
                margin = scores[own] - scores[move]
                if move == own or not valid & bit(<Move>move) or margin > self.reach:
                    continue
                end = self.branch(move, so_far + scores[move])
                if self.width > 1:
                    margin = total - self.hypotheses[0].score
                for word in range(1, end.n_words + 1):
                    head = end.words[word].head
                    if head != self.heads[word] and (wanted < 0 or head == wanted) and (
                        margin < self.closest[word].margin
                    ):
                        self.closest[word] = Alternative(margin, fork, <Move>move)
            so_far += scores[own]
            self.make(&self.present, own)
        return 0

    cdef const State* branch(self, int move, float score) except NULL nogil:
        """Make a move in a copy of the present state, and parse on to the end."""
        self.states[0] = self.present
        self.make(&self.states[0], move)
        self.hypotheses.assign(1, Hypothesis(score, 0, -1, SHIFT, False))
        return self.finish()

    cdef const State* finish(self) except NULL nogil:
        cdef size_t k
        self.steps.clear()
        while self.advance():
            for k in range(self.hypotheses.size()):
                self.steps.push_back(Step(self.hypotheses[k].step, self.hypotheses[k].move))
                self.hypotheses[k].step = self.steps.size() - 1
        return &self.states[self.hypotheses[0].state]

    cdef int best_moves(self, vector[int]& moves) except -1 nogil:
        """Add the best hypothesis's moves. One that finished early repeats its last."""
        cdef int step = self.hypotheses[0].step, first = moves.size()
        while step >= 0:
            moves.push_back(self.steps[step].move)
            step = self.steps[step].before
        reverse(moves.begin() + first, moves.end())
        return 0

    cdef inline void make(self, State* state, int move) noexcept nogil:
        self.decoder.make(state, <Move>move, self.decoder.choose_label(state, <Move>move))

    cdef inline int in_text(self, int word, int sentence) noexcept nogil:
        """A word's number in the text, from that in the order of reading, or the other way."""
        return word and self.decoder.place(word) - self.decoder.words.bounds[sentence] + 1

    cdef tree(self, heads):
        order = range(1, len(heads))
        return np.array([self.in_text(heads[self.in_text(k, 0)], 0) for k in order], dtype=np.int32)
