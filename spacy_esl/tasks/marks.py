"""Read a punctuation mark that a corpus lacks as the one that it writes instead.

A corpus has one house style. To its models, any other style's marks would be unknown words.
"""

from collections.abc import Callable, Mapping

import numpy as np

from .words import Column, Words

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
STRAIGHT = '"'
AFTER_END = frozenset(".,;:!?)")  # Of a quotation, and never after its start.


def find_substitutes(is_known: Callable[[str], object]) -> dict[str, str]:
    """For each mark that a model does not know, an equivalent that it does, if there is one."""
    substitutes: dict[str, str] = {}
    for marks in map(str.split, EQUIVALENTS):
        if known := list(filter(is_known, marks)):
            substitutes = {mark: known[0] for mark in marks if mark not in known} | substitutes
    return substitutes


def substituted(words: Words, substitutes: Mapping[str, str]) -> Words:
    """The words with those substitutes. If they need none, these very words."""
    forms = words["form"]
    if substitutes.keys().isdisjoint(forms.strings):
        return words
    if STRAIGHT in substitutes:
        forms = _curled(words)
    strings = [substitutes.get(form, form) for form in forms.strings]
    return words.with_columns({"form": Column(strings, forms.ids)})


def _curled(words: Words) -> Column:
    """The forms, with each straight quotation mark as an opening or a closing one."""
    forms, firsts = words["form"], np.append(words.firsts, [len(words)])
    places = np.flatnonzero(forms.equals(STRAIGHT))
    marks, open_sentence = [], None
    for place in places.tolist():
        sentence = firsts[place]
        # A quotation may have opened in an earlier sentence.
        ends_one = firsts[place + 1] != sentence or forms.strings[forms.ids[place + 1]] in AFTER_END
        opens = open_sentence != sentence and not ends_one
        open_sentence = sentence if opens else None
        marks.append("“" if opens else "”")
    return forms.replaced(places, marks)
