"""Find the sentences that a corpus repeats.

Holding one copy out while training on another holds nothing out, and counting every copy makes
rare words look common.
"""

from collections.abc import Iterable

import numpy as np

from .._util.arrays import Ints, Values
from ..learn.induction import FEWEST_TO_HOLD_OUT

# Any text has some, such as "Thank you", and new text will repeat those too.
NATURAL_SHARE = 0.05
MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def first_copies(bounds: Ints, columns: Iterable[Values | Ints]) -> Ints:
    """For each sentence, the first that is equal in these columns.

    Each counts as its own first if repeats are only a natural share of the words, or if what is
    left without them could only be learned by heart.
    """
    lengths = np.diff(bounds)
    own = np.arange(len(lengths), dtype=np.int32)
    if bounds[-1] < FEWEST_TO_HOLD_OUT:
        return own
    keys = (np.arange(bounds[-1]) - np.repeat(bounds[:-1], lengths)).astype(np.uint64)
    for values in columns:
        keys = (keys * MULTIPLIER + values.astype(np.uint64)) * MULTIPLIER
        keys ^= keys >> np.uint64(32)
    sums = np.add.reduceat(keys, bounds[:-1])
    _, firsts, numbers = np.unique(sums, return_index=True, return_inverse=True)
    copied = firsts[numbers].astype(np.int32)
    n_original = lengths[firsts].sum()
    return copied if FEWEST_TO_HOLD_OUT <= n_original < (1 - NATURAL_SHARE) * bounds[-1] else own
