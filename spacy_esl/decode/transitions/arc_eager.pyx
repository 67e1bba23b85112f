"""Arc-eager parsing with a dynamic oracle."""

from libcpp.vector cimport vector

from spacy_esl.decode.transitions.state cimport Gold, State, add_arc, pop, shift
from spacy_esl.decode.transitions.system cimport (
    LEFT, REDUCE, RIGHT, SHIFT, Move, Moves, System, bit, bit_if
)


cdef class ArcEager(System):
    """Nivre and Fernández-González, "Arc-Eager Parsing with the Tree Constraint".

    When the input ends, the last fragment's root returns to the buffer and may not be shifted.
    """

    def __cinit__(self):
        self.moves |= bit(REDUCE)
        self.has_dynamic_oracle = True

    cdef Moves valid_moves(self, State* state) noexcept nogil:
        if state.stack.empty():
            return bit(SHIFT)
        cdef Move popping = REDUCE if state.words[state.stack.back()].head else LEFT
        return bit(popping) | bit(RIGHT) | bit_if(SHIFT, not state.joining)

    cdef Moves correct_moves(self, State* state, const Gold* gold) noexcept nogil:
        if state.stack.empty():
            return bit(SHIFT)
        cdef Moves best = best_joins(state, gold) if state.joining else costless_moves(state, gold)
        return best & self.valid_moves(state)

    cdef int apply(self, State* state, Move move) noexcept nogil:
        cdef int child = 0
        if move == LEFT:
            child = add_arc(state, state.buffer.back(), state.stack.back())
        elif move == RIGHT:
            child = add_arc(state, state.stack.back(), state.buffer.back())
        if move == LEFT or move == REDUCE:
            state.stack.pop_back()
        else:
            shift(state)
        if state.buffer.empty():
            state.joining = True
            while state.words[state.stack.back()].head:
                state.stack.pop_back()
            state.buffer.push_back(pop(state.stack))
        return child


cdef Moves costless_moves(const State* state, const Gold* gold) noexcept nogil:
    """The moves that give up no gold arc that could be built before the input ends.

    From Goldberg and Nivre, "A Dynamic Oracle for Arc-Eager Dependency Parsing". Arcs that
    joining might recover count as lost: a model must not learn to put its work off.
    """
    cdef int left = state.stack[state.stack.size() - 1]
    cdef int right = state.buffer[state.buffer.size() - 1]
    cdef bint head_on_stack = False
    cdef bint child_on_stack = False
    cdef int depth, word
    for depth in reversed(range(<int>state.stack.size())):
        word = state.stack[depth]
        if word < gold.first_link[right]:
            break
        head_on_stack |= gold.heads[right] == word
        child_on_stack |= gold.heads[word] == right and not state.words[word].head

    cdef bint may_pop = gold.last_child[left] < right
    cdef bint left_must_wait = gold.heads[left] == 0 or gold.heads[left] > right
    cdef bint right_is_orphan = 0 < gold.heads[right] < right and not head_on_stack
    return (
        bit_if(SHIFT, not head_on_stack and not child_on_stack)
        | bit_if(REDUCE, may_pop)
        | bit_if(LEFT, may_pop and not left_must_wait)
        | bit_if(RIGHT, not child_on_stack and (gold.heads[right] == left or right_is_orphan))
    )


cdef Moves best_joins(const State* state, const Gold* gold) noexcept nogil:
    """The moves that win the most gold arcs after the input has ended, by dynamic programming."""
    cdef int height = state.stack.size()
    # gains[i]: the most arcs to be won once the root of stack[i]'s fragment is in the buffer.
    cdef vector[int] gains
    cdef int by_popping = 0
    cdef int by_attaching = 0
    cdef int top, below, root, word
    gains.resize(height + 1)
    for top in range(height + 1):
        root = state.stack[top] if top < height else state.buffer[0]
        if state.words[root].head:
            gains[top] = gains[top - 1]
            continue
        gains[top] = gold.heads[root] == 0
        for below in range(top):
            word = state.stack[below]
            by_popping = gains[top] + (gold.heads[word] == root and not state.words[word].head)
            by_attaching = gains[below] + (gold.heads[root] == word)
            gains[top] = max(by_popping, by_attaching)
    cdef Moves pops = bit(LEFT) | bit(REDUCE) if by_popping >= by_attaching else 0
    return pops | bit_if(RIGHT, by_attaching >= by_popping)
