from libcpp.vector cimport vector

from spacy_esl.tasks.coref.records cimport Mention
from spacy_esl.tasks.coref.text cimport CorefText


cdef int add_referents(vector[Mention]& mentions, CorefText text) except -1
