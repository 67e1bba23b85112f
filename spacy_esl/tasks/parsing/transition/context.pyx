"""What lies on each side of a word, beyond any window. A greedy parser cannot wait to see it.

A word's stretch runs to the nearest punctuation mark. Each attribute ends "_before" or "_after":

- "stop" is that mark, "n_stops" counts all on that side up to 3, and "reach" is how far it is.
- "tags" is the set of tags in the stretch, and "edge" its furthest word.
- "peak" is the tag there that takes most dependents, and "summit" that on the whole side.
- "function" is the nearest function word there, and "function_edge" the far end of its run.
"""

from libc.stdint cimport uint32_t

from spacy_esl.tasks.parsing.arcs cimport distance_bucket

import numpy as np

from spacy_esl.errors import EslError

cdef enum:
    STOP, N_STOPS, REACH, TAGS, EDGE, PEAK, SUMMIT, FUNCTION, FUNCTION_EDGE
    N_ATTRIBUTES

cdef enum:
    LETTERS = 1  # Bits of the attribute "marks".
    DIGITS = 2

OUTLOOK = tuple([
    f"{name}_{side}"
    for side in ("before", "after")
    for name in (
        "stop", "n_stops", "reach", "tags", "edge", "peak", "summit", "function", "function_edge"
    )
])


def outlook(scene, class_ranks):
    """The `OUTLOOK` attributes by name. Classes that take more dependents rank higher, up to 31."""
    if len(class_ranks) <= scene.classes.max(initial=0):
        raise EslError("Every class of word needs a rank.")
    cdef const int[::1] bounds = scene.words.bounds
    cdef const uint32_t[::1] ranks = np.array(class_ranks, dtype=np.uint32)[scene.classes] & 31
    cdef const uint32_t[::1] names = scene.derived["word"]
    cdef const uint32_t[::1] marks = scene.words.attribute("marks")
    cdef const unsigned char[::1] closed = scene.closed.view(np.uint8)
    result = np.empty((2, N_ATTRIBUTES, len(scene.words)), dtype=np.uint32)
    cdef uint32_t[:, :, ::1] values = result
    cdef uint32_t seen[N_ATTRIBUTES]
    cdef int side, sentence, length, k, word, attribute
    cdef bint in_run
    with nogil:
        for side in range(2):
            for sentence in range(bounds.shape[0] - 1):
                seen[:] = [0, 0, 0, 0, 0, 0, 0, 0, 0]
                length, in_run = 0, False
                for k in range(bounds[sentence + 1] - bounds[sentence]):
                    word = bounds[sentence + 1] - 1 - k if side else bounds[sentence] + k
                    seen[<int>REACH] = distance_bucket(length)
                    for attribute in range(N_ATTRIBUTES):
                        values[side, attribute, word] = seen[attribute]
                    if not marks[word] & (LETTERS | DIGITS):
                        seen[<int>STOP] = names[word]
                        seen[<int>N_STOPS] = min(seen[<int>N_STOPS] + 1, 3)
                        seen[<int>TAGS] = seen[<int>EDGE] = seen[<int>PEAK] = 0
                        seen[<int>FUNCTION] = seen[<int>FUNCTION_EDGE] = 0
                        length, in_run = 0, False
                        continue
                    if not length:
                        seen[<int>EDGE] = names[word]
                    length += 1
                    seen[<int>TAGS] |= 1u << ranks[word]
                    seen[<int>PEAK] = max(seen[<int>PEAK], ranks[word] + 1)
                    seen[<int>SUMMIT] = max(seen[<int>SUMMIT], ranks[word] + 1)
                    if closed[word]:
                        seen[<int>FUNCTION] = names[word]
                        if not in_run:
                            seen[<int>FUNCTION_EDGE] = names[word]
                    in_run = closed[word]
    return dict(zip(OUTLOOK, result.reshape(len(OUTLOOK), len(scene.words))))
