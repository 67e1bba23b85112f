"""Covington, "A Fundamental Algorithm for Dependency Parsing", with an early SHIFT.

Each word is paired with earlier ones, nearest first, until SHIFT gives up on the rest.
"""

from spacy_esl.decode.transitions.state cimport (
    Gold, State, add_arc, fragment_start, may_detour, pop
)
from spacy_esl.decode.transitions.system cimport (
    BELOW_1, BELOW_2, EXTRA_1, EXTRA_2, LEFT, LEFT_WORD, NO_ARC, RIGHT, SHIFT, Move, Moves,
    System, bit, bit_if, possible_arcs, start_joining
)


cdef class CovingtonProjective(System):
    """Pairs a word only with those that it can reach without crossing an arc."""

    def __cinit__(self):
        self.moves |= bit(NO_ARC)

    cdef int before(self, State* state, int word) noexcept nogil:
        """The word to look at after `word`, or 0."""
        if state.words[word].head:
            return state.words[word].head
        return max(fragment_start(state, word) - 1, 0)

    cdef bint may_pass(self, const State* state) noexcept nogil:
        # An arc over a headless word would leave it no head.
        return state.words[state.cursor].head != 0

    cdef int next_partner(self, State* state, Move move) noexcept nogil:
        """Where the cursor goes after a move other than SHIFT; 0 moves on to the next word."""
        if move == NO_ARC:
            return state.words[state.cursor].head
        return fragment_start(state, state.cursor) - 1 if move == LEFT else 0

    cdef Moves valid_moves(self, State* state) noexcept nogil:
        if state.joining:
            return System.valid_moves(self, state)
        cdef Moves arcs = possible_arcs(state, state.cursor, state.buffer.back())
        return arcs | bit(SHIFT) | bit_if(NO_ARC, self.may_pass(state) and may_detour(state))

    cdef Moves correct_moves(self, State* state, const Gold* gold) noexcept nogil:
        if state.joining:
            return System.correct_moves(self, state, gold)
        cdef int left = state.cursor
        cdef int right = state.buffer.back()
        if left and gold.heads[left] == right:
            return bit(LEFT)
        if left and gold.heads[right] == left:
            return bit(RIGHT)
        return bit(NO_ARC if gold.first_link[right] < left and may_detour(state) else SHIFT)

    cdef int apply(self, State* state, Move move) noexcept nogil:
        if state.joining:
            return System.apply(self, state, move)
        cdef int child = 0
        if move == LEFT:
            child = add_arc(state, state.buffer.back(), state.cursor)
        elif move == RIGHT:
            child = add_arc(state, state.cursor, state.buffer.back())
        state.n_detours += move == NO_ARC
        state.cursor = 0 if move == SHIFT else self.next_partner(state, move)
        if not state.cursor:
            state.cursor = state.n_read = pop(state.buffer)
            if state.buffer.empty():
                start_joining(state)
        return child

    cdef void focus(self, State* state, int* slots) noexcept nogil:
        System.focus(self, state, slots)
        if state.joining:
            return
        slots[<int>LEFT_WORD] = state.cursor
        slots[<int>BELOW_1] = self.before(state, state.cursor)
        slots[<int>BELOW_2] = self.before(state, slots[<int>BELOW_1])
        if state.cursor < state.n_read:
            slots[<int>EXTRA_1] = state.cursor + 1
            slots[<int>EXTRA_2] = state.n_read


cdef class CovingtonNonprojective(CovingtonProjective):
    """Pairs a word with every earlier one that it could still be joined to."""

    cdef int fit(self, Gold* gold) except -1 nogil:
        return 0

    cdef int before(self, State* state, int word) noexcept nogil:
        return max(word - 1, 0)

    cdef bint may_pass(self, const State* state) noexcept nogil:
        return state.cursor > 1

    cdef int next_partner(self, State* state, Move move) noexcept nogil:
        cdef int right = state.buffer.back()
        cdef int left = state.cursor - 1
        if state.n_arcs == right - 1:
            return 0  # All the words so far are connected, so there is no need to search.
        while left and not possible_arcs(state, left, right):
            left -= 1
        return left
