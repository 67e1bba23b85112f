"""Basic features of an arc, alone or with a third word."""

cimport cython
from libc.stdint cimport uint16_t, uint64_t

from spacy_esl.tasks.parsing.features cimport N_CLASSES, N_INFLECTIONS

from functools import lru_cache

import numpy as np

from spacy_esl.errors import EslError

cdef enum:
    DIRECTION, DISTANCE, BETWEEN, BETWEEN_LIKE_HEAD, BETWEEN_LIKE_DEP, AGREEMENT, RANK, GAP
    GUIDES, CROSSINGS, INNER_CHILD
    OTHER_SIDE, OTHER_DISTANCE, OTHER_AGREEMENT
    FIRST_CLASS = 32
    FIRST_GUIDE = FIRST_CLASS + N_CLASSES

ARC_ROLES = ("head", "dep", "other")
CODES = {
    "direction": DIRECTION,
    "distance": DISTANCE,
    "between": BETWEEN,
    "between_like_head": BETWEEN_LIKE_HEAD,
    "between_like_dep": BETWEEN_LIKE_DEP,
    "agreement": AGREEMENT,
    "rank": RANK,
    "gap": GAP,
    "guides": GUIDES,
    "crossings": CROSSINGS,
    "inner_child": INNER_CHILD,
    "other_side": OTHER_SIDE,
    "other_distance": OTHER_DISTANCE,
    "other_agreement": OTHER_AGREEMENT,
}


@lru_cache(maxsize=256)
def arc_codes(names, classes, int n_guides):
    """The number by which compiled code knows each of these features."""
    codes = []
    for name in names:
        kind, _, detail = name.partition(":")
        if kind == "between" and detail in classes[:N_CLASSES]:
            codes.append(FIRST_CLASS + classes.index(detail))
        elif kind == "guide" and detail.isdecimal() and int(detail) < n_guides:
            codes.append(FIRST_GUIDE + int(detail))
        elif name in CODES and (n_guides or CODES[name] not in (CROSSINGS, INNER_CHILD)):
            codes.append(CODES[name])
        else:
            raise EslError(f"An arc has no feature {name!r}.")
    return codes


cdef inline uint32_t agreement(uint64_t first, uint64_t second) noexcept nogil:
    """Two bits for each feature that both words have: that they do, and whether they agree."""
    cdef uint32_t result = 0, a, b
    cdef int k
    if not (first and second):
        return 0
    for k in range(N_INFLECTIONS):
        a, b = (first >> 8 * k) & 0xFF, (second >> 8 * k) & 0xFF
        # This runs for every candidate arc, where a branch would often be mispredicted.
        result = 4 * result + ((a != 0) & (b != 0)) * (1 + (a == b))
    return result


cdef inline int crossings(const int* heads, int left, int right) noexcept nogil:
    """How many of the words between two others have their heads outside them."""
    cdef int word, count = 0
    for word in range(left + 1, right):
        count += (heads[word] < left) | (heads[word] > right)  # With no branch, it vectorizes.
    return count


cdef inline int inner_child(const int* heads, int head, int dep) noexcept nogil:
    """The head's dependent that is nearest to `dep` between the two, or else the head itself."""
    cdef int step = 1 if dep < head else -1, word = dep + step
    while word != head and heads[word] != head:
        word += step
    return word


cdef inline uint32_t guide_relation(const int* guide, int head, int dep, int root) noexcept nogil:
    """How a guide's tree joins the two words: as this arc does, reversed, as siblings..."""
    if guide[dep] == head or head == root:
        return guide[dep] == head
    if guide[head] == dep or guide[head] == guide[dep]:
        return 3 if guide[head] == dep else 2
    if guide[dep] == root:
        return 4
    return 5 if guide[guide[dep]] == head else 6 if guide[head] == guide[guide[dep]] else 0


cdef inline uint16_t n_between(ParserFeatures words, int head, int dep, int kind) noexcept nogil:
    """How many words of a class lie between two."""
    cdef size_t first = min(head, dep) + 1, end = max(head, dep)
    return words.counts[end * N_CLASSES + kind] - words.counts[first * N_CLASSES + kind]


