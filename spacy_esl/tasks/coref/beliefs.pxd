from libcpp.vector cimport vector

cimport cython

from spacy_esl.tasks.coref.mentions cimport Mentions
from spacy_esl.tasks.coref.pairs cimport Pairs
from spacy_esl.tasks.coref.records cimport Arc


# The signals of a link, from which its probability is calibrated.
cdef struct Signals:
    float bias
    float odds_of_anchor  # All odds are log odds, by a softmax over the arcs.
    float log_of_anchor
    float odds_of_cluster
    float odds_of_root
    float score  # The detector's.
    # These are logs.
    float distance  # In sentences, back to the anchor.
    float steps  # Up the tree to it.
    float anchor_repeats  # How often its head is a mention's.
    float anchor_length
    float document_length  # In mentions.
    # And these are 0 or 1.
    float anchor_is_name
    float anchor_is_subject
    float anchor_is_nested
    float is_person
    float is_thing
    float is_possessive
    float is_quoted
    float same_head
    float same_core
    float same_sex
    float is_short_name  # Its name's words are among the anchor's.


@cython.final
cdef class Beliefs:
    cdef Mentions mentions
    cdef vector[int] anchors
    cdef vector[float] reaches  # The probability of a mention's reaching its anchor.
    cdef vector[int] steps, document_lengths
    cdef vector[Signals] signals

    cdef void note(
        self, Pairs pairs, int anaphor, const Arc* arcs, const float* scores, int n, int chosen,
        float temperature,
    ) noexcept nogil
