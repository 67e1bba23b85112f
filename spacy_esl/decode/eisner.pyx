"""The best projective tree, by Eisner's algorithm rearranged for sparse graphs.

An arc's *incomplete span* is the arc with everything under it. A *complete span* is a word with
its descendants on one side, which is a chain of incomplete spans laid end to end: the *spine*.
Growing spines at their far end makes each word's complete spans independent of other words', so
they are needed only as far as that word's longest arc. With k heads a word, the time is k times
the sum of those lengths: linear if long arcs are few, and O(n^2 k) at worst.
"""

from libc.math cimport INFINITY
from libcpp.vector cimport vector

from spacy_esl.decode.graph cimport Best, Graph, find_arc, offer


cdef struct Word:
    int leftmost, rightmost  # The furthest words that share an arc with this one.
    # complete[end] scores the complete span from this word to `end`, on either side.
    double* complete
    int filled  # The last end scored on the right.
    int arc_from_right  # The next arc in from the right whose span is unscored.
    # The complete spans to the first and the last word, which the root's child needs.
    Best to_first, to_last


cdef struct Chart:
    const Graph* graph
    vector[Word] words
    vector[double] cells
    vector[double] incomplete  # By arc.


cdef int eisner(const Graph* graph, const float* scores, int* chosen) except -1 nogil:
    if graph.n_words == 0:
        return 0
    cdef Chart chart
    cdef int word
    _allocate(&chart, graph)
    for word in range(2, graph.n_words + 1):
        _score_spans_ending_at(&chart, scores, word)
    _score_spans_to_edges(&chart)
    cdef int root = _best_root(&chart, scores)
    if root < 0:
        return 0
    _read_tree(&chart, root, chosen)
    return 1


cdef int _allocate(Chart* chart, const Graph* graph) except -1 nogil:
    cdef int word, arc, head
    cdef size_t n_cells = graph.n_words  # A margin keeps every row's origin inside the array.
    chart.graph = graph
    chart.words.resize(graph.n_words + 1)
    cdef Word* words = chart.words.data()
    for word in range(1, graph.n_words + 1):
        words[word].leftmost = words[word].rightmost = words[word].filled = word
        words[word].to_first = words[word].to_last = Best(-INFINITY, -1)
    for word in range(1, graph.n_words + 1):
        words[word].arc_from_right = graph.first_arc[word]
        for arc in range(graph.first_arc[word], graph.first_arc[word + 1]):
            head = graph.heads[arc]
            words[word].arc_from_right += head < word
            if head:
                _reach(&words[word], head)
                _reach(&words[head], word)
    for word in range(1, graph.n_words + 1):
        n_cells += words[word].rightmost - words[word].leftmost + 1
    chart.cells.resize(n_cells)
    chart.incomplete.resize(graph.first_arc[graph.n_words + 1])
    cdef double* row = chart.cells.data() + graph.n_words
    for word in range(1, graph.n_words + 1):
        words[word].complete = row - words[word].leftmost
        row += words[word].rightmost - words[word].leftmost + 1
    return 0


cdef inline void _reach(Word* word, int other) noexcept nogil:
    word.leftmost = min(word.leftmost, other)
    word.rightmost = max(word.rightmost, other)


cdef void _score_spans_ending_at(Chart* chart, const float* scores, int right) noexcept nogil:
    """Score the arcs between `right` and the words before it, shortest first."""
    cdef const int* first_arc = chart.graph.first_arc
    cdef const int* heads = chart.graph.heads
    cdef Word* words = chart.words.data()
    cdef int left, leftward, rightward = words[right].arc_from_right - 1
    cdef bint has_leftward, has_rightward
    cdef double inside
    for left in range(right - 1, words[right].leftmost - 1, -1):
        leftward = words[left].arc_from_right
        has_leftward = leftward < first_arc[left + 1] and heads[leftward] == right
        has_rightward = rightward >= first_arc[right] and heads[rightward] == left
        if has_leftward or has_rightward:
            while words[left].filled < right - 1:
                words[left].filled += 1
                words[left].complete[words[left].filled] = _best_last_arc(
                    chart, left, words[left].filled
                ).score
            inside = _best_split(words, left, right).score
            if has_leftward:
                chart.incomplete[leftward] = inside + scores[leftward]
                words[left].arc_from_right += 1
            if has_rightward:
                chart.incomplete[rightward] = inside + scores[rightward]
                rightward -= 1
        words[right].complete[left] = _best_last_arc(chart, right, left).score


