cimport cython
from libcpp.vector cimport vector

from spacy_esl.tasks.features.punctuation.tokens cimport PositionIndex
from spacy_esl.tasks.quotes.text cimport Text


cpdef enum Gap:  # What lies between one piece of speech and the next. The first two keep the turn.
    INTERRUPTION
    SAME_PARAGRAPH
    TAG  # One sentence ends, and the text shows no paragraphs.
    NARRATION  # More do.
    NEW_TURN
    NEW_SCENE  # A paragraph of narration.


cdef struct Speech:
    int start, end, origin, ending
    int gap  # The one before it.
    int turn, n_doubts, scene  # Running counts. A doubt is a gap that may not end a turn.


cdef struct Turn:
    int start, end


cdef struct Tie:
    int speech  # The one that a word goes with.
    int strength  # With the speech before it and that after: in its tag, its paragraph or neither.


@cython.final
cdef class Dialogue:
    cdef Text text
    cdef vector[Speech] speeches  # With an empty one before them all, and another after.
    cdef vector[Turn] turns
    cdef PositionIndex starts

    cdef inline int last_begun(self, int word) noexcept nogil:
        return self.starts.count(0, word + 1)

    cdef Tie tie_of(self, int word) noexcept nogil
    cdef int steps(self, int ours, int theirs) noexcept nogil
    cdef int _add(self, int start, int end, int origin, int ending) except -1 nogil
    cdef int _gap(self, const Speech* previous, int start) noexcept nogil
