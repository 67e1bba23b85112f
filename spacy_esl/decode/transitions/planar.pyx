"""Gómez-Rodríguez and Nivre, "A Transition-Based Parser for 2-Planar Dependency Structures"."""

from libcpp.vector cimport vector

from spacy_esl.decode.transitions.state cimport Gold, State, add_arc, peek, shift
from spacy_esl.decode.transitions.system cimport (
    EXTRA_1, EXTRA_2, LEFT, REDUCE, RIGHT, SHIFT, SWITCH, Move, Moves, System, bit, bit_if,
    possible_arcs, start_joining
)

cdef enum:
    NO_PLANE = -1


cdef class Planar(System):
    """Builds the trees in which no arcs cross, though they may pass over the root."""

    cdef int n_planes

    def __cinit__(self):
        self.moves |= bit(REDUCE)
        self.n_planes = 1

    cdef int fit(self, Gold* gold) except -1 nogil:
        cdef int word
        while True:
            order_arcs(gold)
            word = assign_planes(gold, self.n_planes)
            if not word:
                return 0
            gold.heads[word] = gold.heads[gold.heads[word]]

    cdef Moves valid_moves(self, State* state) noexcept nogil:
        if state.joining:
            return System.valid_moves(self, state)
        return (
            possible_arcs(state, peek(state.stack, 0), state.buffer.back())
            | bit(SHIFT)
            | bit_if(REDUCE, not state.stack.empty())
            | bit_if(SWITCH, self.n_planes == 2 and not state.just_switched)
        )

    cdef Moves correct_moves(self, State* state, const Gold* gold) noexcept nogil:
        cdef int child = gold.agenda[state.n_arcs]
        cdef int head = gold.heads[child]
        if max(head, child) != state.buffer.back():
            return bit(SHIFT)
        if gold.plane[child] != state.plane:
            return bit(SWITCH)
        if min(head, child) != peek(state.stack, 0):
            return bit(REDUCE)
        return bit(LEFT if child < head else RIGHT)

    cdef int apply(self, State* state, Move move) noexcept nogil:
        if state.joining:
            return System.apply(self, state, move)
        state.just_switched = move == SWITCH
        if move == LEFT:
            return add_arc(state, state.buffer.back(), state.stack.back())
        if move == RIGHT:
            return add_arc(state, state.stack.back(), state.buffer.back())
        if move == REDUCE:
            state.stack.pop_back()
        elif move == SWITCH:
            state.stack.swap(state.inactive_stack)
            state.plane = 1 - state.plane
        else:
            if self.n_planes == 2:
                state.inactive_stack.push_back(state.buffer.back())
            shift(state)
            if state.buffer.empty():
                start_joining(state)
        return 0

    cdef void focus(self, State* state, int* slots) noexcept nogil:
        System.focus(self, state, slots)
        slots[<int>EXTRA_1] = peek(state.inactive_stack, 0)
        slots[<int>EXTRA_2] = peek(state.inactive_stack, 1)


cdef class TwoPlanar(Planar):
    """Keeps a stack for each of two planes. SWITCH changes plane, but never twice running."""

    def __cinit__(self):
        self.moves |= bit(SWITCH)
        self.n_planes = 2


cdef int order_arcs(Gold* gold) except -1 nogil:
    """List the arcs by their right end, and shortest first."""
    cdef int left, right
    gold.agenda.clear()
    for right in range(2, <int>gold.heads.size()):
        for left in range(right - 1, 0, -1):
            if gold.heads[left] == right:
                gold.agenda.push_back(left)
            elif gold.heads[right] == left:
                gold.agenda.push_back(right)
    return 0


cdef int assign_planes(Gold* gold, int n_planes) except -1 nogil:
    """Put crossing arcs on different planes. Return 0, or a word to lift if that cannot be done.

    An arc stays on the plane of the one built before it unless a crossing forces it off.
    """
    cdef vector[int] pending
    cdef int active = 0
    cdef int first, arc, other
    gold.plane.assign(gold.heads.size(), <int>NO_PLANE)
    for first in gold.agenda:
        if gold.plane[first] == NO_PLANE:
            gold.plane[first] = active
            pending.push_back(first)
        active = gold.plane[first]
        while not pending.empty():
            arc = pending.back()
            pending.pop_back()
            for other in gold.agenda:
                if not cross(gold, arc, other):
                    continue
                if n_planes == 1 or gold.plane[other] == gold.plane[arc]:
                    # Of two crossing arcs, the deeper is always non-projective.
                    return arc if depth(gold, arc) > depth(gold, other) else other
                if gold.plane[other] == NO_PLANE:
                    gold.plane[other] = 1 - gold.plane[arc]
                    pending.push_back(other)
    return 0


cdef inline bint cross(const Gold* gold, int one, int other) noexcept nogil:
    cdef int start = min(one, gold.heads[one])
    cdef int end = max(one, gold.heads[one])
    cdef int other_start = min(other, gold.heads[other])
    cdef int other_end = max(other, gold.heads[other])
    return start < other_start < end < other_end or other_start < start < other_end < end


cdef int depth(const Gold* gold, int word) noexcept nogil:
    cdef int n_steps = 0
    while word:
        word = gold.heads[word]
        n_steps += 1
    return n_steps
