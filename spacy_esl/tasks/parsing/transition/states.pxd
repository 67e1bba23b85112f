from libc.stdint cimport uint32_t
from libcpp.vector cimport vector

from spacy_esl.decode.transitions.state cimport State
from spacy_esl.tasks.layout cimport Layout
from spacy_esl.tasks.parsing.arcs cimport ArcRows


cdef struct Reading:
    # Word w of a state is word `origin + step * w` of the batch.
    int origin
    int step


cdef struct Probe:
    # A feature of the tree so far at one role, or of the pair of words in two.
    int code
    int role
    int other_role


cdef class StateRows:
    cdef readonly Layout layout
    cdef ArcRows pairs
    cdef const uint32_t[::1] marker_values
    cdef vector[Probe] probes
    cdef vector[int] roles_used

    # `slots` are those of `System.focus`.
    cdef void fill(
        self, uint32_t* row, const State* state, const int* slots, Reading reading
    ) noexcept nogil
