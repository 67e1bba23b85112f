"""Sentences for the files that mark none."""

import unicodedata
from collections.abc import Iterator, Sequence
from itertools import pairwise

from spacy.pipeline import Sentencizer

from .documents import place_mentions
from .io.source import Source
from .sentence import Sentence

UNBROKEN = "no sentence breaks are marked, so sentences end at full stops and the like"

_STOPS = "".join(Sentencizer.default_punct_chars)
_CLOSING_CATEGORIES = ("Pe", "Pf")


class StopRule:
    """Told each word in turn, says whether it starts a sentence.

    One starts after a full stop or the like and any closing marks, unless in lower case.
    """

    def __init__(self) -> None:
        self.has_ended = self.in_quotation = False

    def starts(self, form: str) -> bool:
        is_stop = not form.strip(_STOPS) and form != "..."
        closes = unicodedata.category(form[0]) in _CLOSING_CATEGORIES or form == "''"
        if form == '"':
            closes, self.in_quotation = self.in_quotation, not self.in_quotation
        if is_stop or closes or form.isspace():
            self.has_ended = self.has_ended or is_stop
            return False
        follows_stop, self.has_ended = self.has_ended, False
        return follows_stop and not form[0].islower() and form not in ",;:"


def find_starts(forms: Sequence[str]) -> Iterator[int]:
    rule = StopRule()
    return (i for i, form in enumerate(forms) if rule.starts(form))


def split_unbroken(whole: Sentence, source: Source, lines: Sequence[int]) -> list[Sentence]:
    """A document as sentences, given each word's line.

    The cuts depend on the words alone, so that they are the same whatever annotation is read.
    """
    starts = [0, *find_starts(whole.forms), len(whole)]
    if len(starts) == 2:
        return [whole]
    source.warn(UNBROKEN)
    sentences = [
        Sentence(
            whole.forms[start:end],
            xpos=whole.xpos[start:end],
            speakers=whole.speakers[start:end],
            comments=[] if start else whole.comments,
            fields={} if start else whole.fields,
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
