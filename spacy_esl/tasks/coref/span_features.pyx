"""The basic features of a span that may be a mention. Saved models rely on these values.

A new feature is a function here, and a call of `define`.
"""

from libc.stdint cimport uint32_t
from libcpp.vector cimport vector

cimport cython

from spacy_esl._util.buffers cimport items, values_of
from spacy_esl._util.polling cimport allow_interrupt
from spacy_esl.learn.scorer cimport Scorer
from spacy_esl.tasks.coref.candidates cimport CandidateSpans
from spacy_esl.tasks.coref.feature_table cimport FunctionTable, Function, FunctionList
from spacy_esl.tasks.coref.records cimport Span, rounded
from spacy_esl.tasks.layout cimport Layout

import numpy as np

from spacy_esl.errors import EslError

ctypedef uint32_t (*Feature)(CandidateSpans spans, int i) noexcept nogil

cdef enum:
    N_ROLES = 8
    MANY = 3  # Greater counts are alike.

# The words whose attributes a span's features may name.
SPAN_ROLES = (
    "head", "first", "last", "governor", "first_child", "last_child", "cut_before", "cut_after"
)
cdef FunctionTable table = FunctionTable("span")


cdef define(str name, Feature function):
    table.add(name, <Function>function)


cdef uint32_t length(CandidateSpans spans, int i) noexcept nogil:
    return rounded(spans.records[i].end - spans.records[i].start)


cdef uint32_t text(CandidateSpans spans, int i) noexcept nogil:
    return spans.records[i].text


cdef uint32_t text_before(CandidateSpans spans, int i) noexcept nogil:
    return spans.text_repeats[i].before


cdef uint32_t text_after(CandidateSpans spans, int i) noexcept nogil:
    return spans.text_repeats[i].after


cdef uint32_t core_before(CandidateSpans spans, int i) noexcept nogil:
    return spans.core_repeats[i].before


cdef uint32_t core_after(CandidateSpans spans, int i) noexcept nogil:
    return spans.core_repeats[i].after


cdef uint32_t inner_starts(CandidateSpans spans, int i) noexcept nogil:
    """How many words after its first are likely to start a mention."""
    cdef int first = spans.records[i].start + 1, end = spans.records[i].end
    return min(spans.counts[end].likely_starts - spans.counts[first].likely_starts, <int>MANY)


cdef uint32_t inner_ends(CandidateSpans spans, int i) noexcept nogil:
    """How many words before its last are likely to end a mention."""
    cdef int start = spans.records[i].start, last = spans.records[i].end - 1
    return min(spans.counts[last].likely_ends - spans.counts[start].likely_ends, <int>MANY)


cdef uint32_t inner_marks(CandidateSpans spans, int i) noexcept nogil:
    cdef int start = spans.records[i].start, end = spans.records[i].end
    return min(spans.counts[end].punctuation - spans.counts[start].punctuation, <int>MANY)


cdef uint32_t next_pronoun(CandidateSpans spans, int i) noexcept nogil:
    cdef int pronoun = spans.text.records[spans.records[i].end - 1].next_pronoun
    return spans.text.lower[pronoun] if pronoun >= 0 else 0


cdef uint32_t pronoun_distance(CandidateSpans spans, int i) noexcept nogil:
    cdef int last = spans.records[i].end - 1, pronoun = spans.text.records[last].next_pronoun
    return rounded(pronoun - last) if pronoun >= 0 else 0


cdef uint32_t n_roots(CandidateSpans spans, int i) noexcept nogil:
    return min(spans.records[i].n_roots, <int>MANY)


cdef uint32_t n_cut(CandidateSpans spans, int i) noexcept nogil:
    return min(spans.records[i].n_cut, <int>MANY)


define("length", length)
define("text", text)
define("text_before", text_before)
define("text_after", text_after)
define("core_before", core_before)
define("core_after", core_after)
define("inner_starts", inner_starts)
define("inner_ends", inner_ends)
define("inner_marks", inner_marks)
define("next_pronoun", next_pronoun)
define("pronoun_distance", pronoun_distance)
define("n_roots", n_roots)
define("n_cut", n_cut)
SPAN_FEATURES = table.names


@cython.final
cdef class SpanRows:
    """The named features of some `CandidateSpans`."""

    cdef CandidateSpans spans
    cdef Layout layout
    cdef FunctionList own

    def __init__(self, CandidateSpans spans not None, features):
        self.spans = spans
        self.layout = Layout(spans.text.words, features, SPAN_ROLES, spans.attributes)
        self.own = table.select(self.layout.extras)

    cdef void fill(self, uint32_t* row, int i) noexcept nogil:
        cdef const Span* span = &self.spans.records[i]
        cdef int k
        cdef int[N_ROLES] words = [
            span.head, span.start, span.end - 1, self.spans.text.records[span.head].parent,
            span.first_child, span.last_child, span.cut_before, span.cut_after,
        ]
        for k in range(N_ROLES):
            self.layout.fill(row, k, words[k] if words[k] >= 0 else self.layout.nobody)
        for k in range(<int>self.own.functions.size()):
            row[self.layout.first_extra + k] = (<Feature>self.own.functions[k])(self.spans, i)

    def rows(self):
        """uint32[n_spans, n_features]"""
        cdef size_t i, n = self.spans.records.size(), width = self.layout.width
        result = np.empty((n, width), np.uint32)
        cdef uint32_t* rows = values_of(result, n * width)
        with nogil:
            for i in range(n):
                self.fill(rows + i * width, i)
        return result

    def scores(self, Scorer scorer not None):
        """float32[n_spans, 2]: what `scorer.score` makes of the rows, without keeping them all."""
        if scorer.width != self.layout.width or scorer.n_labels != 2:
            raise EslError("The model does not fit the features of these spans.")
        cdef size_t i, n = self.spans.records.size()
        result = np.empty((n, 2), np.float32)
        cdef float* scores = <float*>items(result, 2 * n, sizeof(float))
        cdef vector[uint32_t] row
        with nogil:
            row.resize(scorer.width + 1)
            for i in range(n):
                allow_interrupt(i)
                self.fill(row.data(), i)
                scorer.score_all(row.data(), scores + 2 * i)
        return result
