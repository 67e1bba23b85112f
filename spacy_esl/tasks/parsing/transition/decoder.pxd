cimport cython
from libc.stdint cimport uint32_t
from libcpp.vector cimport vector

from spacy_esl.decode.transitions.state cimport State
from spacy_esl.decode.transitions.system cimport N_MOVES, Move, Moves, System
from spacy_esl.learn.label_sets cimport LabelSets
from spacy_esl.learn.scorer cimport Scorer
from spacy_esl.tasks.parsing.features cimport ParserFeatures
from spacy_esl.tasks.parsing.transition.states cimport Reading, StateRows


@cython.final
cdef class TransitionDecoder:
    cdef System system
    cdef StateRows move_rows, label_rows
    cdef Scorer move_scorer, label_scorer
    cdef LabelSets label_sets
    cdef ParserFeatures words
    cdef bint backward
    cdef Reading reading
    # What the last `weigh` and the last `choose_label` saw and found.
    cdef vector[uint32_t] move_row, label_row
    cdef float move_scores[N_MOVES]
    cdef vector[float] label_scores
    cdef int label_set

    cdef int start(self, State* state, int sentence) except -1 nogil
    cdef Moves weigh(self, State* state) noexcept nogil
    cdef Move best(self, Moves moves) noexcept nogil
    cdef int choose_label(self, State* state, Move move) noexcept nogil
    cdef int make(self, State* state, Move move, int label) noexcept nogil

    cdef inline int place(self, int word) noexcept nogil:
        """A word of the current sentence, numbered across the batch."""
        return self.reading.origin + self.reading.step * word


cdef struct Hypothesis:
    float score
    int state  # Its place in `Beam.states`.
    int step  # Its last move's place in `Beam.steps`, or -1.
    Move move
    bint flawed  # The oracle refused one of its moves.


cdef class Beam:
    cdef TransitionDecoder decoder
    cdef int width
    cdef vector[State] states
    cdef vector[Hypothesis] hypotheses, successors  # Best first.
    cdef vector[int] n_heirs

    cdef int start(self, int sentence) except -1 nogil
    cdef int advance(self) except -1 nogil
    cdef int expand(self, Hypothesis parent) except -1 nogil
    cdef int offer(self, Hypothesis successor) except -1 nogil


cdef inline bint is_choice(Moves moves) noexcept nogil:
    return (moves & (moves - 1)) != 0
