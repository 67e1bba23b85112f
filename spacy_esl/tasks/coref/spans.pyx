"""How a run of words sits in the tree."""

from libc.stdint cimport uint32_t

from spacy_esl._util.buffers cimport ints_of
from spacy_esl.tasks.coref.records cimport Word, bit, spread

import numpy as np

from spacy_esl.errors import EslError
from spacy_esl.tasks.spans import SpanArray

cdef enum:
    HIGHEST_CLIMB = 8


cdef inline uint32_t extend(uint32_t state, uint32_t word) noexcept nogil:
    state = spread(state ^ word)
    return state ^ (state >> 15)


cdef inline int hanging(const Word* words, int word, int start, int end) noexcept nogil:
    """The top of the phrase around an outside word if it hangs from within the span, or -1."""
    cdef int _step
    for _step in range(HIGHEST_CLIMB):
        if word < 0 or start <= words[word].parent < end:
            return word
        word = words[word].parent
    return -1


cdef void measure(Span* span, CorefText text, int start, int end) noexcept nogil:
    """Fill in a span's record, in time linear in its length.

    Its head is the root that has most children, and the last of equals.
    """
    cdef const Word* words = text.records.data()
    cdef const uint32_t* lower = text.lower
    cdef Span found = Span(0, 0, 0, 0, start, end, start, 0, 0, -1, -1, -1, -1)
    cdef int word, most_children = 0
    cdef bint is_root, is_head
    for word in range(start, end):  # Without branches, which would be hard to predict.
        found.text = extend(found.text, lower[word])
        found.content |= words[word].content
        is_root = (words[word].parent < start) | (words[word].parent >= end)
        is_head = is_root & (words[word].n_children >= most_children)
        found.head = word if is_head else found.head
        most_children = words[word].n_children if is_head else most_children
        found.n_roots += is_root
        found.n_cut += words[word].n_children
    found.n_cut -= end - start - found.n_roots
    cdef int core_end = found.head + 1
    while core_end < end and words[core_end].is_name and words[core_end - 1].is_name:
        core_end += 1
    for word in range(start, core_end):
        if words[word].content or word == found.head:
            found.core = extend(found.core, lower[word])
            if words[word].is_name:
                found.names |= bit(lower[word])
    for word in range(start, found.head + 1):
        if words[word].parent == found.head:
            found.first_child = word
            break
    for word in range(end - 1, found.head, -1):
        if words[word].parent == found.head:
            found.last_child = word
            break
    found.cut_before = hanging(words, start - 1, start, end)
    found.cut_after = hanging(words, end if end < text.n_words else -1, start, end)
    span[0] = found


cdef int measure_all(vector[Span]& measured, CorefText text, spans) except -1:
    """Fill in a record for each span of a `SpanArray`."""
    cdef int i, n = len(spans.starts)
    cdef const int* starts = ints_of(spans.starts, n)
    cdef const int* ends = ints_of(spans.ends, n)
    for i in range(n):
        if not 0 <= starts[i] < ends[i] <= text.n_words or (i > 0 and starts[i] < starts[i - 1]):
            raise EslError("Spans must be in order, and each must cover some of the words.")
    measured.resize(n)
    with nogil:
        for i in range(n):
            measure(&measured[i], text, starts[i], ends[i])
    return 0


cdef span_array(const vector[Span]& spans, const vector[int]& kept, const int* values):
    """The spans with the numbers in `kept`. `values` has one for each of all the spans."""
    cdef size_t k, n = kept.size()
    table = np.empty((3, n), np.int32)
    cdef int* rows = ints_of(table, 3 * n)
    for k in range(n):
        rows[k] = spans[kept[k]].start
        rows[n + k] = spans[kept[k]].end
        rows[2 * n + k] = values[kept[k]]
    return SpanArray(table[0], table[1], table[2])


def text_hashes(CorefText text not None, spans):
    """uint32[n_spans]: a hash of each span's words, in lower case."""
    cdef vector[Span] measured
    measure_all(measured, text, spans)
    return np.array([span.text for span in measured], dtype=np.uint32)
