# The parser state that all transition systems share, and the gold tree that oracles read.
# Words are numbered from 1. There is no root token: 0 means "no word", so the one word
# whose head is still 0 at the end is the root.
from libcpp.vector cimport vector


cdef struct Word:
    int head
    # These three are 0 until the caller sets them. Pairs are for the left and the right side.
    int label
    unsigned int child_labels[2]
    int markers[2]  # The outermost children that are function words.
    int leftmost[2]  # The outermost children on each side, outermost first.
    int rightmost[2]
    int n_left
    int n_right
    # A union-find over the fragments built so far. A fragment is named by its first word.
    int earlier_relative


# Assigning one State to another copies it, and reuses the target's memory.
cdef struct State:
    int n_words
    int n_arcs
    vector[Word] words  # words[0] stays blank, so features may follow links without checks.
    vector[int] stack
    vector[int] buffer  # Reversed: the next word is last.
    int n_read  # The furthest word that has left the buffer.
    bint joining  # The input has ended, and leftover fragments are being joined.
    int n_detours  # SWAP or NO_ARC moves so far.
    int cursor  # Covington: the left word of the pair.
    vector[int] inactive_stack  # Two-planar, like the next two.
    int plane
    bint just_switched


cdef struct Gold:
    # Indexed by word. `heads` is the tree after any lifting.
    vector[int] heads
    vector[int] n_children
    vector[int] first_link  # The leftmost of the word, its head and its children.
    vector[int] last_child
    vector[int] rank  # Swap systems: the word's place in the projective order.
    vector[int] component  # Lazy swapping: the first word of its maximal projective component.
    vector[int] plane  # Planar systems: the plane of the arc into the word.
    # Planar systems: the dependents, in the order in which their arcs are built.
    vector[int] agenda


cdef inline int reset(State* state, int n_words) except -1 nogil:
    cdef int word
    state.n_words = n_words
    state.n_arcs = state.n_read = state.n_detours = state.cursor = state.plane = 0
    state.joining = state.just_switched = False
    state.words.clear()
    state.words.resize(n_words + 1)
    state.stack.clear()
    state.inactive_stack.clear()
    state.buffer.resize(n_words)
    for word in range(n_words):
        state.buffer[word] = n_words - word
    return 0


cdef inline int peek(const vector[int]& words, size_t depth) noexcept nogil:
    """The word at `depth` from the top of a stack or the front of the buffer, or 0."""
    return words[words.size() - 1 - depth] if depth < words.size() else 0


cdef inline int pop(vector[int]& words) noexcept nogil:
    cdef int word = words.back()
    words.pop_back()
    return word


cdef inline void shift(State* state) noexcept nogil:
    cdef int word = pop(state.buffer)
    state.stack.push_back(word)
    state.n_read = max(state.n_read, word)


cdef inline bint may_detour(const State* state) noexcept nogil:
    """Each word read earns 32 SWAP or NO_ARC moves, which keeps the number of moves linear.

    That is enough for every tree of up to 64 words, and for all but freakish longer ones.
    """
    return state.n_detours < 32 * state.n_read


cdef inline int fragment_start(State* state, int word) noexcept nogil:
    """The first of the words that arcs connect to `word`."""
    cdef int start = word
    cdef int relative
    while state.words[start].earlier_relative:
        start = state.words[start].earlier_relative
    while word != start:
        relative = state.words[word].earlier_relative
        state.words[word].earlier_relative = start
        word = relative
    return start


cdef inline int add_arc(State* state, int head, int child) noexcept nogil:
    """Attach the headless `child` to a word of another fragment, and return the child."""
    cdef Word* parent = &state.words[head]
    cdef int* outermost = &parent.leftmost[0] if child < head else &parent.rightmost[0]
    cdef int distance = (head - child) if child < head else (child - head)
    cdef int outward = -1 if child < head else 1
    if not outermost[0] or distance > outward * (outermost[0] - head):
        outermost[1] = outermost[0]
        outermost[0] = child
    elif not outermost[1] or distance > outward * (outermost[1] - head):
        outermost[1] = child
    parent.n_left += child < head
    parent.n_right += child > head

    cdef int one = fragment_start(state, head)
    cdef int other = fragment_start(state, child)
    state.words[max(one, other)].earlier_relative = min(one, other)
    state.words[child].head = head
    state.n_arcs += 1
    return child


cdef inline bint is_complete(const State* state, const Gold* gold, int word) noexcept nogil:
    return state.words[word].n_left + state.words[word].n_right == gold.n_children[word]
