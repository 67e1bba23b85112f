from libc.stdint cimport uint32_t
from libcpp.vector cimport vector

from spacy_esl.tasks.features.punctuation.marks cimport Piece
from spacy_esl.tasks.quotes.rows cimport RowWriter
from spacy_esl.tasks.quotes.text cimport Text


cpdef enum Outer:  # What the pieces of a schedule lie inside.
    TOP
    IN_MARKED
    IN_UNMARKED


cdef struct SpanContext:  # A piece and what lies around it.
    int start, end, origin
    float prior
    int outer
    int depth  # The likely pieces around it.
    int ending, before, after  # The kinds of its last word and of its neighbours.
    int tag_start, tag_end  # Its tags are the rest of its sentence, on either side.
    int cue_before, cue_after  # In its tags, or -1.
    # The tops of the largest phrases that start and end with it, or else its edge words.
    int opened, closed


ctypedef uint32_t (*PieceFeature)(Text text, const SpanContext* piece) noexcept nogil

cdef SpanContext context_of(Text text, Piece piece, int outer) noexcept nogil
cdef void fill_piece(RowWriter writer, uint32_t* row, const SpanContext* piece) noexcept nogil
cdef PieceFeature piece_feature(str name) except NULL
