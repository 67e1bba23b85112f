"""Second-order Viterbi over a lattice whose positions each have their own few options."""

from libc.math cimport INFINITY
from libcpp.vector cimport vector

import numpy as np

from spacy_esl.errors import EslError


cdef int viterbi(int n, const int* sizes, const float* scores, int* path) except -1 nogil:
    # A state is a pair of neighbouring options: [option one back][option].
    cdef vector[double] best = vector[double](1, 0.0), following
    cdef vector[int] came_from
    cdef int i, a, b, c, state, n_two_back = 1, n_one_back = 1, start = 0
    cdef double score
    for i in range(n):
        start = came_from.size()
        came_from.resize(start + n_one_back * sizes[i])
        following.assign(n_one_back * sizes[i], -INFINITY)
        for a in range(n_two_back):
            for b in range(n_one_back):
                for c in range(sizes[i]):
                    state = b * sizes[i] + c
                    score = best[a * n_one_back + b] + scores[c]
                    if score > following[state]:
                        following[state] = score
                        came_from[start + state] = a
                scores += sizes[i]
        best.swap(following)
        n_two_back, n_one_back = n_one_back, sizes[i]

    state = 0
    for c in range(1, <int>best.size()):
        if best[c] > best[state]:
            state = c
    cdef bint found = best[state] > -INFINITY
    for i in range(n - 1, -1, -1):
        path[i] = state % sizes[i]
        if i:
            state = came_from[start + state] * sizes[i - 1] + state // sizes[i]
            start -= sizes[i - 1] * (sizes[i - 2] if i > 1 else 1)
    return found


cdef int best_through(int n, const int* sizes, const float* scores, double* totals) except -1 nogil:
    # The best way to each state, position after position, and the best way on from one.
    cdef vector[double] to = vector[double](1, 0.0), onward, earlier
    cdef int i, a, b, c, n_two_back, n_one_back, start = 0
    cdef double* best
    for i in range(n):
        n_two_back, n_one_back = sizes[i - 2] if i > 1 else 1, sizes[i - 1] if i else 1
        to.resize(to.size() + n_one_back * sizes[i], -INFINITY)
        for a in range(n_two_back):
            for b in range(n_one_back):
                best = &to[start + n_two_back * n_one_back + b * sizes[i]]
                for c in range(sizes[i]):
                    best[c] = max(best[c], to[start + a * n_one_back + b] + scores[c])
                scores += sizes[i]
        start += n_two_back * n_one_back
        totals += sizes[i]

    onward.assign(to.size() - start, 0)
    for i in range(n - 1, -1, -1):
        n_two_back, n_one_back = sizes[i - 2] if i > 1 else 1, sizes[i - 1] if i else 1
        totals -= sizes[i]
        for c in range(sizes[i]):
            totals[c] = -INFINITY
            for b in range(n_one_back):
                totals[c] = max(totals[c], to[start + b * sizes[i] + c] + onward[b * sizes[i] + c])
        earlier.assign(n_two_back * n_one_back, -INFINITY)
        for a in range(n_two_back - 1, -1, -1):
            for b in range(n_one_back - 1, -1, -1):
                scores -= sizes[i]
                best = &earlier[a * n_one_back + b]
                for c in range(sizes[i]):
                    best[0] = max(best[0], scores[c] + onward[b * sizes[i] + c])
        onward.swap(earlier)
        start -= n_two_back * n_one_back
    return 0


def best_path(blocks):
    """The best option at each position, given its block of scores, or None if none is allowed."""
    cdef vector[int] sizes = _sizes(blocks), path = sizes
    cdef vector[float] scores = [score for block in blocks for score in np.ravel(block)]
    return path if viterbi(sizes.size(), sizes.data(), scores.data(), path.data()) else None


def path_scores(blocks):
    """For each option of each position in turn, the score of the best path that takes it."""
    cdef vector[int] sizes = _sizes(blocks)
    cdef vector[float] scores = [score for block in blocks for score in np.ravel(block)]
    cdef vector[double] totals = [0] * sum(sizes)
    best_through(sizes.size(), sizes.data(), scores.data(), totals.data())
    return totals


cdef list _sizes(blocks):
    sizes = [1, 1] + [block.shape[block.ndim - 1] for block in blocks]
    for i, block in enumerate(blocks):
        if block.shape != tuple(sizes[i:i + 3]) or not block.size:
            raise EslError(f"Block {i} has the shape {block.shape}, not {tuple(sizes[i:i + 3])}.")
    return sizes[2:]
