from libcpp.vector cimport vector

from spacy_esl.tasks.coref.records cimport Span
from spacy_esl.tasks.coref.text cimport Text


cdef void measure(Span* span, Text text, int start, int end) noexcept nogil
cdef int measure_all(vector[Span]& measured, Text text, spans) except -1
cdef span_array(const vector[Span]& spans, const vector[int]& kept, const int* values)
