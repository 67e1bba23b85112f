"""The one scorer: conjoin a row's values by each template, and add up the weights.

A conjunction hashes to a slot of a flat table, and its weight for label k lies k places on.
There are no keys to compare, all of a conjunction's labels share a cache line or two, and no
value can lead outside the table. Conjunctions may collide; tables are kept sparse enough for
that not to matter.
"""

from spacy_esl._util.polling cimport allow_interrupt

from hashlib import blake2b

import numpy as np

from spacy_esl.errors import EslError

cdef extern from "spacy_esl/learn/block_sum.h" nogil:
    void sum_block "esl_sum_block"[W](const W* weights, const uint32_t* slots, int n, int* totals)
    void sum_four "esl_sum_four"(const int8_t* weights, const uint32_t* slots, int n, int* totals)

cdef enum:
    CACHE_LINE = 64
    # Summing all labels in blocks beats picking some out, up to so many for each one wanted.
    BULK_RATIO = 4
    BULK_LABELS = 1024

ctypedef fused weight_t:
    int8_t
    int16_t

cdef object UINT32 = np.dtype(np.uint32)
TEMPLATE_LIMIT = MAX_TEMPLATES
ARITY_LIMIT = MAX_ARITY


def padding(int n_labels):
    """The entries that follow a table's slots, so that the last slot has all its labels."""
    return n_labels + LANES


cdef inline void locate_arity(
    Scorer scorer, int arity, size_t weight_bytes, const uint32_t* row, uint32_t* slots
) noexcept nogil:
    cdef const Conjunction* conjunctions = scorer.conjunctions.data()
    cdef const char* weights = scorer.weights
    cdef uint64_t key, slot, mask = scorer.mask
    cdef Py_ssize_t t, k
    for t in range(scorer.ends[arity - 1], scorer.ends[arity]):
        key = conjunctions[t].salt
        for k in range(arity):
            key = (key ^ row[conjunctions[t].columns[k]]) * 0x9E3779B97F4A7C15ULL
        slot = (key >> 36) & mask
        prefetch(weights + slot * weight_bytes)
        slots[t] = slot


cdef inline int locate_all(
    Scorer scorer, size_t weight_bytes, const uint32_t* row, uint32_t* slots
) noexcept nogil:
    # Spelt out, so that the compiler makes a loop without branches for each usual arity.
    locate_arity(scorer, 1, weight_bytes, row, slots)
    locate_arity(scorer, 2, weight_bytes, row, slots)
    locate_arity(scorer, 3, weight_bytes, row, slots)
    locate_arity(scorer, 4, weight_bytes, row, slots)
    cdef int arity
    if scorer.ends[4] < scorer.ends[<int>MAX_ARITY]:
        for arity in range(5, MAX_ARITY + 1):
            locate_arity(scorer, arity, weight_bytes, row, slots)
    return scorer.ends[<int>MAX_ARITY]


cdef inline int sum_label(const weight_t* weights, const uint32_t* slots, int n) noexcept nogil:
    cdef int t, total = 0
    for t in range(n):
        total += weights[slots[t]]
    return total


cdef inline void sum_labels(
    const weight_t* weights, const uint32_t* slots, int n, int n_labels, float scale, float* scores
) noexcept nogil:
    cdef int totals[LANES]
    cdef int lane, start = 0
    while start < n_labels:
        sum_block(weights + start, slots, n, totals)
        for lane in range(min(<int>LANES, n_labels - start)):
            scores[start + lane] = scale * totals[lane]
        start += LANES


