"""Feature values by name. On a dozen words, an array for each would cost more than its values."""

cimport cython

from spacy_esl._util.buffers cimport values_of

import numpy as np

from spacy_esl.errors import EslError


def row_numbers(names):
    """The `rows` of a table whose matrix has these attributes, in order."""
    return {name: number for number, name in enumerate(names)}


@cython.final
cdef class ValueTable:
    """A mapping from names to uint32[n_words], which are the rows of a matrix or in `rest`."""

    def __init__(self, dict rows not None, matrix, ValueTable rest=None):
        self.rows, self.matrix, self.rest = rows, matrix, rest
        self.n_words = matrix.size // len(rows) if rows else 0
        self.first = values_of(matrix, len(rows) * self.n_words)
        if rest is not None and rest.n_words != self.n_words:
            raise EslError("Every attribute needs a value for each word.")

    def __reduce__(self):
        return ValueTable, (self.rows, self.matrix, self.rest)

    def __contains__(self, name):
        return self.find(name) != NULL

    def __getitem__(self, name):
        if name in self.rows or self.rest is None:
            return self.matrix.reshape(len(self.rows), self.n_words)[self.rows[name]]
        return self.rest[name]

    def with_values(self, dict arrays not None):
        """This table, and these arrays of uint32[n_words] too."""
        matrix = np.array(list(arrays.values()), np.uint32)
        return ValueTable(row_numbers(arrays), matrix, self) if arrays else self

    cdef const uint32_t* find(self, name) except? NULL:
        """An attribute's values, or else NULL."""
        number = self.rows.get(name)
        if number is None:
            if self.rest is None:
                return NULL
            return self.rest.find(name)
        if not 0 <= <Py_ssize_t>number < len(self.rows):
            raise IndexError(f"The table has no row {number}.")
        return self.first + <Py_ssize_t>number * self.n_words

    cdef const uint32_t* row(self, name) except NULL:
        cdef const uint32_t* values = self.find(name)
        if values == NULL:
            raise KeyError(name)
        return values
