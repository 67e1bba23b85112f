"""Where the phrases of a dependency tree begin and end."""

from libcpp.vector cimport vector

import numpy as np

from spacy_esl.errors import EslError


def outermost_phrases(const int[::1] parents, const unsigned char[::1] counted):
    """For each word, the top of the largest phrase that starts there, and of one that ends there.

    A root's parent is -1, and so is a missing phrase. Only `counted` words make up phrases.
    """
    cdef int n = parents.shape[0]
    if counted.shape[0] != n or not -1 <= np.min(parents, initial=0) <= np.max(
        parents, initial=0
    ) < max(n, 1):
        raise EslError("Every word needs a parent among the words, or -1.")
    result = np.full((2, n), -1, dtype=np.int32)
    cdef int[:, ::1] tops = result
    cdef vector[char] is_reached
    cdef int side, step, word, above
    with nogil:
        for side in range(2):
            # Coming from one side, the first word to reach a node is the edge of its phrase.
            is_reached.assign(n, False)
            for step in range(n):
                word = above = n - 1 - step if side else step
                while counted[word] and above >= 0 and not is_reached[above]:
                    is_reached[above] = True
                    tops[side, word] = above
                    above = parents[above]
    return result
