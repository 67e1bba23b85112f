from spacy_esl.decode.graph cimport Graph


cdef int chu_liu_edmonds(const Graph* graph, const float* scores, int* chosen) except -1 nogil