cdef class Scorer:
    """Templates over named features, and a table of integer weights for their conjunctions."""

    def __init__(self, features, templates, int n_labels, table, float scale):
        self.features = tuple(features)
        self.templates = tuple(sorted((tuple(sorted(names)) for names in templates), key=len))
        self.width = len(self.features)
        self.n_labels = n_labels
        self.scale = scale
        self._set_table(table)
        self._compile_templates()

    def _set_table(self, table):
        if table.ndim != 1 or table.dtype not in (np.int8, np.int16):
            raise EslError("A weight table is a flat array of int8 or int16.")
        n_slots = len(table) - padding(self.n_labels)
        if self.n_labels < 1 or not 0 < n_slots <= 1 << 28 or n_slots & (n_slots - 1):
            raise EslError(f"A table of {len(table)} weights cannot hold {self.n_labels} labels.")
        cdef const unsigned char[::1] raw = table.view(np.uint8)
        self.table = table
        self.weights = <const char*>&raw[0]
        self.weight_bytes = table.itemsize
        self.mask = n_slots - 1

    def _compile_templates(self):
        if len(self.templates) > MAX_TEMPLATES:
            raise EslError(f"{len(self.templates)} templates exceed the limit of {MAX_TEMPLATES}.")
        if self.width > 0xFFFF:
            raise EslError(f"{self.width} basic features exceed the limit of {0xFFFF}.")
        column_of = {name: column for column, name in enumerate(self.features)}
        cdef Conjunction conjunction
        self.conjunctions.clear()
        for template in self.templates:
            if not 1 <= len(template) <= MAX_ARITY:
                raise EslError(f"A template joins 1 to {MAX_ARITY} features, not {template}.")
            for k, name in enumerate(template):
                if name not in column_of:
                    raise EslError(f"A template names the unknown feature {name!r}.")
                conjunction.columns[k] = column_of[name]
            digest = blake2b("+".join(template).encode(), digest_size=8).digest()
            conjunction.salt = int.from_bytes(digest, "little")
            self.conjunctions.push_back(conjunction)
        for arity in range(MAX_ARITY + 1):
            self.ends[arity] = sum([len(template) <= arity for template in self.templates])

    def __reduce__(self):
        return Scorer, (self.features, self.templates, self.n_labels, self.table, self.scale)

    cdef int locate(self, const uint32_t* row, uint32_t* slots) noexcept nogil:
        """Find each template's slot and start fetching it. Returns how many there are."""
        if self.weight_bytes == 1:
            return locate_all(self, 1, row, slots)
        return locate_all(self, 2, row, slots)

    cdef float score_one(self, const uint32_t* row) noexcept nogil:
        """The score of a part that has no labels."""
        cdef uint32_t slots[MAX_TEMPLATES]
        cdef int n = self.locate(row, slots)
        if self.weight_bytes == 1:
            return self.scale * sum_label(<const int8_t*>self.weights, slots, n)
        return self.scale * sum_label(<const int16_t*>self.weights, slots, n)

    cdef void score_all(self, const uint32_t* row, float* scores) noexcept nogil:
        """The score of each label."""
        if self.n_labels == 1:
            scores[0] = self.score_one(row)
            return
        cdef uint32_t slots[MAX_TEMPLATES]
        cdef int t, n = self.locate(row, slots)
        cdef int totals[4]
        if self.n_labels <= 4 and self.weight_bytes == 1:
            sum_four(<const int8_t*>self.weights, slots, n, totals)
            for t in range(self.n_labels):
                scores[t] = self.scale * totals[t]
            return
        cdef int last_byte = min(max(self.n_labels, LANES) * self.weight_bytes - 1, CACHE_LINE)
        for t in range(n):  # A row, and the block that holds it, may run into the next line.
            prefetch(self.weights + <size_t>slots[t] * self.weight_bytes + last_byte)
        if self.weight_bytes == 1:
            sum_labels(<const int8_t*>self.weights, slots, n, self.n_labels, self.scale, scores)
        else:
            sum_labels(<const int16_t*>self.weights, slots, n, self.n_labels, self.scale, scores)

    cdef void score_some(
        self, const uint32_t* row, const int* labels, int n_labels, float* scores
    ) noexcept nogil:
        """The scores of the listed labels."""
        cdef float every[BULK_LABELS]
        cdef int k
        if self.n_labels <= min(BULK_RATIO * (n_labels - 1), <int>BULK_LABELS):
            self.score_all(row, every)
            for k in range(n_labels):
                scores[k] = every[labels[k]]
            return
        cdef uint32_t slots[MAX_TEMPLATES]
        cdef int total, n = self.locate(row, slots)
        for k in range(n_labels):
            if self.weight_bytes == 1:
                total = sum_label(<const int8_t*>self.weights + labels[k], slots, n)
            else:
                total = sum_label(<const int16_t*>self.weights + labels[k], slots, n)
            scores[k] = self.scale * total

    def check_rows(self, rows):
        """Refuse an array that the compiled loops could not read as rows of these features."""
        if rows.ndim != 2 or rows.shape[1] != self.width or rows.dtype != UINT32:
            raise EslError(
                f"Expected rows of {self.width} uint32 values, found {rows.dtype} {rows.shape}."
            )

    def check_labels(self, labels, Py_ssize_t n_rows):
        """Refuse anything but one known label for each row."""
        if len(labels) != n_rows or np.any((labels < 0) | (labels >= self.n_labels)):
            raise EslError(f"Expected {n_rows} labels from 0 to {self.n_labels - 1}.")

    def score(self, rows):
        """Score every label of every row."""
        self.check_rows(rows)
        result = np.empty((len(rows), self.n_labels), dtype=np.float32)
        cdef const uint32_t[:, ::1] values = rows
        cdef float[:, ::1] scores = result
        cdef Py_ssize_t i
        with nogil:
            for i in range(values.shape[0]):
                allow_interrupt(i)
                self.score_all(&values[i, 0], &scores[i, 0])
        return result

    def contributions(self, rows, labels):
        """What each template adds to the score of each row's label."""
        self.check_rows(rows)
        self.check_labels(labels, len(rows))
        result = np.empty((len(rows), self.conjunctions.size()), dtype=np.uint32)
        cdef const uint32_t[:, ::1] values = rows
        cdef uint32_t[:, ::1] slots = result
        cdef Py_ssize_t i
        with nogil:
            for i in range(values.shape[0]):
                self.locate(&values[i, 0], &slots[i, 0])
        result += labels.astype(np.uint32)[:, None]
        return self.table[result] * np.float32(self.scale)
