"""Learn from a corpus which words are frequent, which are pronouns, and which mean "I" and "you".

The pronouns serve for words that have no tags or no morphology.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._util.arrays import Flags, Ints, Values
from ..documents import document_numbers
from ..spans import SpanArray
from ..words import Words
from .facts import FREQUENCY_BANDS
from .last_seen import previous_alike
from .spans import text_hashes
from .text import CorefText

FEWEST_DOCUMENTS = 3  # A word that fewer have is rare, however often they repeat it.
LONGEST_PRONOUN = 2
PRONOUN_SHARE, PRONOUN_SPREAD = 0.002, 0.15  # Of all mentions, and of all documents.
FEWEST_CASES = 20
MOSTLY, OFTEN = 0.8, 0.4


def frequent_hashes(words: Words) -> list[list[int]]:
    """For each band of `frequency` from 1, the hashes of its words in lower case."""
    lower, documents = words.attribute("lower"), document_numbers(words)
    hashes, counts, spread = _occurrences(lower, documents)
    bands = np.searchsorted(np.multiply(FREQUENCY_BANDS, len(words)), counts, "right")
    bands[spread < min(FEWEST_DOCUMENTS, documents[-1] + 1)] = 0
    return [hashes[bands == band + 1].tolist() for band in range(len(FREQUENCY_BANDS))]


def find_pronouns(text: CorefText, gold: SpanArray) -> list[int]:
    """The hashes of the short mentions that many documents are full of."""
    short = gold.take(gold.ends - gold.starts <= LONGEST_PRONOUN)
    texts, documents = text_hashes(text, short), document_numbers(text.words)
    distinct, counts, spread = _occurrences(texts, documents[short.starts])
    is_common = counts >= PRONOUN_SHARE * len(gold)
    return distinct[is_common & (spread >= PRONOUN_SPREAD * (documents[-1] + 1))].tolist()


def find_persons(
    text: CorefText, gold: SpanArray, pronouns: list[int]
) -> tuple[list[int], list[int]]:
    """Those of the pronouns that mean "I", and those that mean "you", by the corpus's speakers."""
    words = text.words
    if not words.has("speaker"):
        return [], []
    gold = gold.take(words["speaker"].known()[gold.starts])
    speakers = words.attribute("speaker")[gold.starts]
    texts, documents = text_hashes(text, gold), document_numbers(words)[gold.starts]
    _, clusters = np.unique(documents.astype(np.int64) << 32 | gold.values, return_inverse=True)

    def shares(cases: Flags, holds: Flags) -> dict[int, float]:
        found = {each: holds[cases & (texts == each)] for each in pronouns}
        return {each: own.mean() for each, own in found.items() if len(own) >= FEWEST_CASES}

    # "I" means one person in one mouth, and another in another. Between two people, "you" nearly
    # does too, so only the steadiest pronoun is taken, and the others are judged by it.
    own, last = previous_alike(texts + speakers, documents), previous_alike(texts, documents)
    steady = shares(own >= 0, clusters[own] == clusters)
    shifting = shares((last >= 0) & (speakers[last] != speakers), clusters[last] != clusters)
    fits = {each: min(share, shifting.get(each, 0)) for each, share in steady.items()}
    if max(fits.values(), default=0) < MOSTLY:
        return [], []
    is_ego = texts == max(fits, key=fits.__getitem__)
    selves = np.zeros(len(gold), dtype=np.uint32)
    selves[clusters[is_ego]] = speakers[is_ego]
    meant, everywhere = selves[clusters], np.ones_like(is_ego)
    egos = shares(everywhere, meant == speakers)
    callers = shares(everywhere, (meant != 0) & (meant != speakers))
    return (
        [each for each, share in egos.items() if share >= MOSTLY],
        [each for each, share in callers.items() if share >= OFTEN],
    )


def _occurrences(keys: Values, documents: Ints) -> tuple[Values, NDArray[Any], NDArray[Any]]:
    """The distinct keys in order, how often each occurs, and in how many documents."""
    distinct, counts = np.unique(keys, return_counts=True)
    _, spread = np.unique(keys[previous_alike(keys, documents) < 0], return_counts=True)
    return distinct, counts, spread
