"""Sentences and their trees, over the words of a whole batch."""

from libcpp.vector cimport vector

from spacy_esl._util.buffers cimport checked_bounds, ints_of

import numpy as np


cdef struct Family:
    int head, own, inner, outer


def are_heads(bounds, heads):
    """Whether each word has a head in its sentence, 0 for the root, or -1."""
    bounds, heads = np.ascontiguousarray(bounds, np.int32), np.ascontiguousarray(heads, np.int32)
    cdef int sentence, word, n_words = len(heads), n_sentences = len(bounds) - 1
    if n_words != bounds.item(n_sentences):
        return False
    cdef const int* starts = checked_bounds(bounds, n_words)
    cdef const int* own = ints_of(heads, n_words)
    for sentence in range(n_sentences):
        for word in range(starts[sentence], starts[sentence + 1]):
            if not -1 <= own[word] <= starts[sentence + 1] - starts[sentence]:
                return False
    return True


def batch_heads(words, heads=None):
    """The words' heads, or those given, numbered across the batch: int32[n_words].

    The number of words stands for the root, and for a head that is unknown.
    """
    heads = np.ascontiguousarray(words.heads if heads is None else heads, np.int32)
    cdef int sentence, word, n_words = len(heads)
    cdef const int* starts = checked_bounds(words.bounds, n_words)
    cdef const int* own = ints_of(heads, n_words)
    result = np.empty(n_words, np.int32)
    cdef int* parents = ints_of(result, n_words)
    for sentence in range(len(words.bounds) - 1):
        for word in range(starts[sentence], starts[sentence + 1]):
            if own[word] > starts[sentence + 1] - starts[sentence]:
                raise ValueError("Every word needs a head within its sentence.")
            parents[word] = starts[sentence] + own[word] - 1 if own[word] > 0 else n_words
    return result


def head_offsets(words, heads):
    """How far each word's head lies from it, with 0 for the root: int32[n_words]."""
    result = batch_heads(words, heads)
    cdef int word, n_words = len(result)
    cdef int* offsets = ints_of(result, n_words)
    for word in range(n_words):
        offsets[word] = offsets[word] - word if offsets[word] < n_words else 0
    return result


def heads_at(words, offsets):
    """The heads, counting from 1 in each sentence, that `head_offsets` gave these offsets for."""
    cdef int sentence, word, n_words = len(offsets)
    cdef const int* starts = checked_bounds(words.bounds, n_words)
    result = offsets.copy()
    cdef int* heads = ints_of(result, n_words)
    for sentence in range(len(words.bounds) - 1):
        for word in range(starts[sentence], starts[sentence + 1]):
            if heads[word]:
                heads[word] += word - starts[sentence] + 1
    return result


def families(words, heads):
    """Each word's head, itself, and its inner and outer siblings: int32[n_words, 4].

    An inner sibling is the next dependent of the same head in that head's direction. Words are
    numbered as by `batch_heads`, and the number after the root's stands for nobody.
    """
    array = batch_heads(words, heads)
    cdef int word, before, n_words = len(array), nobody = n_words + 1
    cdef const int* parents = ints_of(array, n_words)
    result = np.empty((n_words, 4), np.int32)
    cdef Family* family = <Family*>ints_of(result, 4 * n_words)
    cdef vector[int] latest = vector[int](n_words, nobody)  # By head: its last dependent so far.
    for word in range(n_words):
        family[word] = Family(parents[word], word, nobody, nobody)
        if parents[word] == n_words:
            continue
        before, latest[parents[word]] = latest[parents[word]], word
        if word > parents[word]:
            family[word].inner = before
        else:
            family[word].outer = before
        if before < parents[word]:
            family[before].inner = word
        elif before != nobody:
            family[before].outer = word
    return result
