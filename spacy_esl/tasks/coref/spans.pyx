"""Spans that may be mentions: list them, see how they sit in the tree, and settle their clashes."""

from libc.stdint cimport uint32_t, uint64_t
from libcpp.vector cimport vector

from spacy_esl.tasks.coref.records cimport bit

import numpy as np

from spacy_esl.errors import EslError

cdef enum:
    LONGEST = 60
    MOST_ENDS = 12  # For one start.
    MOST_ROOTS = 3  # A span with more is too far from being a phrase.
    HIGHEST_CLIMB = 8


cdef struct Shape:
    uint64_t content  # A set of its content words, as bits.
    uint64_t names  # Likewise, of the words in it that are names, up to the head's own.
    uint32_t text
    uint32_t core  # Its content words up to the head, and the rest of a name.
    int head
    int n_roots  # Words whose parents lie outside.
    int n_cut  # Words outside whose parents lie inside.
    # Dependents of the head, and the phrases beside it that hang from within. -1 if there is none.
    int first_child
    int last_child
    int cut_before
    int cut_after


cdef Shape example
SHAPE = np.asarray(<Shape[:1]>&example).dtype


cdef inline uint32_t extend(uint32_t state, uint32_t word) noexcept nogil:
    state = (state ^ word) * 2654435761U
    return state ^ (state >> 15)


cdef inline int hanging(const int* parents, int word, int start, int end) noexcept nogil:
    """The top of the phrase around an outside word, if it hangs from within the span."""
    cdef int _step
    for _step in range(HIGHEST_CLIMB):
        if word < 0 or start <= parents[word] < end:
            return word
        word = parents[word]
    return -1


def check_spans(starts, ends, Py_ssize_t n_words):
    if len(starts) != len(ends) or np.any((starts < 0) | (starts >= ends) | (ends > n_words)):
        raise EslError("Every span must cover some of the words.")


def _check_parents(parents, Py_ssize_t n_words):
    if len(parents) != n_words + 1 or not -1 <= np.min(parents) <= np.max(parents) < n_words:
        raise EslError("Every word needs a parent among the words, or -1.")


def propose_spans(
    const int[::1] sentences, const unsigned char[::1] may_start, const unsigned char[::1] may_end,
    const int[::1] parents, bint is_parsed,
):
    """The starts and ends of spans within a sentence, outer before inner."""
    cdef int n_words = sentences.shape[0]
    if may_start.shape[0] != n_words or may_end.shape[0] != n_words:
        raise EslError("Every word needs to say whether it may start and end a span.")
    _check_parents(parents, n_words)
    cdef vector[int] starts, ends
    cdef int waiting[LONGEST]  # For each word ahead, its children in the span so far.
    cdef int found[MOST_ENDS]
    cdef int start, last, parent, n_roots, n_found, k
    with nogil:
        for start in range(n_words):
            if not may_start[start]:
                continue
            for k in range(LONGEST):
                waiting[k] = 0
            n_roots = n_found = 0
            for last in range(start, min(start + LONGEST, n_words)):
                if sentences[last] != sentences[start] or n_found == MOST_ENDS:
                    break
                parent = parents[last]
                n_roots += (not start <= parent < last) - waiting[last - start]
                if last < parent < start + LONGEST:
                    waiting[parent - start] += 1
                if may_end[last] and (n_roots <= MOST_ROOTS or not is_parsed):
                    found[n_found] = last + 1
                    n_found += 1
            for k in range(n_found - 1, -1, -1):
                starts.push_back(start)
                ends.push_back(found[k])
    if starts.empty():
        return np.zeros((2, 0), dtype=np.int32)
    return np.array([<int[:starts.size()]>starts.data(), <int[:ends.size()]>ends.data()])


def measure_spans(text, const int[::1] starts, const int[::1] ends):
    """The `Shape` of each span of a `Text`. With no parse, a span's head is its last word."""
    cdef const uint32_t[::1] lower = text.lower
    cdef const int[::1] parents = text.parents
    cdef const unsigned char[::1] is_content = text.is_content.view(np.uint8)
    cdef const unsigned char[::1] is_name = text.is_name.view(np.uint8)
    cdef int n_words = lower.shape[0]
    if is_content.shape[0] != n_words or is_name.shape[0] != n_words:
        raise EslError("The text's columns differ in length.")
    _check_parents(parents, n_words)
    check_spans(np.asarray(starts), np.asarray(ends), n_words)
    cdef const int[::1] n_children = np.bincount(
        text.parents + 1, minlength=n_words + 1
    )[1:].astype(np.int32)
    result = np.zeros(starts.shape[0], dtype=SHAPE)
    cdef Shape[::1] shapes = result
    cdef Shape* shape
    cdef int i, word, start, end, core_end
    with nogil:
        for i in range(starts.shape[0]):
            shape, start, end = &shapes[i], starts[i], ends[i]
            shape.head = start
            for word in range(start, end):
                shape.text = extend(shape.text, lower[word])
                shape.n_cut += n_children[word]
                if is_content[word]:
                    shape.content |= bit(lower[word])
                if start <= parents[word] < end:
                    shape.n_cut -= 1
                    continue
                if not shape.n_roots or n_children[word] >= n_children[shape.head]:
                    shape.head = word
                shape.n_roots += 1
            core_end = shape.head + 1
            while core_end < end and is_name[core_end] and is_name[core_end - 1]:
                core_end += 1
            shape.first_child = shape.last_child = -1
            for word in range(start, end):
                if word < core_end and (is_content[word] or word == shape.head):
                    shape.core = extend(shape.core, lower[word])
                    if is_name[word]:
                        shape.names |= bit(lower[word])
                if parents[word] == shape.head and word > shape.head:
                    shape.last_child = word
                elif parents[word] == shape.head and shape.first_child < 0:
                    shape.first_child = word
            shape.cut_before = hanging(&parents[0], start - 1, start, end)
            shape.cut_after = hanging(&parents[0], end if end < n_words else -1, start, end)
    return result


def settle_clashes(
    const int[::1] starts, const int[::1] ends, const int[::1] rivalries, const int[::1] order
):
    """Which spans stay, taken in this order, if none may cross or share a rivalry with another."""
    cdef int n = starts.shape[0]
    check_spans(np.asarray(starts), np.asarray(ends), np.max(ends, initial=0))
    if rivalries.shape[0] != n or np.min(rivalries, initial=0) < 0 or not np.array_equal(
        np.sort(order), np.arange(n)
    ):
        raise EslError("Every span needs a rivalry, and a place in the order.")
    result = np.zeros(n, dtype=bool)
    cdef unsigned char[::1] kept = result.view(np.uint8)
    cdef unsigned char[::1] is_won = np.zeros(np.max(rivalries, initial=0) + 1, dtype=np.uint8)
    # For each gap between words, how far the kept spans that meet it reach on and back.
    cdef int[::1] reach_on = np.arange(np.max(ends, initial=0) + 1, dtype=np.int32)
    cdef int[::1] reach_back = reach_on.copy()
    cdef int k, i, gap
    cdef bint clashes
    with nogil:
        for k in range(n):
            i = order[k]
            clashes = is_won[rivalries[i]]
            for gap in range(starts[i] + 1, ends[i]):
                clashes |= reach_on[gap] > ends[i] or reach_back[gap] < starts[i]
            if not clashes:
                kept[i] = is_won[rivalries[i]] = True
                reach_on[starts[i]] = max(reach_on[starts[i]], ends[i])
                reach_back[ends[i]] = min(reach_back[ends[i]], starts[i])
    return result
