"""Checks and repairs for head arrays: one int32 a word, counting from 1, with 0 for the root."""

from cython.operator cimport dereference
from libc.stdlib cimport abs
from libcpp.set cimport set as ordered_set
from libcpp.utility cimport pair
from libcpp.vector cimport vector

import numpy as np

from spacy_esl.errors import EslError


def find_cycle(heads):
    """The words of one cycle, each followed by its head, or an empty list."""
    cdef const int[::1] checked = _checked_copy(heads)
    cdef int word = word_on_cycle(&checked[0], checked.shape[0])
    if not word:
        return []
    cycle = [word]
    while checked[word - 1] != cycle[0]:
        word = checked[word - 1]
        cycle.append(word)
    return cycle


def is_tree(heads):
    """Whether there is no cycle and the root has exactly one child."""
    checked = _checked_copy(heads)
    return int(np.count_nonzero(checked == 0)) == 1 and not find_cycle(checked)


def is_projective(heads):
    """Whether every word descends from the root with no arcs crossing, the root's included."""
    cdef const int[::1] checked = _checked_copy(heads)
    return bool(heads_are_projective(&checked[0], checked.shape[0]))


def projectivize(heads):
    """A projective copy, made by lifting the shortest non-projective arc until none is left.

    See Nivre and Nilsson, "Pseudo-Projective Dependency Parsing".
    """
    lifted = _checked_copy(heads)
    cycle = find_cycle(lifted)
    if cycle:
        raise EslError(f"Cannot projectivize: words {cycle} form a cycle.")
    cdef int[::1] view = lifted
    lift_crossing_arcs(&view[0], view.shape[0])
    return lifted


cdef _checked_copy(heads):
    array = np.asarray(heads)
    if array.ndim != 1 or (array.size and array.dtype.kind not in "iu"):
        raise EslError(f"Heads must be a row of integers, not {array.dtype} {array.shape}.")
    outside = (array < 0) | (array > len(array))
    if outside.any():
        index = outside.argmax()
        raise EslError(f"Word {index + 1} has head {array[index]}, outside 0..{len(array)}.")
    return array.astype(np.int32)


cdef int word_on_cycle(const int* heads, int n_words) except -1 nogil:
    cdef vector[int] reached_from
    cdef int start, word
    reached_from.resize(n_words + 1)
    for start in range(1, n_words + 1):
        word = start
        while word and not reached_from[word]:
            reached_from[word] = start
            word = heads[word - 1]
        if reached_from[word] == start:
            return word
    return 0


cdef int heads_are_projective(const int* heads, int n_words) except -1 nogil:
    # Shifting and reducing can build the projective trees and no others.
    cdef vector[int] n_missing, stack
    cdef int word, top, below
    n_missing.resize(n_words + 1)
    for word in range(n_words):
        n_missing[heads[word]] += 1
    stack.reserve(n_words + 1)
    stack.push_back(0)
    for word in range(1, n_words + 1):
        top = word
        while not stack.empty():
            below = stack.back()
            if below and heads[below - 1] == top and not n_missing[below]:
                n_missing[top] -= 1
            elif heads[top - 1] == below and not n_missing[top]:
                n_missing[below] -= 1
                top = below
            else:
                break
            stack.pop_back()
        stack.push_back(top)
    return stack.size() == 1


cdef int lift_crossing_arcs(int* heads, int n_words) except -1 nogil:
    if heads_are_projective(heads, n_words):
        return 0
    cdef ordered_set[pair[int, int]] unchecked  # Arcs as (length, dependent).
    cdef pair[int, int] shortest
    cdef vector[char] descends
    cdef int word, head, sibling, n_lifts = 0
    for word in range(1, n_words + 1):
        unchecked.insert(_by_length(heads, word))
    while not unchecked.empty():
        shortest = dereference(unchecked.begin())
        unchecked.erase(unchecked.begin())
        word = shortest.second
        head = heads[word - 1]
        descends.assign(n_words + 1, False)
        if _head_dominates_span(heads, word, descends.data()):
            continue
        heads[word - 1] = heads[head - 1]
        n_lifts += 1
        unchecked.insert(_by_length(heads, word))
        # Only the old head has lost descendants, so only its arcs can have been spoilt.
        for sibling in range(1, n_words + 1):
            if heads[sibling - 1] == head:
                unchecked.insert(_by_length(heads, sibling))
    return n_lifts


cdef inline pair[int, int] _by_length(const int* heads, int word) noexcept nogil:
    cdef pair[int, int] key
    key.first = abs(heads[word - 1] - word)
    key.second = word
    return key


cdef bint _head_dominates_span(const int* heads, int word, char* descends) noexcept nogil:
    """Whether all words under the arc into `word` descend from its head. `descends` is zeroed."""
    cdef int between, ancestor, head = heads[word - 1]
    descends[head] = True
    for between in range(min(head, word) + 1, max(head, word)):
        ancestor = between
        while not descends[ancestor]:
            if not ancestor:
                return False
            descends[ancestor] = True
            ancestor = heads[ancestor - 1]
    return True
