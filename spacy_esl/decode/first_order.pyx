"""The arc-factored tree decoders, by name and with checked input.

Each returns heads: one int32 a word, counting from 1, with 0 for the root's only child.
"""

from libcpp.vector cimport vector

import numpy as np

from spacy_esl.decode.attardi cimport attardi
from spacy_esl.decode.edmonds cimport chu_liu_edmonds
from spacy_esl.decode.eisner cimport eisner
from spacy_esl.decode.graph cimport Decoder, Graph

from spacy_esl.decode.checks import checked_graphs, checked_scores
from spacy_esl.errors import EslError

ALGORITHMS = ("attardi", "chu-liu-edmonds", "eisner")


def decode_matrix(scores, algorithm):
    """Decode one sentence from `scores[head, dependent]`, where -inf marks an absent arc.

    Row and column 0 stand for the root. Column 0 and the diagonal are ignored.
    """
    scores = np.asarray(scores)
    if scores.ndim != 2 or not 0 < scores.shape[0] == scores.shape[1]:
        raise EslError(f"Scores must have shape (n + 1, n + 1) for n words, not {scores.shape}.")
    present = (scores.T != -np.inf) & ~np.eye(len(scores), dtype=bool)
    present[0] = False
    first_arc = np.cumsum(present.sum(axis=1))
    heads = np.nonzero(present)[1]
    return decode_batch([len(scores) - 1], first_arc, heads, scores.T[present], algorithm)


def decode_batch(lengths, first_arc, heads, scores, algorithm):
    """Decode many sentences, of `lengths` words each, and return their heads end to end.

    The arcs into the batch's word `i`, counting from 0, are `first_arc[i]:first_arc[i + 1]`.
    Each has a score and a head, which is numbered within its sentence. A word's heads ascend.
    """
    cdef Decoder decoder = _decoder(algorithm)
    cdef const int[::1] length_view, first_arc_view, head_view
    length_view, first_arc_view, head_view = checked_graphs(lengths, first_arc, heads)
    cdef const float[::1] score_view = checked_scores(scores, head_view.shape[0], "arc")
    trees = np.empty(first_arc_view.shape[0] - 1, dtype=np.int32)
    cdef int[::1] tree_view = trees
    cdef vector[int] local_first_arc, chosen
    cdef Graph graph
    cdef int sentence, word, offset, start = 0, failed = -1
    with nogil:
        for sentence in range(length_view.shape[0]):
            graph.n_words = length_view[sentence]
            offset = first_arc_view[start]
            local_first_arc.resize(graph.n_words + 2)
            chosen.resize(graph.n_words + 1)
            for word in range(graph.n_words + 1):
                local_first_arc[word + 1] = first_arc_view[start + word] - offset
            graph.first_arc = local_first_arc.data()
            graph.heads = &head_view[offset]
            if graph.n_words and not decoder(&graph, &score_view[offset], chosen.data()):
                failed = sentence
                break
            for word in range(graph.n_words):
                tree_view[start + word] = graph.heads[chosen[word + 1]]
            start += graph.n_words
    if failed >= 0:
        kind = "projective tree" if algorithm == "eisner" else "tree"
        raise EslError(f"The arcs of sentence {failed + 1} hold no single-rooted {kind}.")
    return trees


cdef Decoder _decoder(algorithm) except NULL:
    if algorithm == "attardi":
        return attardi
    if algorithm == "chu-liu-edmonds":
        return chu_liu_edmonds
    if algorithm == "eisner":
        return eisner
    raise EslError(f"Unknown tree decoder {algorithm!r}. Choose from {', '.join(ALGORITHMS)}.")
