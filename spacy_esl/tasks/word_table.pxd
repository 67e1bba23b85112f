from libc.stdint cimport uint32_t

from spacy_esl.tasks.column cimport Column


cdef class WordTable:
    cdef readonly object bounds  # Sentence i is the words from bounds[i] up to bounds[i + 1].
    cdef readonly dict columns
    cdef readonly object heads  # From 1 within a sentence, with 0 for the root. It may be None.
    cdef readonly dict numbers  # Arrays with a row for each word.
    cdef readonly dict spans
    cdef readonly Py_ssize_t n_sentences
    cdef Py_ssize_t n_words
    cdef public object _first_copies  # Each sentence's, once they are known.

    cdef const uint32_t* values(self, str name, list kept) except NULL
    cdef array_of(self, str name)
    cdef Column column(self, name)
    cdef WordTable copy(self)
    cdef dict extended(self, dict annotation, additions)
    cdef checked(self, heads)
