"""Second-order decoding from Python, with checked input."""

from libc.math cimport INFINITY
from libcpp.vector cimport vector

import numpy as np

from spacy_esl.decode.graph cimport Graph, find_arc
from spacy_esl.decode.hill_climbing cimport climb
from spacy_esl.decode.parts cimport Parts, PartScores, find_tree_parts, list_parts
from spacy_esl.decode.second_order cimport second_order

from spacy_esl.decode.checks import checked_graphs, checked_indices, checked_scores
from spacy_esl.decode.trees import is_tree
from spacy_esl.errors import EslError


cdef class PartGraph:
    """One sentence's arcs, laid out as for `decode_batch`, with their second-order parts."""

    cdef vector[int] first_arc, heads
    cdef Graph graph
    cdef Parts parts

    def __cinit__(self, first_arc, heads):
        n_words = max(np.size(first_arc) - 1, 0)
        _, first_arc, heads = checked_graphs([n_words], first_arc, heads)
        self.first_arc = [0, *first_arc.tolist()]
        self.heads = heads.tolist()
        self.graph = Graph(n_words, self.first_arc.data(), self.heads.data())
        list_parts(&self.graph, &self.parts)

    def siblings(self):
        """A row for each part: head, dependent, and the inner sibling or else the head again."""
        heads, words, inner = self._rows(self.parts.first_sibling, self.parts.sibling_arcs)
        siblings = np.where(inner < 0, heads, _array(self.parts.words)[inner])
        return np.column_stack([heads, words, siblings])

    def grandparents(self):
        """A row for each part: head, dependent and grandparent."""
        heads, words, upper = self._rows(self.parts.first_grandparent, self.parts.grandparent_arcs)
        return np.column_stack([heads, words, _array(self.heads)[upper]])

    def tree_parts(self, heads):
        """Each word's sibling part, and its grandparent part or -1 under the root."""
        heads = checked_indices(heads, "heads")
        if len(heads) != self.graph.n_words or not is_tree(heads):
            raise EslError(f"The heads must form a tree over {self.graph.n_words} words.")
        cdef vector[int] chosen = [-1] * (len(heads) + 1)
        cdef vector[int] siblings = chosen, grandparents = chosen
        for word, head in enumerate(heads, 1):
            chosen[word] = find_arc(&self.graph, head, word)
            if chosen[word] < 0:
                raise EslError(f"The graph has no arc from {head} to {word}.")
        find_tree_parts(
            &self.graph, &self.parts, chosen.data(), siblings.data(), grandparents.data()
        )
        return _array(siblings)[1:], _array(grandparents)[1:]

    def decode(self, arc_scores, sibling_scores, grandparent_scores, float threshold=INFINITY):
        """The heads of the best projective tree, changed while that gains more than `threshold`."""
        if not threshold >= 0:
            raise EslError(f"The threshold must be zero or more, not {threshold}.")
        cdef const float[::1] arcs = checked_scores(arc_scores, self.heads.size(), "arc")
        cdef const float[::1] siblings = checked_scores(
            sibling_scores, self.parts.sibling_arcs.size(), "sibling"
        )
        cdef const float[::1] grandparents = checked_scores(
            grandparent_scores, self.parts.grandparent_arcs.size(), "grandparent"
        )
        cdef PartScores scores = PartScores(&arcs[0], &siblings[0], &grandparents[0])
        cdef vector[int] chosen
        cdef bint found
        chosen.resize(self.graph.n_words + 1)
        with nogil:
            found = second_order(&self.graph, &self.parts, &scores, chosen.data())
            if found and threshold < INFINITY:
                climb(&self.graph, &self.parts, &scores, threshold, chosen.data())
        if self.graph.n_words and not found:
            raise EslError("The arcs hold no single-rooted projective tree.")
        return _array(self.heads)[_array(chosen)[1:]]

    cdef tuple _rows(self, const vector[int]& first_part, const vector[int]& other_arcs):
        counts = np.diff(_array(first_part))
        heads, words = _array(self.heads), _array(self.parts.words)
        return heads.repeat(counts), words.repeat(counts), _array(other_arcs)


cdef _array(const vector[int]& values):
    if values.empty():
        return np.empty(0, dtype=np.int32)
    return np.array(<int[:values.size()]><int*>values.data())
