"""Sentences for the files that mark none."""

import unicodedata
from collections.abc import Iterator, Sequence
from itertools import pairwise

from spacy.pipeline import Sentencizer

from spacy_esl.corpus.documents import place_mentions
from spacy_esl.corpus.sentence import Sentence
from spacy_esl.corpus.source import Source

_STOPS = "".join(Sentencizer.default_punct_chars)
_CLOSING_CATEGORIES = ("Pe", "Pf")


def find_starts(forms: Sequence[str]) -> Iterator[int]:
    """The words that follow a full stop or the like, and any closing marks after that."""
    has_ended, in_quotation = False, False
    for i, form in enumerate(forms):
        is_stop = not form.strip(_STOPS) and form != "..."
        closes = unicodedata.category(form[0]) in _CLOSING_CATEGORIES or form == "''"
        if form == '"':
            closes, in_quotation = in_quotation, not in_quotation
        if has_ended and not (is_stop or closes or form.isspace()):
            yield i
            has_ended = False
        has_ended = has_ended or is_stop


def split_unbroken(whole: Sentence, source: Source, lines: Sequence[int]) -> list[Sentence]:
    """A run of tagged words as sentences, given each word's line.

    The cuts depend on the words alone, so that they are the same whatever annotation is read.
    """
    starts = [0, *find_starts(whole.forms), len(whole)]
    if len(starts) == 2:
        return [whole]
    source.warn("no sentence breaks are marked, so sentences end at full stops and the like")
    sentences = [
        Sentence(
            whole.forms[start:end],
            xpos=whole.xpos[start:end],
            speakers=whole.speakers[start:end],
            comments=[] if start else whole.comments,
            in_document=whole.in_document,
            format=whole.format,
            file=whole.file,
            line=lines[start],
        )
        for start, end in pairwise(starts)
    ]
    if whole.mentions is not None:
        place_mentions(sentences, whole.mentions)
    return sentences
