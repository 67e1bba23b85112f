from libc.stdint cimport uint32_t
from libcpp.vector cimport vector

cimport cython

from spacy_esl.tasks.coref.records cimport Word
from spacy_esl.tasks.features.punctuation.marks cimport Piece


@cython.final
cdef class CorefText:
    cdef readonly object words
    cdef readonly object facts
    cdef readonly object lists
    cdef readonly dict attributes
    cdef readonly int n_words
    cdef readonly bint is_tagged
    cdef readonly bint is_parsed
    cdef vector[Word] records  # By word.
    cdef vector[Piece] quotations  # The outermost stretches that are marked as quoted.
    # The attributes of these names, by word.
    cdef const uint32_t* lower
    cdef const uint32_t* case
    cdef const uint32_t* marks
    cdef const uint32_t* pos
    cdef const uint32_t* dep
    cdef const uint32_t* person
    cdef list arrays  # Keeps those pointers valid.

    cdef int _read_sentences(self) except -1
    cdef int _read_forms(self, dict frequencies, dict classes) except -1
    cdef int _read_trees(self) except -1
    cdef int _read_quotations(self) except -1
    cdef int _find_repeats(self) except -1
    cdef void _classify_words(self) noexcept nogil
    cdef void _find_pronouns(self) noexcept nogil
    cdef const uint32_t* attribute(self, str name) except NULL
