"""Partly annotated documents, whose clusters are right but which leave other mentions unmarked.

They teach links, and nothing of what a mention is. The column "partial" is "yes" on their words.
"""

import numpy as np

from ..._util.arrays import Flags
from ..words import YES, Words

PARTIAL = "partial"


def partial_words(words: Words) -> Flags:
    """bool[n_words]"""
    return words[PARTIAL].equals(YES) if PARTIAL in words.columns else np.zeros(len(words), bool)


def whole_sentences(words: Words) -> Flags:
    """bool[n_sentences]: those of the documents that are annotated in full."""
    return ~partial_words(words)[words.bounds[:-1]]


def without_partial(words: Words) -> Words:
    return words.select(whole_sentences(words)) if PARTIAL in words.columns else words