cdef uint32_t arc_value(
    ParserFeatures words, int code, int head, int dep, int standing
) noexcept nogil:
    """The value of a feature of two words. Those of a third word are 0."""
    cdef int k, root = words.n_words
    cdef uint32_t bits = 0
    if code == RANK:
        return standing & 0xFF
    if code == GAP:
        return standing >> 8
    if code == GUIDES:
        for k in range(words.n_guides):
            bits = 2 * bits + (words.guide(k)[dep] == head)
        return bits
    if code >= FIRST_GUIDE:
        return guide_relation(words.guide(code - FIRST_GUIDE), head, dep, root)
    if head == root:
        return 0
    if code >= FIRST_CLASS:
        return 1 + min(n_between(words, head, dep, code - FIRST_CLASS), 3)
    if code == DIRECTION:
        return 2 if head < dep else 1
    elif code == DISTANCE:
        return distance_bucket(dep - head)
    elif code == BETWEEN:
        for k in range(N_CLASSES):
            bits |= (n_between(words, head, dep, k) != 0) << k
        return bits + 1
    elif code == BETWEEN_LIKE_HEAD:
        return 1 + min(n_between(words, head, dep, words.class_of[head]), 3)
    elif code == BETWEEN_LIKE_DEP:
        return 1 + min(n_between(words, head, dep, words.class_of[dep]), 3)
    elif code == AGREEMENT:
        return agreement(words.inflections[head], words.inflections[dep])
    elif code == CROSSINGS:
        return 1 + min(crossings(words.guide(0), min(head, dep), max(head, dep)), 2)
    elif code == INNER_CHILD:
        k = inner_child(words.guide(0), head, dep)
        return 1 if k == head else 2 + words.class_of[k]
    return 0


@cython.final
cdef class ArcRows:
    """Fills the rows of one model."""

    def __init__(self, ParserFeatures words not None, features):
        self.words = words
        self.layout = Layout(words.words, features, ARC_ROLES, words.derived)
        cdef int code, place = self.layout.first_extra
        for code in arc_codes(self.layout.extras, words.grammar.classes, words.n_guides):
            if OTHER_SIDE <= code <= OTHER_AGREEMENT:
                self.of_other.push_back(Extra(place, code))
            elif FIRST_CLASS <= code < FIRST_GUIDE:
                self.of_classes.push_back(Extra(place, code - FIRST_CLASS))
            else:
                self.of_arc.push_back(Extra(place, code))
            place += 1

    cdef void fill_arc(self, uint32_t* row, int head, int dep, int standing) noexcept nogil:
        cdef Extra extra
        cdef bint is_root = head == self.layout.root
        self.layout.fill(row, HEAD, head)
        for extra in self.of_arc:
            row[extra.place] = arc_value(self.words, extra.code, head, dep, standing)
        for extra in self.of_classes:
            row[extra.place] = (
                0 if is_root else 1 + min(n_between(self.words, head, dep, extra.code), 3)
            )

    cdef void fill_other(self, uint32_t* row, int head, int dep, int other) noexcept nogil:
        cdef const uint64_t* inflections = self.words.inflections
        cdef Extra extra
        self.layout.fill(row, OTHER, other)
        for extra in self.of_other:
            if head == self.layout.root or other >= self.layout.root:
                row[extra.place] = 0
            elif extra.code == OTHER_SIDE:
                row[extra.place] = (2 if other < head else 1) + (2 if other < dep else 0)
            elif extra.code == OTHER_DISTANCE:
                row[extra.place] = distance_bucket(dep - other)
            else:
                row[extra.place] = agreement(inflections[other], inflections[dep])

    def rows(self, heads, deps, others=None, standings=None):
        """A row for each of these arcs, uint32[n_arcs, width]."""
        others = np.full_like(deps, self.layout.nobody) if others is None else others
        standings = np.zeros_like(deps) if standings is None else standings
        parts = np.array([heads, deps, others, standings], dtype=np.int32)
        limits = np.array([[self.layout.root], [self.layout.root - 1], [self.layout.nobody]])
        if np.any((parts[:3] < 0) | (parts[:3] > limits)) or np.any(parts[0] == parts[1]):
            raise EslError("An arc names a word that is not there.")
        result = np.empty((len(deps), self.layout.width), dtype=np.uint32)
        cdef const int[:, ::1] part = parts
        cdef uint32_t[:, ::1] rows = result
        cdef Py_ssize_t i
        with nogil:
            for i in range(rows.shape[0]):
                self.fill(&rows[i, 0], part[0, i], part[1, i], part[2, i], part[3, i])
        return result
