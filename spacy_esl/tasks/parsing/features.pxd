cimport cython
from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t
from libcpp.vector cimport vector

from spacy_esl.tasks.value_table cimport ValueTable

cdef enum:
    N_CLASSES = 16
    N_INFLECTIONS = 8

cdef enum:
    LETTERS = 1  # Bits of the attribute "marks".
    DIGITS = 2


@cython.final
cdef class ParserFeatures:
    cdef readonly object words, grammar
    cdef readonly ValueTable derived
    cdef readonly int n_words, n_sentences, n_guides
    cdef readonly object classes  # int32[n_words]: each word's coarse tag, as a small number.
    cdef list arrays  # Keeps the pointers valid.
    cdef const int* bounds
    # The rest are by word.
    cdef const int* class_of
    cdef const uint8_t* is_closed  # Whether it is a function word.
    cdef const uint32_t* marks
    cdef const uint32_t* tags
    cdef const uint32_t* names  # The attribute "word".
    cdef const uint64_t* inflections  # A byte for each morphological feature, 0 if it is lacking.
    cdef vector[uint16_t] counts  # By word and class: how many earlier words have that class.
    cdef vector[int] guides  # By guide and word: its head, with `n_words` for the root.

    cdef inline const int* guide(self, int number) noexcept nogil:
        return self.guides.data() + <size_t>number * self.n_words

    cdef inline bint is_marker(self, int word) noexcept nogil:
        """Whether it is a function word with letters, such as a preposition."""
        return self.is_closed[word] and self.marks[word] & LETTERS
