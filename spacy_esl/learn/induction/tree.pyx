"""C4.5 over categorical features, after Quinlan's "C4.5: Programs for Machine Learning"."""

from libc.math cimport pow, sqrt
from libcpp.vector cimport vector

from statistics import NormalDist

import numpy as np

from spacy_esl.errors import EslError

cdef double GAIN_TOLERANCE = 1e-3
cdef double MANY_VALUES = 0.3  # Of all cases. Such a feature's gain is left out of the mean.


cdef struct Node:
    int parent  # -1 at the root.
    int branch  # The value of the parent's feature that leads here.
    int feature
    int n_cases
    double gain  # Bits saved over all of the node's cases.


cdef struct Split:
    bint allowed
    double gain
    double ratio


cdef class Grower:
    cdef const int[:, ::1] codes
    cdef const int[::1] classes
    cdef const double[::1] n_log_n
    cdef vector[int] n_values
    # Each node owns a run of `cases`, sorted by class.
    cdef vector[int] cases, spare_cases
    # Counts by value are zero between uses; `seen` lists the values to reset.
    cdef vector[int] in_node, in_class, seen, seen_in_class
    cdef vector[char] on_path
    cdef vector[Split] splits
    cdef vector[Node] nodes
    cdef int min_cases, max_depth
    cdef double confidence, deviations

    def __init__(self, codes, classes, int min_cases, int max_depth, double confidence):
        counts = np.arange(len(classes) + 1, dtype=np.float64)
        self.codes = codes
        self.classes = classes
        self.n_log_n = counts * np.log2(np.maximum(counts, 1))
        self.n_values = codes.max(axis=1) + 1
        self.cases = np.argsort(classes, kind="stable")
        self.spare_cases.resize(len(classes))
        self.in_node.resize(codes.max() + 1)
        self.in_class.resize(codes.max() + 1)
        self.on_path.resize(len(codes))
        self.splits.resize(len(codes))
        self.min_cases = min_cases
        self.max_depth = max_depth
        self.confidence = confidence
        self.deviations = NormalDist().inv_cdf(1 - confidence) if confidence else 0

    cdef double grow(self, int start, int end, int parent, int branch, int depth) except -1 nogil:
        """Grow and prune a subtree. Returns its estimated errors."""
        cdef vector[int] class_ends
        cdef int i, n = end - start, majority = 0, run_start = start
        cdef double bits = self.n_log_n[n]
        for i in range(start + 1, end + 1):
            if i == end or self.classes[self.cases[i]] != self.classes[self.cases[run_start]]:
                class_ends.push_back(i)
                majority = max(majority, i - run_start)
                bits -= self.n_log_n[i - run_start]
                run_start = i
        cdef double leaf_errors = self.pessimistic_errors(n, n - majority)
        if majority == n or n < 2 * self.min_cases or depth == self.max_depth:
            return leaf_errors
        cdef int feature = self.best_feature(start, class_ends, bits)
        if feature < 0:
            return leaf_errors

        cdef int node = self.nodes.size()
        cdef double gain = self.splits[feature].gain * n
        cdef vector[int] branch_ends
        self.partition(start, end, feature, branch_ends)
        self.nodes.push_back(Node(parent, branch, feature, n, gain))
        cdef double errors = 0
        self.on_path[feature] = True
        for end in branch_ends:
            errors += self.grow(start, end, node, self.codes[feature, self.cases[start]], depth + 1)
            start = end
        self.on_path[feature] = False
        if self.confidence and leaf_errors <= errors + 0.1:
            self.nodes.resize(node)
            return leaf_errors
        return errors

    cdef int best_feature(self, int start, vector[int]& class_ends, double bits) except -2 nogil:
        """The best gain ratio among the features of at least mean gain, or -1."""
        cdef double many = MANY_VALUES * self.cases.size()
        cdef bint all_have_many = True
        cdef int feature, n_features = self.splits.size(), n_averaged = 0, best = -1
        cdef double total_gain = 0, best_ratio = 0
        for feature in range(n_features):
            all_have_many &= self.n_values[feature] >= many
        for feature in range(n_features):
            self.splits[feature].allowed = False
            if not self.on_path[feature]:
                self.measure(feature, start, class_ends, bits)
            if self.splits[feature].allowed and (all_have_many or self.n_values[feature] < many):
                total_gain += self.splits[feature].gain
                n_averaged += 1
        if n_averaged == 0:
            return -1
        for feature in range(n_features):
            if (
                self.splits[feature].allowed
                and self.splits[feature].gain >= total_gain / n_averaged - GAIN_TOLERANCE
                and self.splits[feature].ratio > best_ratio + 1e-9
            ):
                best, best_ratio = feature, self.splits[feature].ratio
        return best

    cdef int measure(
        self, int feature, int start, vector[int]& class_ends, double bits
    ) except -1 nogil:
        """Find a split's gain, a class at a time, so that no value-by-class table is needed."""
        cdef const int* codes = &self.codes[feature, 0]
        cdef int i, end, value, n = class_ends.back() - start, n_large = 0
        cdef double joint = 0, marginal = 0
        for end in class_ends:
            for i in range(start, end):
                value = codes[self.cases[i]]
                if self.in_class[value] == 0:
                    self.seen_in_class.push_back(value)
                self.in_class[value] += 1
            for value in self.seen_in_class:
                if self.in_node[value] == 0:
                    self.seen.push_back(value)
                joint += self.n_log_n[self.in_class[value]]
                self.in_node[value] += self.in_class[value]
                self.in_class[value] = 0
            self.seen_in_class.clear()
            start = end
        for value in self.seen:
            marginal += self.n_log_n[self.in_node[value]]
            n_large += self.in_node[value] >= self.min_cases
            self.in_node[value] = 0
        self.seen.clear()
        cdef double saved = bits - (marginal - joint)
        if n_large >= 2:
            self.splits[feature] = Split(True, saved / n, saved / (self.n_log_n[n] - marginal))
        return 0

    cdef int partition(self, int start, int end, int feature, vector[int]& ends) except -1 nogil:
        """Group the cases by value, keeping their order. `ends` gets where each group ends."""
        cdef const int* codes = &self.codes[feature, 0]
        cdef int i, value, position = start
        for i in range(start, end):
            value = codes[self.cases[i]]
            if self.in_node[value] == 0:
                self.seen.push_back(value)
            self.in_node[value] += 1
        for value in self.seen:
            ends.push_back(position + self.in_node[value])
            self.in_node[value] = position
            position = ends.back()
        for i in range(start, end):
            value = codes[self.cases[i]]
            self.spare_cases[self.in_node[value]] = self.cases[i]
            self.in_node[value] += 1
        for i in range(start, end):
            self.cases[i] = self.spare_cases[i]
        for value in self.seen:
            self.in_node[value] = 0
        self.seen.clear()
        return 0

    cdef double pessimistic_errors(self, double n, double errors) noexcept nogil:
        """The upper confidence limit on a leaf's errors."""
        if errors == 0:
            return n * (1 - pow(self.confidence, 1 / n))
        cdef double z = self.deviations, rate = min((errors + 0.5) / n, 1.0)
        cdef double spread = z * sqrt(rate * (1 - rate) / n + z * z / (4 * n * n))
        return n * (rate + z * z / (2 * n) + spread) / (1 + z * z / n)


def grow_tree(codes, classes, *, int min_cases, int max_depth, double confidence):
    """The splitting nodes, parents first, of a tree over `codes[feature, case]`.

    Values are numbered from 0 within each feature. A confidence of 0 turns pruning off.
    """
    if codes.ndim != 2 or classes.shape != codes.shape[1:] or np.any(codes < 0):
        raise EslError("Expected a value from 0 up for each feature and case, and a class a case.")
    if min_cases < 1 or not 0 <= confidence < 0.5:
        raise EslError("A branch needs a case or more, and the confidence must be below 0.5.")
    if not codes.size:
        return []
    cdef Grower grower = Grower(codes, classes, min_cases, max_depth, confidence)
    with nogil:
        grower.grow(0, grower.cases.size(), -1, -1, 0)
    return grower.nodes
