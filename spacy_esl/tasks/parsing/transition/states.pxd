cimport cython
from libc.stdint cimport uint32_t
from libcpp.vector cimport vector

from spacy_esl.decode.transitions.state cimport State
from spacy_esl.tasks.layout cimport Layout
from spacy_esl.tasks.parsing.features cimport ParserFeatures


cdef struct Reading:
    # Word w of a state is word `origin + step * w` of the batch.
    int origin
    int step


cdef struct Probe:
    # A feature of the tree so far at one role, or of the pair of words in two.
    int code
    int role
    int other_role


@cython.final
cdef class StatePlan:
    cdef vector[Probe] probes  # For each of a layout's extras.
    cdef vector[int] roles_used  # By the features of words.


@cython.final
cdef class StateRows:
    cdef readonly Layout layout
    cdef ParserFeatures words
    cdef StatePlan plan

    # `slots` are those of `System.focus`.
    cdef void fill(
        self, uint32_t* row, const State* state, const int* slots, Reading reading
    ) noexcept nogil
