"""Sentences and their trees, over the words of a whole batch."""

from spacy_esl._util.buffers cimport checked_bounds, ints_of

import numpy as np


def are_bounds(bounds):
    """Whether these numbers rise from 0, as the starts of sentences that are not empty do."""
    cdef const int[:] starts = np.asarray(bounds, dtype=np.int32)
    cdef Py_ssize_t sentence
    for sentence in range(starts.shape[0] - 1):
        if starts[sentence] >= starts[sentence + 1]:
            return False
    return starts.shape[0] > 0 and starts[0] == 0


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
