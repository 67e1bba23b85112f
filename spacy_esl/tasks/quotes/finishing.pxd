from libcpp.vector cimport vector

from spacy_esl.learn.scorer cimport Scorer
from spacy_esl.tasks.features.punctuation.marks cimport Piece
from spacy_esl.tasks.quotes.text cimport Text


cdef struct Span:  # Its start is -1 if there is none.
    int start, end


# For pieces in order, whether each goes on from the one before. With no scorer, none does.
cdef vector[char] predict_joins(Text text, Scorer scorer, const vector[Piece]& pieces) except *
# The span around each main word of a CUE or SPEAKER. With no scorer, it is that word alone.
cdef vector[Span] predict_spans(
    Text text, Scorer scorer, int role, const vector[int]& heads, const vector[Piece]& pieces
) except *
