from libc.stdint cimport uint32_t

from spacy_esl.tasks.quotes.pieces cimport SpanContext
from spacy_esl.tasks.quotes.rows cimport RowWriter
from spacy_esl.tasks.quotes.speakers cimport Speakers


# `word` is a candidate speaker outside the piece, or NO_WORD.
cdef void fill_pair(
    RowWriter writer, uint32_t* row, Speakers speakers, const SpanContext* piece, int word
) noexcept nogil
