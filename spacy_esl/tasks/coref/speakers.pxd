from libcpp.vector cimport vector

from spacy_esl.tasks.coref.records cimport Mention
from spacy_esl.tasks.coref.text cimport Text


cdef int add_speakers(vector[Mention]& mentions, Text text) except -1
