"""Combine several parsers' heads and labels by vote, a sentence at a time.

An arc scores the weight of the members that propose it. Of arcs that tie, and of labels that do,
the one that the earliest member proposes wins.
"""

from libc.math cimport INFINITY
from libc.stdlib cimport abs
from libcpp.algorithm cimport sort
from libcpp.utility cimport pair
from libcpp.vector cimport vector

import numpy as np

from spacy_esl.decode.attardi cimport attardi
from spacy_esl.decode.edmonds cimport chu_liu_edmonds
from spacy_esl.decode.eisner cimport eisner
from spacy_esl.decode.graph cimport Best, Decoder, Graph, offer
from spacy_esl.decode.trees cimport heads_are_projective, word_on_cycle
from spacy_esl._util.polling cimport allow_interrupt

from spacy_esl.decode.checks import checked_ballots
from spacy_esl.errors import EslError

METHODS = ("majority", "eisner", "chu-liu-edmonds", "attardi")

cdef enum Method:  # In the order of METHODS.
    MAJORITY
    EISNER
    CHU_LIU_EDMONDS
    ATTARDI

# A share of the total weight that is too small to outvote anyone, yet shows in a float32.
cdef double TIE_BREAK = 1e-5
# The longest arc that a tree may use although no member proposes it.
cdef int REACH = 64

ctypedef pair[int, float] Arc  # Its head and its score.


def check_method(method):
    if method not in METHODS:
        raise EslError(f"method must be one of {', '.join(METHODS)}, not {method!r}.")


def count_votes(lengths, heads, labels, weights, method, repair=True):
    """The winning heads and labels, and for each sentence whether its majority is no tree.

    `heads`, `labels` and `weights` have a row a member and a column a word. A member's heads need
    not form a tree. Label -1 is an abstention. Without `repair`, "majority" is left as it falls.
    """
    check_method(method)
    cdef Election election = Election()
    cdef const int[::1] sizes
    sizes, election.heads, election.labels, election.weights = checked_ballots(
        lengths, heads, labels, weights
    )
    election.method = METHODS.index(method)
    election.repair = repair
    won_heads, won_labels = np.empty((2, election.heads.shape[1]), dtype=np.int32)
    broken = np.empty(sizes.shape[0], dtype=np.uint8)
    cdef int[::1] head_view = won_heads, label_view = won_labels
    cdef unsigned char[::1] broken_view = broken
    cdef int sentence, word, start = 0
    with nogil:
        for sentence in range(sizes.shape[0]):
            allow_interrupt(0)
            broken_view[sentence] = election.elect_heads(start, sizes[sentence], &head_view[start])
            start += sizes[sentence]
        for word in range(start):
            label_view[word] = election.elect_label(word, head_view[word])
    return won_heads, won_labels, broken.view(bool)


