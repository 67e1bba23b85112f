"""Basic features of the arcs of a finished tree, for labelling them."""

from libc.stdint cimport uint32_t

from spacy_esl._util.buffers cimport ints_of, values_of
from spacy_esl.tasks.value_table cimport ValueTable
from spacy_esl.tasks.word_table cimport WordTable

from functools import cache

import numpy as np

from spacy_esl.tasks.features.tree import head_offsets
from spacy_esl.tasks.parsing.stacking import head_column, label_column
from spacy_esl.tasks.value_table import row_numbers

cdef int FURTHEST = 6


@cache
def arc_features(int n_guides):
    """The names, numbered. "confirmed:N" is guide N's label, where it chose the same head."""
    return row_numbers(["direction", "distance", *[f"confirmed:{k}" for k in range(n_guides)]])


def arc_values(WordTable words not None, heads):
    """A table of `arc_features`, for the arc into each word."""
    cdef Py_ssize_t word, n = words.n_words, n_guides = 0
    while head_column(n_guides) in words.numbers:
        n_guides += 1
    array = head_offsets(words, heads)
    cdef const int* offsets = ints_of(array, n)
    result = np.empty((2 + n_guides, n), np.uint32)
    cdef uint32_t* values = values_of(result, (2 + n_guides) * n)
    for word in range(n):
        values[word] = 1 if offsets[word] < 0 else -1 if offsets[word] else 0
        values[n + word] = max(-FURTHEST, min(-offsets[word], FURTHEST))
    cdef const int* guided
    cdef const uint32_t* labels
    kept = []
    for guide in range(n_guides):
        guided = ints_of(words.numbers[head_column(guide)], n)
        labels = words.values(label_column(guide), kept)
        for word in range(n):
            values[(2 + guide) * n + word] = labels[word] if guided[word] == offsets[word] else 0
    return ValueTable(arc_features(n_guides), result)
