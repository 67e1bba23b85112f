"""Read a punctuation mark that a corpus lacks as the one that it writes instead.

A corpus has one house style. To a tagger, any other style's marks would be unknown words.
"""

from collections.abc import Mapping

from ..features.lexicon import Lexicon
from ..features.spelling import hash_strings
from ..words import Column, Words

# Marks that do the same work. The first that is known stands in for those that are not.
EQUIVALENTS = (
    "' ’ ‘",
    '“ « `` " „ ‹ 「',
    "” » '' \" › 」",
    "— – -- - --- ― ‒ －",
    "… ...",
    "( [ { （",
    ") ] } ）",
    "• * - · ◦ ▪ ‣ ●",
    ", ， ،",
    ". 。",
    "? ？ ؟",
    "! ！",
    ": ：",
    "; ； ؛",
)


def find_substitutes(lexicon: Lexicon) -> dict[str, str]:
    """For each mark that a lexicon of forms lacks, one that it knows."""
    substitutes: dict[str, str] = {}
    for marks in map(str.split, EQUIVALENTS):
        counts = lexicon.totals[lexicon.index.find(hash_strings(marks))]
        known = [mark for mark, count in zip(marks, counts, strict=True) if count]
        if known:
            substitutes = {mark: known[0] for mark in marks if mark not in known} | substitutes
    return substitutes


def substituted(words: Words, substitutes: Mapping[str, str]) -> Words:
    """The words with those substitutes. If they need none, these very words."""
    forms = words["form"]
    if substitutes.keys().isdisjoint(forms.strings):
        return words
    strings = [substitutes.get(form, form) for form in forms.strings]
    return words.with_columns({"form": Column(strings, forms.ids)})