cdef class Election:
    cdef const int[:, ::1] heads
    cdef const int[:, ::1] labels
    cdef const float[:, :] weights  # No word's add up to more than 1.
    cdef Method method
    cdef bint repair
    # The current sentence's graph, and the arcs into one of its words.
    cdef vector[int] first_arc, arc_heads, chosen
    cdef vector[float] scores
    cdef vector[Arc] arcs

    cdef int elect_heads(self, int start, int n_words, int* heads) except -1 nogil:
        """Fill in a sentence's heads, and return whether the majority's were no tree."""
        cdef int word, n_roots = 0
        cdef double ceiling = 0, weakest = INFINITY
        cdef Best best
        cdef Arc arc
        for word in range(1, n_words + 1):
            self._tally(start, word)
            best = Best(-INFINITY, 0)
            for arc in self.arcs:
                offer(&best, arc.second, arc.first)
            heads[word - 1] = best.choice
            n_roots += best.choice == 0
            ceiling += best.score
            weakest = min(weakest, best.score)
        cdef bint broken = n_roots != 1 or word_on_cycle(heads, n_words)

        cdef Decoder decoder = chu_liu_edmonds
        cdef bint settled = not broken or self.method == MAJORITY and not self.repair
        if self.method == EISNER:
            decoder, settled = eisner, settled and heads_are_projective(heads, n_words)
        elif self.method == ATTARDI:
            decoder, settled = attardi, False
        if settled:
            return broken
        cdef double score = self._reparse(decoder, start, n_words, 0, heads)
        # A tree with an unproposed arc gives up all of some word's votes, so it seldom competes.
        if score == -INFINITY or self.method != ATTARDI and score < ceiling - weakest:
            self._reparse(decoder, start, n_words, REACH, heads)
        return broken

    cdef int elect_label(self, int word, int head) noexcept nogil:
        """The choice of the members that proposed this head. Failing them, of all the others."""
        cdef int label = self._best_label(word, head, True)
        return label if label >= 0 else self._best_label(word, head, False)

    cdef int _tally(self, int start, int word) except -1 nogil:
        """Collect the arcs that members propose into one word."""
        cdef int member, head, n_members = self.heads.shape[0]
        cdef size_t i
        self.arcs.clear()
        for member in range(n_members):
            head = self.heads[member, start + word - 1]
            i = 0
            while i < self.arcs.size() and self.arcs[i].first != head:
                i += 1
            if i == self.arcs.size():
                self.arcs.push_back(Arc(head, TIE_BREAK * (n_members - member) / n_members))
            self.arcs[i].second += self.weights[member, start + word - 1]
        return 0

    cdef double _reparse(
        self, Decoder decoder, int start, int n_words, int reach, int* heads
    ) except? -1 nogil:
        """Decode the proposed arcs and any others within reach. Return the tree's score."""
        cdef int word
        cdef Arc arc
        self.first_arc.assign(2, 0)
        self.arc_heads.clear()
        self.scores.clear()
        for word in range(1, n_words + 1):
            self._tally(start, word)
            if reach:
                self._add_unproposed(word, n_words, reach)
            sort(self.arcs.begin(), self.arcs.end())
            for arc in self.arcs:
                self.arc_heads.push_back(arc.first)
                self.scores.push_back(arc.second)
            self.first_arc.push_back(self.scores.size())
        self.chosen.resize(n_words + 1)
        cdef Graph graph = Graph(n_words, self.first_arc.data(), self.arc_heads.data())
        if not decoder(&graph, self.scores.data(), self.chosen.data()):
            return -INFINITY
        cdef double score = 0
        for word in range(1, n_words + 1):
            heads[word - 1] = self.arc_heads[self.chosen[word]]
            score += self.scores[self.chosen[word]]
        return score

    cdef int _add_unproposed(self, int word, int n_words, int reach) except -1 nogil:
        """Add arcs from the root and from nearby words, at a tiny cost that grows with length."""
        cdef int head, n_proposed = self.arcs.size()
        if not self._is_proposed(0, n_proposed):
            self.arcs.push_back(Arc(0, -TIE_BREAK))
        for head in range(max(word - reach, 1), min(word + reach, n_words) + 1):
            if head != word and not self._is_proposed(head, n_proposed):
                self.arcs.push_back(Arc(head, -TIE_BREAK * abs(head - word) / reach))
        return 0

    cdef inline bint _is_proposed(self, int head, int n_proposed) noexcept nogil:
        cdef int i
        for i in range(n_proposed):
            if self.arcs[i].first == head:
                return True
        return False

    cdef int _best_label(self, int word, int head, bint same_head) noexcept nogil:
        cdef int member, other, label, n_members = self.heads.shape[0]
        cdef double total
        cdef Best best = Best(-INFINITY, -1)
        for member in range(n_members):
            label = self.labels[member, word]
            if label < 0 or label == best.choice or not self._may_label(
                member, word, head, same_head
            ):
                continue
            total = TIE_BREAK * (n_members - member) / n_members
            for other in range(member, n_members):
                if self.labels[other, word] == label:
                    total += self.weights[other, word] * self._may_label(
                        other, word, head, same_head
                    )
            offer(&best, total, label)
        return best.choice

    cdef inline bint _may_label(
        self, int member, int word, int head, bint same_head
    ) noexcept nogil:
        """A root's label suits no other word, nor the other way round."""
        cdef int proposed = self.heads[member, word]
        return proposed == head if same_head else (proposed == 0) == (head == 0)
