from libcpp.vector cimport vector

from spacy_esl.tasks.coref.records cimport Span
from spacy_esl.tasks.coref.text cimport CorefText


cdef void measure(Span* span, CorefText text, int start, int end) noexcept nogil
cdef int measure_all(vector[Span]& measured, CorefText text, spans) except -1
cdef span_array(const vector[Span]& spans, const vector[int]& kept, const int* values)
