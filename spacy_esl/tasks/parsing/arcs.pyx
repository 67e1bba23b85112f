"""Basic features of an arc, alone or with a third word."""

import numpy as np

from spacy_esl.errors import EslError

cdef enum:
    N_CLASSES = 16
    N_INFLECTIONS = 8

cdef enum:
    DIRECTION, DISTANCE, BETWEEN, BETWEEN_LIKE_HEAD, BETWEEN_LIKE_DEP, AGREEMENT, RANK, GAP
    GUIDES, CROSSINGS, INNER_CHILD
    OTHER_SIDE, OTHER_DISTANCE, OTHER_AGREEMENT
    FIRST_CLASS = 32
    FIRST_GUIDE = FIRST_CLASS + N_CLASSES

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
CLASS_LIMIT = N_CLASSES
INFLECTION_LIMIT = N_INFLECTIONS


cdef class Context:
    """What features of word pairs are worked out from.

    `inflections` has a byte for each morphological feature, 0 where a word lacks it. `guides` are
    other parsers' heads, numbered across the batch with the number of words for the root.
    """

    def __init__(self, class_names, classes, inflections, guides):
        self.n_words = len(classes)
        if (
            np.any((classes < 0) | (classes >= N_CLASSES))
            or len(inflections) != self.n_words
            or guides.shape[1] != self.n_words
            or np.any((guides < 0) | (guides > self.n_words))
        ):
            raise EslError("Expected a class, inflections and each guide's head for each word.")
        self.class_names = list(class_names)
        self.classes = np.append(classes, np.int32(0))
        self.inflections = inflections
        self.guides = guides
        self.counts.resize((self.n_words + 1) * <size_t>N_CLASSES)
        cdef uint16_t* counts = self.counts.data()
        cdef int word, k
        with nogil:
            for word in range(self.n_words):
                for k in range(N_CLASSES):
                    counts[N_CLASSES + k] = counts[k] + (k == self.classes[word])
                counts += N_CLASSES

    def code(self, name):
        kind, _, detail = name.partition(":")
        if kind == "between" and detail in self.class_names:
            return FIRST_CLASS + self.class_names.index(detail)
        if kind == "guide" and detail.isdecimal() and int(detail) < self.guides.shape[0]:
            return FIRST_GUIDE + int(detail)
        if name not in CODES or CODES[name] in (CROSSINGS, INNER_CHILD) and not len(self.guides):
            raise EslError(f"An arc has no feature {name!r}.")
        return CODES[name]


cdef inline uint32_t agreement(uint64_t first, uint64_t second) noexcept nogil:
    """Two bits for each feature that both words have: that they do, and whether they agree."""
    cdef uint32_t result = 0, a, b
    cdef int k
    for k in range(N_INFLECTIONS):
        a, b = (first >> 8 * k) & 0xFF, (second >> 8 * k) & 0xFF
        result = 4 * result + (a != 0 and b != 0) * (1 + (a == b))
    return result


cdef inline int crossings(const int* heads, int left, int right) noexcept nogil:
    """How many of the words between two others have their heads outside them."""
    cdef int word, count = 0
    for word in range(left + 1, right):
        count += (heads[word] < left) | (heads[word] > right)
    return count


cdef inline int inner_child(const int* heads, int head, int dep) noexcept nogil:
    """The head's dependent that is nearest to `dep` between the two, or else the head itself."""
    cdef int step = 1 if dep < head else -1, word = dep + step
    while word != head and heads[word] != head:
        word += step
    return word


cdef class ArcRows:
    """Fills rows for one model. An arc's `standing` is its first-pass rank + 256 * gap."""

    def __init__(self, Layout layout not None, Context context not None):
        if layout.n_words != context.n_words or layout.n_roles != 3:
            raise EslError("Expected a layout of three roles over the context's words.")
        self.layout = layout
        self.context = context
        self.codes = [context.code(name) for name in layout.extras]

    cdef void fill(self, uint32_t* row, int head, int dep, int other, int standing) noexcept nogil:
        self.layout.fill(row, HEAD, head)
        self.layout.fill(row, DEP, dep)
        self.layout.fill(row, OTHER, other)
        row += self.layout.first_extra
        cdef size_t k
        for k in range(self.codes.size()):
            row[k] = ArcRows.extra(self, self.codes[k], head, dep, other, standing)

    cdef uint32_t extra(self, int code, int head, int dep, int other, int standing) noexcept nogil:
        cdef int k, root = self.layout.root
        cdef const int* guide
        cdef uint32_t present = 0
        if code == RANK:
            return standing & 0xFF
        if code == GAP:
            return standing >> 8
        if code == GUIDES:
            for k in range(self.context.guides.shape[0]):
                present = 2 * present + (self.context.guides[k, dep] == head)
            return present
        if code >= FIRST_GUIDE:
            guide = &self.context.guides[code - FIRST_GUIDE, 0]
            if guide[dep] == head or head == root:
                return guide[dep] == head
            if guide[head] == dep or guide[head] == guide[dep]:
                return 2 + (guide[head] == dep)
            if guide[dep] == root:
                return 4
            return 5 if guide[guide[dep]] == head else 6 if guide[head] == guide[guide[dep]] else 0
        if head == root:
            return 0
        if code == DIRECTION:
            return 1 + (head < dep)
        if code == DISTANCE:
            return distance_bucket(dep - head)
        if code == CROSSINGS:
            return 1 + min(crossings(&self.context.guides[0, 0], min(head, dep), max(head, dep)), 2)
        if code == INNER_CHILD:
            k = inner_child(&self.context.guides[0, 0], head, dep)
            return 1 if k == head else 2 + self.context.classes[k]
        if code == AGREEMENT:
            return agreement(self.context.inflections[head], self.context.inflections[dep])
        if OTHER_SIDE <= code <= OTHER_AGREEMENT:
            if other >= root:
                return 0
            if code == OTHER_SIDE:
                return 1 + (other < head) + 2 * (other < dep)
            if code == OTHER_DISTANCE:
                return distance_bucket(dep - other)
            return agreement(self.context.inflections[other], self.context.inflections[dep])

        cdef const uint16_t* before = &self.context.counts[(min(head, dep) + 1) * <size_t>N_CLASSES]
        cdef const uint16_t* through = &self.context.counts[max(head, dep) * <size_t>N_CLASSES]
        if code == BETWEEN:
            for k in range(N_CLASSES):
                present |= (through[k] != before[k]) << k
            return present + 1
        if code == BETWEEN_LIKE_HEAD or code == BETWEEN_LIKE_DEP:
            k = self.context.classes[head if code == BETWEEN_LIKE_HEAD else dep]
        else:
            k = code - FIRST_CLASS
        return 1 + min(<uint16_t>(through[k] - before[k]), 3)

    def rows(self, heads, deps, others=None, standings=None):
        """A row for each of these arcs."""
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
