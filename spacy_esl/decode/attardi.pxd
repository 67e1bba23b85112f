from spacy_esl.decode.graph cimport Graph


cdef int attardi(const Graph* graph, const float* scores, int* chosen) except -1 nogil
