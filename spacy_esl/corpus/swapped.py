"""Noticing a tagged file that has each tag before its word."""

from collections.abc import Iterable, Sequence
from itertools import islice

from .sentence import UNIVERSAL_TAGS

SWAPPED = "the words look like tags, and the tags like words; each word must come before its tag"

_SAMPLE_WORDS = 2000
_FEWEST_TAGS = 10  # Among fewer, a word that has several tags could tip the count.
_KNOWN_SHARE = 0.8
_KNOWN_TAGS = UNIVERSAL_TAGS | {
    "CC", "CD", "DT", "EX", "IN", "JJ", "JJR", "JJS", "MD", "NN", "NNP", "NNPS", "NNS", "POS",
    "PRP", "PRP$", "RB", "RBR", "RP", "TO", "UH", "VB", "VBD", "VBG", "VBN", "VBP", "VBZ", "WDT",
    "WP", "WRB", "N", "V", "O",
}  # fmt: skip


def look_swapped(pairs: Iterable[Sequence[str]]) -> bool:
    """Whether some words, each with its tag, make more sense the other way round."""
    sample = list(islice(pairs, _SAMPLE_WORDS))
    words, tags = ([pair[k] for pair in sample] for k in (0, 1))
    if len(set(tags)) >= max(_FEWEST_TAGS, 2 * len(set(words))):
        return True
    # A few sentences repeat too little to count, but a well-known tag set still shows.
    return len(sample) > 1 and _known_share(words) >= _KNOWN_SHARE > 2 * _known_share(tags)


def _known_share(values: Sequence[str]) -> float:
    """Punctuation is left out, since it is often its own tag."""
    lettered = [value for value in values if any(map(str.isalpha, value))]
    known = sum(value in _KNOWN_TAGS or value[:2] in ("B-", "I-") for value in lettered)
    return known / max(len(lettered), 1)
