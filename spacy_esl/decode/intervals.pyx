"""Weighted interval scheduling, in O(n log n)."""

from libcpp.algorithm cimport upper_bound
from libcpp.vector cimport vector

import numpy as np

from spacy_esl.errors import EslError


cdef inline int n_ended(const int* ends, int n, int place) noexcept nogil:
    return upper_bound(ends, ends + n, place) - ends


cdef int schedule(
    int n, const int* starts, const int* ends, const float* weights, unsigned char* chosen
) except -1 nogil:
    cdef vector[double] best = vector[double](n + 1)  # Among the first so many intervals.
    cdef int i
    for i in range(n):
        best[i + 1] = max(best[n_ended(ends, i, starts[i])] + weights[i], best[i])
        chosen[i] = 0
    while n:
        chosen[n - 1] = best[n] > best[n - 1]
        n = n_ended(ends, n - 1, starts[n - 1]) if chosen[n - 1] else n - 1
    return 0


def best_schedule(starts, ends, weights):
    """Which intervals make the heaviest set in which no two overlap. Ends are exclusive."""
    starts, ends = np.asarray(starts, dtype=np.int32), np.asarray(ends, dtype=np.int32)
    weights = np.asarray(weights, dtype=np.float32)
    if starts.ndim != 1 or not starts.shape == ends.shape == weights.shape:
        raise EslError("Every interval needs a start, an end and a weight.")
    if np.any(starts >= ends) or not np.all(weights < np.inf):
        raise EslError("No interval may be empty, and no weight infinite or undefined.")
    order = np.argsort(ends, kind="stable")
    cdef const int[::1] sorted_starts = starts[order], sorted_ends = ends[order]
    cdef const float[::1] sorted_weights = weights[order]
    cdef unsigned char[::1] chosen = np.empty(len(order), dtype=np.uint8)
    with nogil:
        schedule(
            chosen.shape[0], &sorted_starts[0], &sorted_ends[0], &sorted_weights[0], &chosen[0]
        )
    result = np.empty(len(order), dtype=bool)
    result[order] = chosen
    return result
