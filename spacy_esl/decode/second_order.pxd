from spacy_esl.decode.graph cimport Graph
from spacy_esl.decode.parts cimport Parts, PartScores


# Like a Decoder, for the best projective tree. `parts` comes from list_parts.
cdef int second_order(
    const Graph* graph, const Parts* parts, const PartScores* scores, int* chosen
) except -1 nogil
