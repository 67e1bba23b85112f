from libcpp.vector cimport vector

from spacy_esl.tasks.features.punctuation.marks cimport Piece
from spacy_esl.tasks.quotes.text cimport Text


cdef int find_candidates(Text text, vector[Piece]& candidates) except -1 nogil
cdef int find_inside(
    const vector[Piece]& candidates, const vector[Piece]& around, vector[int]& numbers,
    vector[int]& outers,
) except -1 nogil
