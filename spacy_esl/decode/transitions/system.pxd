from spacy_esl.decode.transitions.state cimport Gold, State, fragment_start


cpdef enum Move:
    SHIFT
    LEFT  # The right word of the pair in focus becomes the head of the left one.
    RIGHT  # The left word becomes the head of the right one.
    REDUCE
    NO_ARC
    SWAP
    SWITCH


# The word positions that features look at. An empty one holds 0.
cpdef enum Slot:
    LEFT_WORD  # The pair that an arc would join now.
    RIGHT_WORD
    BELOW_1  # The words that come after LEFT_WORD as candidates, going leftward.
    BELOW_2
    NEXT_1  # The words that come after RIGHT_WORD.
    NEXT_2
    NEXT_3
    # Swap systems: the last swapped word that is still in the buffer, and the first unread word.
    # Covington: both ends of the stretch between the pair.
    # Two-planar: the top two words of the inactive stack.
    EXTRA_1
    EXTRA_2


cdef enum:
    N_MOVES = 7
    N_SLOTS = 9

# A set of moves, with bit(move) for each.
ctypedef unsigned int Moves


cdef inline Moves bit(Move move) noexcept nogil:
    return 1u << <int>move


cdef inline Moves bit_if(Move move, bint condition) noexcept nogil:
    return bit(move) if condition else 0


cdef inline Moves possible_arcs(State* state, int left, int right) noexcept nogil:
    """The arcs between two words that would give no word a second head, and close no cycle."""
    cdef Moves arcs = (
        bit_if(LEFT, not state.words[left].head) | bit_if(RIGHT, not state.words[right].head)
    )
    if not left or not arcs or fragment_start(state, left) == fragment_start(state, right):
        return 0
    return arcs


cdef class System:
    cdef readonly Moves moves  # All the moves that the system has.
    # Whether the oracle holds in any state. If not, it holds only along its own moves.
    cdef readonly bint has_dynamic_oracle

    cdef int prepare(self, Gold* gold, const int* heads, int n_words) except -1 nogil
    cdef int fit(self, Gold* gold) except -1 nogil
    cdef bint is_final(self, const State* state) noexcept nogil
    # The rest take only states that are not final.
    cdef Moves valid_moves(self, State* state) noexcept nogil
    cdef Moves correct_moves(self, State* state, const Gold* gold) noexcept nogil
    cdef int apply(self, State* state, Move move) noexcept nogil
    cdef void focus(self, State* state, int* slots) noexcept nogil


cdef void start_joining(State* state) noexcept nogil
