"""The interface of a transition system, with the plainest system as its default."""

from spacy_esl.decode.transitions.state cimport add_arc, is_complete, peek, pop, shift
from spacy_esl.decode.trees cimport lift_crossing_arcs


cdef class System:
    """Arc-standard (Nivre, "Incrementality in Deterministic Dependency Parsing").

    The other systems override what they do differently, and some fall back on these moves
    to join leftover fragments. A system holds no state, so threads may share one.
    """

    def __cinit__(self):
        self.moves = bit(SHIFT) | bit(LEFT) | bit(RIGHT)

    cdef int prepare(self, Gold* gold, const int* heads, int n_words) except -1 nogil:
        """Fill `gold` from a tree with one root, where heads[d - 1] is the head of word d."""
        cdef int word, head
        gold.heads.assign(heads, heads + n_words)
        gold.heads.insert(gold.heads.begin(), 0)
        self.fit(gold)
        gold.n_children.assign(n_words + 1, 0)
        gold.last_child.assign(n_words + 1, 0)
        gold.first_link.resize(n_words + 1)
        for word in range(n_words + 1):
            head = gold.heads[word]
            gold.first_link[word] = head if 0 < head < word else word
        for word in range(1, n_words + 1):
            head = gold.heads[word]
            gold.n_children[head] += 1
            gold.last_child[head] = word
            gold.first_link[head] = min(gold.first_link[head], word)
        return 0

    cdef int fit(self, Gold* gold) except -1 nogil:
        """Lift gold arcs until the system can build them, and add what its oracle needs."""
        lift_crossing_arcs(gold.heads.data() + 1, gold.heads.size() - 1)
        return 0

    cdef bint is_final(self, const State* state) noexcept nogil:
        """No move adds a second head or a cycle, so enough arcs make a tree with one root."""
        return state.n_arcs >= state.n_words - 1

    cdef Moves valid_moves(self, State* state) noexcept nogil:
        """Never empty. Any sequence of valid moves ends, after a linear number of them."""
        if state.stack.empty():
            return bit(SHIFT)
        return bit(LEFT) | bit(RIGHT) | bit_if(SHIFT, state.buffer.size() > 1)

    cdef Moves correct_moves(self, State* state, const Gold* gold) noexcept nogil:
        """The oracle: one or more of the valid moves."""
        if state.stack.empty():
            return bit(SHIFT)
        cdef int left = state.stack.back()
        cdef int right = state.buffer.back()
        if gold.heads[left] == right:
            return bit(LEFT)
        if gold.heads[right] == left and is_complete(state, gold, right):
            return bit(RIGHT)
        return bit(SHIFT if state.buffer.size() > 1 else RIGHT)

    cdef int apply(self, State* state, Move move) noexcept nogil:
        """Make a valid move. Return the word that it gave a head, or 0."""
        if move == SHIFT:
            shift(state)
            return 0
        cdef int left = pop(state.stack)
        cdef int right = state.buffer.back()
        if move == LEFT:
            return add_arc(state, right, left)
        state.buffer[state.buffer.size() - 1] = left
        return add_arc(state, left, right)

    cdef void focus(self, State* state, int* slots) noexcept nogil:
        """Write a word, or 0, to each of the N_SLOTS slots."""
        slots[<int>LEFT_WORD] = peek(state.stack, 0)
        slots[<int>BELOW_1] = peek(state.stack, 1)
        slots[<int>BELOW_2] = peek(state.stack, 2)
        slots[<int>RIGHT_WORD] = peek(state.buffer, 0)
        slots[<int>NEXT_1] = peek(state.buffer, 1)
        slots[<int>NEXT_2] = peek(state.buffer, 2)
        slots[<int>NEXT_3] = peek(state.buffer, 3)
        slots[<int>EXTRA_1] = slots[<int>EXTRA_2] = 0


cdef void start_joining(State* state) noexcept nogil:
    """At the end of the input, line up the fragments' roots for arc-standard moves.

    Only LEFT and RIGHT are then valid, so the model joins the last two roots until one is left.
    """
    cdef int word
    state.joining = True
    state.stack.clear()
    state.inactive_stack.clear()
    for word in range(1, state.n_words + 1):
        if not state.words[word].head:
            state.stack.push_back(word)
    state.buffer.push_back(pop(state.stack))