cdef inline Best _best_last_arc(Chart* chart, int top, int end) noexcept nogil:
    """The complete span from `top` to `end`, and the last arc of its spine."""
    cdef const double* complete = chart.words[top].complete
    cdef int arc, head, low = min(top, end), high = max(top, end)
    cdef Best best = Best(-INFINITY, -1)
    for arc in range(chart.graph.first_arc[end], chart.graph.first_arc[end + 1]):
        head = chart.graph.heads[arc]
        if low <= head <= high:
            offer(&best, complete[head] + chart.incomplete[arc], arc)
    return best


cdef inline Best _best_split(const Word* words, int left, int right) noexcept nogil:
    """The two complete spans that meet under an arc, and the last word of the left one."""
    cdef int end
    cdef Best best = Best(-INFINITY, -1)
    for end in range(left, right):
        offer(&best, words[left].complete[end] + words[right].complete[end + 1], end)
    return best


cdef void _score_spans_to_edges(Chart* chart) noexcept nogil:
    """These spans share their far end, so they grow at the top. The choice is the next word."""
    cdef const Graph* graph = chart.graph
    cdef Word* words = chart.words.data()
    cdef int word, arc, head
    words[1].to_first.score = words[graph.n_words].to_last.score = 0
    for word in range(1, graph.n_words + 1):
        for arc in range(graph.first_arc[word], graph.first_arc[word + 1]):
            head = graph.heads[arc]
            if head > word:
                offer(
                    &words[head].to_first, chart.incomplete[arc] + words[word].to_first.score, word
                )
    for word in range(graph.n_words, 0, -1):
        for arc in range(graph.first_arc[word], graph.first_arc[word + 1]):
            head = graph.heads[arc]
            if 0 < head < word:
                offer(&words[head].to_last, chart.incomplete[arc] + words[word].to_last.score, word)


cdef int _best_root(Chart* chart, const float* scores) noexcept nogil:
    cdef const Graph* graph = chart.graph
    cdef Best best = Best(-INFINITY, -1)
    cdef int word, arc
    cdef double sides
    for word in range(1, graph.n_words + 1):
        arc = graph.first_arc[word]
        if arc < graph.first_arc[word + 1] and graph.heads[arc] == 0:
            sides = chart.words[word].to_first.score + chart.words[word].to_last.score
            offer(&best, sides + scores[arc], word)
    return best.choice


cdef int _read_tree(Chart* chart, int root, int* chosen) except -1 nogil:
    cdef const Graph* graph = chart.graph
    cdef Word* words = chart.words.data()
    cdef vector[int] unread  # Attached words whose incomplete span is still to be taken apart.
    cdef int word, head, left, right, split
    unread.reserve(graph.n_words)
    chosen[root] = graph.first_arc[root]
    head = root
    while head != 1:
        word = words[head].to_first.choice
        chosen[word] = find_arc(graph, head, word)
        unread.push_back(word)
        head = word
    head = root
    while head != graph.n_words:
        word = words[head].to_last.choice
        chosen[word] = find_arc(graph, head, word)
        unread.push_back(word)
        head = word
    while not unread.empty():
        word = unread.back()
        unread.pop_back()
        head = graph.heads[chosen[word]]
        left, right = min(head, word), max(head, word)
        split = _best_split(words, left, right).choice
        _read_spine(chart, left, split, chosen, &unread)
        _read_spine(chart, right, split + 1, chosen, &unread)
    return 0


cdef inline int _read_spine(
    Chart* chart, int top, int end, int* chosen, vector[int]* unread
) except -1 nogil:
    while end != top:
        chosen[end] = _best_last_arc(chart, top, end).choice
        unread.push_back(end)
        end = chart.graph.heads[chosen[end]]
    return 0
