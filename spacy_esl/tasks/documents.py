"""Whole documents among words. The column "document" is "yes" on the first word of each."""

import numpy as np

from .._util.arrays import Ints
from .words import YES, Words


def document_bounds(words: Words) -> Ints:
    """Document i is the sentences from bounds[i] up to bounds[i + 1]."""
    is_first = np.append(words["document"].equals(YES)[words.bounds[:-1]], True)
    is_first[0] = True
    return np.flatnonzero(is_first).astype(np.int32)


def document_numbers(words: Words) -> Ints:
    """Each word's document."""
    lengths = np.diff(words.bounds[document_bounds(words)])
    return np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)
