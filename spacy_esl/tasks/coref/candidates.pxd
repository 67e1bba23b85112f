from libc.stdint cimport uint32_t
from libcpp.vector cimport vector

cimport cython

from spacy_esl.tasks.coref.records cimport Repeats, Span
from spacy_esl.tasks.coref.text cimport CorefText


# Of the words before some place, how many are each of these.
cdef struct Counts:
    int likely_starts
    int likely_ends
    int punctuation


@cython.final
cdef class CandidateSpans:
    cdef readonly CorefText text
    cdef readonly dict attributes
    cdef vector[Span] records
    cdef vector[Repeats] text_repeats, core_repeats  # By span.
    cdef vector[Counts] counts  # By word, and one for the end.

    cdef int _propose(self, const int* starts, const int* ends, int least_start, int least_end
                      ) except -1 nogil
    cdef int _count_words(self, const int* starts, const int* ends) except -1 nogil
    cdef int _find_repeats(self) except -1
