"""Find the sentences that a corpus repeats.

Holding one copy out while training on another holds nothing out, and counting every copy makes
rare words look common.
"""

from collections.abc import Iterable

import numpy as np

from ..arrays import Ints, Values

# Any text has some, such as "Thank you", and new text will repeat those too.
NATURAL_SHARE = 0.05
MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def first_copies(bounds: Ints, columns: Iterable[Values | Ints]) -> Ints:
    """For each sentence, the first that is equal in these columns.

    If repeats are only a natural share of the words, each sentence counts as its own first.
    """
    lengths = np.diff(bounds)
    own = np.arange(len(lengths), dtype=np.int32)
    if len(own) < 2:
        return own
    keys = (np.arange(bounds[-1]) - np.repeat(bounds[:-1], lengths)).astype(np.uint64)
    for values in columns:
        keys = (keys * MULTIPLIER + values.astype(np.uint64)) * MULTIPLIER
        keys ^= keys >> np.uint64(32)
    sums = np.add.reduceat(keys, bounds[:-1])
    _, firsts, numbers = np.unique(sums, return_index=True, return_inverse=True)
    copied = firsts[numbers].astype(np.int32)
    return copied if lengths[copied != own].sum() > NATURAL_SHARE * bounds[-1] else own
