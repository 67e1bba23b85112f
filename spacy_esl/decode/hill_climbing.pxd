from spacy_esl.decode.graph cimport Graph
from spacy_esl.decode.parts cimport Parts, PartScores


# Improve the tree in `chosen` while one change of head gains more than `threshold`, which must not
# be negative. Return the number of changes.
cdef int climb(
    const Graph* graph, const Parts* parts, const PartScores* scores, float threshold, int* chosen
) except -1 nogil
