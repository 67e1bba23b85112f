from libcpp.vector cimport vector

cimport cython

from spacy_esl.tasks.coref.records cimport Mention
from spacy_esl.tasks.coref.text cimport CorefText

cdef enum:
    N_KEYS = 7


@cython.final
cdef class Mentions:
    cdef readonly CorefText text
    cdef readonly object spans
    cdef vector[Mention] records
    # At mention * N_KEYS + key: the last earlier place here that has the same value, or -1.
    cdef vector[int] alike
