"""Look up the codes of a batch of words."""

from libc.stdint cimport uint16_t, uint32_t

from spacy_esl._util.buffers cimport items, values_of
from spacy_esl.tasks.features.summaries cimport KeyIndex
from spacy_esl.tasks.value_table cimport ValueTable

import numpy as np

cdef object UINT32 = np.dtype(np.uint32), empty = np.empty


def find_codes(KeyIndex index not None, table, forms):
    """Each form's codes, else its lower case's, else 0, as uint32[n_codes, n_words].

    `table` is uint16[n_keys, n_codes].
    """
    cdef ValueTable spelling = <ValueTable?>forms.spelling()
    cdef const uint32_t* exact = spelling.row("form")
    cdef const uint32_t* lowered = spelling.row("lower")
    cdef Py_ssize_t word, k, row, n_words = spelling.n_words
    cdef Py_ssize_t n_keys = index.n_keys, width = table.shape[1]
    cdef const uint16_t* rows = <uint16_t*>items(table, n_keys * width, 2)
    result = empty((width, n_words), UINT32)
    cdef uint32_t* codes = values_of(result, width * n_words)
    with nogil:
        for word in range(n_words):
            row = index.place(exact[word])
            if row == n_keys and lowered[word] != exact[word]:
                row = index.place(lowered[word])
            for k in range(width):
                codes[k * n_words + word] = rows[row * width + k] if row < n_keys else 0
    return result
