cimport cython
from libc.stdint cimport uint32_t
from libcpp.vector cimport vector

from spacy_esl.learn.scorer cimport LANES, Scorer
from spacy_esl.tasks.features.punctuation.tokens cimport document_end, document_start
from spacy_esl.tasks.quotes.text cimport Text
from spacy_esl.tasks.quotes.word_features cimport WordFeature

cdef enum:
    NO_WORD = -1

cdef struct WordSource:
    WordFeature function  # Or else NULL, and the values are those of...
    int attribute  # ...this one of the plan's attributes.
    int offset


@cython.final
cdef class FeaturePlan:
    cdef int width
    cdef int first_own  # The place in a row where the features of the part itself begin.
    cdef list attributes  # Those that come from `Words`.
    cdef vector[WordSource] sources  # For each place before `first_own`.
    cdef vector[int] role_bounds
    cdef vector[int] codes  # For each later place, its feature's number in the table.


@cython.final
cdef class FeatureTable:
    cdef dict needs  # By name, in the order of the codes.
    cdef object plan


@cython.final
cdef class RowWriter:
    cdef Text text
    cdef FeaturePlan plan
    cdef vector[const uint32_t*] attributes
    cdef vector[uint32_t] row  # Scratch space for scoring.
    cdef list held  # The arrays behind `attributes`.

    cdef inline void fill(self, uint32_t* row, int role, int word) noexcept nogil:
        """Put the features of a word, or of NO_WORD, in a role's places."""
        cdef int place, other
        cdef int start = document_start(self.text, word) if word != NO_WORD else 0
        cdef int end = document_end(self.text, word) if word != NO_WORD else 0
        cdef const WordSource* sources = self.plan.sources.data()
        for place in range(self.plan.role_bounds[role], self.plan.role_bounds[role + 1]):
            other = word + sources[place].offset
            if not start <= other < end:
                row[place] = 0xFFFFFFFDU if word == NO_WORD else 0xFFFFFFFFU  # As in `Layout`.
            elif sources[place].function != NULL:
                row[place] = sources[place].function(self.text, other)
            else:
                row[place] = self.attributes[sources[place].attribute][other]


cdef object empty_rows(RowWriter writer, Py_ssize_t n_rows)
cdef RowWriter writer_for(Text text, FeatureTable table, Scorer scorer, int n_labels)


cdef struct YesOrNo:
    float no
    float yes


cdef inline YesOrNo score_both(Scorer scorer, const uint32_t* row) noexcept nogil:
    cdef float scores[LANES]
    scorer.score_all(row, scores)
    return YesOrNo(scores[0], scores[1])
