"""What lies on each side of a word, beyond any window. A greedy parser cannot wait to see it.

A word's stretch runs to the nearest punctuation mark. Each attribute ends "_before" or "_after":

- "stop" is that mark, "n_stops" counts all on that side up to 3, and "reach" is how far it is.
- "tags" is the set of tags in the stretch, and "edge" its furthest word.
- "peak" is the tag there that takes most dependents, and "summit" that on the whole side.
- "function" is the nearest function word there, and "function_edge" the far end of its run.
"""

from libc.stdint cimport uint32_t
from libcpp.vector cimport vector

from spacy_esl._util.buffers cimport all_within, values_of
from spacy_esl.tasks.parsing.arcs cimport distance_bucket
from spacy_esl.tasks.parsing.features cimport DIGITS, LETTERS, ParserFeatures
from spacy_esl.tasks.value_table cimport ValueTable

import numpy as np

from spacy_esl.errors import EslError
from spacy_esl.tasks.value_table import row_numbers

cdef enum:
    STOP, N_STOPS, REACH, TAGS, EDGE, PEAK, SUMMIT, FUNCTION, FUNCTION_EDGE
    N_ATTRIBUTES

NONLOCAL_CONTEXT = tuple([
    f"{name}_{side}"
    for side in ("before", "after")
    for name in (
        "stop", "n_stops", "reach", "tags", "edge", "peak", "summit", "function", "function_edge"
    )
])
cdef dict ROWS = row_numbers(NONLOCAL_CONTEXT)


def add_nonlocal_context(ParserFeatures words not None, vector[int] class_ranks):
    """Give the words these attributes. Classes that take more dependents rank higher, up to 31."""
    cdef Py_ssize_t n = words.n_words
    if not all_within(words.class_of, n, 0, class_ranks.size()):
        raise EslError("Every class of word needs a rank.")
    cdef const int* bounds = words.bounds
    cdef const uint32_t* names = words.names
    result = np.empty((2 * N_ATTRIBUTES, n), np.uint32)
    cdef uint32_t* values = values_of(result, 2 * N_ATTRIBUTES * n)
    cdef uint32_t rank
    cdef uint32_t seen[N_ATTRIBUTES]
    cdef int side, sentence, length, k, word, attribute
    cdef bint in_run
    with nogil:
        for side in range(2):
            for sentence in range(words.n_sentences):
                seen[:] = [0, 0, 0, 0, 0, 0, 0, 0, 0]
                length, in_run = 0, False
                for k in range(bounds[sentence + 1] - bounds[sentence]):
                    word = bounds[sentence + 1] - 1 - k if side else bounds[sentence] + k
                    seen[<int>REACH] = distance_bucket(length)
                    for attribute in range(N_ATTRIBUTES):
                        values[(side * N_ATTRIBUTES + attribute) * n + word] = seen[attribute]
                    if not words.marks[word] & (LETTERS | DIGITS):
                        seen[<int>STOP] = names[word]
                        seen[<int>N_STOPS] = min(seen[<int>N_STOPS] + 1, 3)
                        seen[<int>TAGS] = seen[<int>EDGE] = seen[<int>PEAK] = 0
                        seen[<int>FUNCTION] = seen[<int>FUNCTION_EDGE] = 0
                        length, in_run = 0, False
                        continue
                    if not length:
                        seen[<int>EDGE] = names[word]
                    length += 1
                    rank = class_ranks[words.class_of[word]] & 31
                    seen[<int>TAGS] |= 1u << rank
                    seen[<int>PEAK] = max(seen[<int>PEAK], rank + 1)
                    seen[<int>SUMMIT] = max(seen[<int>SUMMIT], rank + 1)
                    if words.is_closed[word]:
                        seen[<int>FUNCTION] = names[word]
                        if not in_run:
                            seen[<int>FUNCTION_EDGE] = names[word]
                    in_run = words.is_closed[word]
    words.derived = ValueTable(ROWS, result, words.derived)
