"""Write marks as Bosque does. A teacher that has seen no others would take them for words."""

from dataclasses import replace

from spacy_esl.corpus import Sentence

MARKS = {"“": "«", "”": "»", "``": "«", "''": "»", "—": "--", "–": "--", "…": "...", "•": "*"}
AFTER_QUOTATION = {"", ".", ",", ";", ":", "!", "?", ")"}


def with_bosque_marks(sentence: Sentence) -> Sentence:
    """The sentence with guillemets for its quotation marks, and with Bosque's dashes."""
    forms, is_open = [], False
    for form, following in zip(sentence.forms, [*sentence.forms[1:], ""], strict=True):
        if form == '"':  # A quotation may have opened in an earlier sentence.
            is_open = not is_open and following not in AFTER_QUOTATION
            forms.append("«" if is_open else "»")
        else:
            forms.append(MARKS.get(form, form))
    return replace(sentence, forms=forms)
