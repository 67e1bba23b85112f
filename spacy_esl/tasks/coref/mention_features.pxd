from libc.stdint cimport uint32_t
from libcpp.vector cimport vector

from spacy_esl.tasks.coref.mentions cimport Mentions


cdef int mention_rows(vector[uint32_t]& rows, Mentions mentions, tuple features) except -1
