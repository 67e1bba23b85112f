"""Systems that join the top two words of the stack, and may reorder words to cross arcs."""

from libcpp.vector cimport vector

from spacy_esl.decode.transitions.state cimport (
    Gold, State, add_arc, fragment_start, is_complete, may_detour, peek, pop, reset, shift
)
from spacy_esl.decode.transitions.system cimport (
    BELOW_1, BELOW_2, EXTRA_1, EXTRA_2, LEFT, LEFT_WORD, NEXT_1, NEXT_2, NEXT_3, RIGHT,
    RIGHT_WORD, SHIFT, SWAP, Move, Moves, System, bit, bit_if
)


cdef class StackProjective(System):
    """Nivre, "Non-Projective Dependency Parsing in Expected Linear Time", without SWAP."""

    cdef Moves valid_moves(self, State* state) noexcept nogil:
        if state.stack.size() < 2:
            return bit(SHIFT)
        return bit(LEFT) | bit(RIGHT) | bit_if(SHIFT, not state.buffer.empty())

    cdef Moves correct_moves(self, State* state, const Gold* gold) noexcept nogil:
        return bit(gold_arc_or_shift(state, gold))

    cdef int apply(self, State* state, Move move) noexcept nogil:
        if move == SHIFT:
            shift(state)
            return 0
        cdef int right = pop(state.stack)
        cdef int left = pop(state.stack)
        state.stack.push_back(left if move == RIGHT else right)
        if move == SWAP:
            state.buffer.push_back(left)
            state.n_detours += 1
            return 0
        return add_arc(state, left, right) if move == RIGHT else add_arc(state, right, left)

    cdef void focus(self, State* state, int* slots) noexcept nogil:
        cdef int upcoming = peek(state.buffer, 0)
        slots[<int>RIGHT_WORD] = peek(state.stack, 0)
        slots[<int>LEFT_WORD] = peek(state.stack, 1)
        slots[<int>BELOW_1] = peek(state.stack, 2)
        slots[<int>BELOW_2] = peek(state.stack, 3)
        slots[<int>NEXT_1] = upcoming
        slots[<int>NEXT_2] = peek(state.buffer, 1)
        slots[<int>NEXT_3] = peek(state.buffer, 2)
        slots[<int>EXTRA_1] = slots[<int>EXTRA_2] = 0
        if 0 < upcoming <= state.n_read:
            slots[<int>EXTRA_1] = upcoming
            slots[<int>EXTRA_2] = state.n_read + 1 if state.n_read < state.n_words else 0


cdef class StackEager(StackProjective):
    """Adds SWAP, which the oracle takes as soon as two words are out of projective order."""

    def __cinit__(self):
        self.moves |= bit(SWAP)

    cdef int prepare(self, Gold* gold, const int* heads, int n_words) except -1 nogil:
        System.prepare(self, gold, heads, n_words)
        cdef State state
        cdef vector[int] lifted
        self.plan(gold, &state)
        if not self.is_final(&state):
            # The tree needs more swaps than are allowed.
            System.fit(self, gold)
            lifted = gold.heads
            self.prepare(gold, lifted.data() + 1, n_words)
        return 0

    cdef int fit(self, Gold* gold) except -1 nogil:
        return rank_in_order(gold)

    cdef int plan(self, Gold* gold, State* state) except -1 nogil:
        """Find the maximal projective components, then follow the oracle as far as it is valid."""
        cdef int n_words = gold.heads.size() - 1
        cdef int word
        cdef Move move = SHIFT
        reset(state, n_words)
        while move != SHIFT or not state.buffer.empty():
            self.apply(state, move)
            move = gold_arc_or_shift(state, gold)
        gold.component.assign(n_words + 1, 0)
        for word in range(1, n_words + 1):
            gold.component[word] = fragment_start(state, word)

        reset(state, n_words)
        while not self.is_final(state):
            move = self.gold_move(state, gold)
            if not bit(move) & self.valid_moves(state):
                break
            self.apply(state, move)
        return 0

    cdef Moves valid_moves(self, State* state) noexcept nogil:
        cdef bint in_order = 0 < peek(state.stack, 1) < peek(state.stack, 0)
        cdef Moves moves = StackProjective.valid_moves(self, state)
        return moves | bit_if(SWAP, in_order and may_detour(state))

    cdef Moves correct_moves(self, State* state, const Gold* gold) noexcept nogil:
        return bit(self.gold_move(state, gold))

    cdef Move gold_move(self, const State* state, const Gold* gold) noexcept nogil:
        cdef Move move = gold_arc_or_shift(state, gold)
        return SWAP if move == SHIFT and self.should_swap(state, gold) else move

    cdef bint should_swap(self, const State* state, const Gold* gold) noexcept nogil:
        return gold.rank[peek(state.stack, 1)] > gold.rank[peek(state.stack, 0)]


cdef class StackLazy(StackEager):
    """Nivre, Kuhlmann and Hall, "An Improved Oracle for Dependency Parsing with Online Reordering".

    The oracle finishes a projective component before it swaps, and so swaps far less.
    """

    cdef bint should_swap(self, const State* state, const Gold* gold) noexcept nogil:
        if gold.component[peek(state.stack, 0)] == gold.component[peek(state.buffer, 0)]:
            return False
        return StackEager.should_swap(self, state, gold)


cdef Move gold_arc_or_shift(const State* state, const Gold* gold) noexcept nogil:
    cdef int left = peek(state.stack, 1)
    cdef int right = peek(state.stack, 0)
    if left and gold.heads[left] == right and is_complete(state, gold, left):
        return LEFT
    if left and gold.heads[right] == left and is_complete(state, gold, right):
        return RIGHT
    return SHIFT


cdef int rank_in_order(Gold* gold) except -1 nogil:
    """Number the words in an in-order walk of the tree: in that order, no arcs cross."""
    cdef int n_nodes = gold.heads.size()
    cdef int word, member
    cdef int n_ranked = 0
    # Each word's family is its children and, negated, itself, in sentence order.
    cdef vector[vector[int]] families
    cdef vector[int] pending
    families.resize(n_nodes)
    for word in range(1, n_nodes):
        families[gold.heads[word]].push_back(word)
        families[word].push_back(-word)
    gold.rank.assign(n_nodes, 0)
    pending = families[0]
    while not pending.empty():
        member = pop(pending)
        if member < 0:
            n_ranked += 1
            gold.rank[-member] = n_ranked
        else:
            while not families[member].empty():
                pending.push_back(pop(families[member]))
    return 0
