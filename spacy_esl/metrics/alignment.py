"""Pairing gold and predicted words by the text that they cover.

The rules are those of Zeman and others, "CoNLL 2018 Shared Task: Multilingual Parsing from Raw
Text to Universal Dependencies".
"""

import unicodedata
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from ..errors import CorpusError

if TYPE_CHECKING:  # Importing `corpus` would load spaCy.
    from ..corpus import Sentence

Extent = tuple[int, int]  # Character offsets in the text without its spaces.


class PlacedWord(NamedTuple):
    """A word with the extent of its token, which the words of a multiword token share."""

    start: int
    end: int
    form: str
    in_multiword: bool


class PlacedCorpus:
    """Where a corpus's sentences, tokens and words lie in its text."""

    def __init__(self, sentences: Sequence["Sentence"]) -> None:
        self.sentences = sentences
        self.sentence_extents: list[Extent] = []
        self.token_extents: list[Extent] = []
        self.words: list[PlacedWord] = []
        self.first_words: list[int] = []  # Of each sentence.
        pieces = []
        end = 0
        for sentence in sentences:
            sentence_start = end
            self.first_words.append(len(self.words))
            for token in sentence.tokens():
                piece = _without_spaces(token.form)
                pieces.append(piece)
                start, end = end, end + len(piece)
                self.token_extents.append((start, end))
                if token.end - token.start == 1:
                    self.words.append(PlacedWord(start, end, piece, False))
                else:
                    forms = sentence.forms[token.start : token.end]
                    self.words += [PlacedWord(start, end, form, True) for form in forms]
            self.sentence_extents.append((sentence_start, end))
        self.text = "".join(pieces)

    def describe(self, offset: int) -> str:
        if offset == len(self.text):
            return "ends"
        index = bisect_right(self.sentence_extents, offset, key=lambda extent: extent[0]) - 1
        return f"has {self.text[offset : offset + 20]!r} ({self.sentences[index].location})"


def align_words(gold: PlacedCorpus, predicted: PlacedCorpus) -> list[tuple[int, int]]:
    """The indices of the gold and predicted words that count as the same word."""
    if gold.text != predicted.text:
        shared = min(len(gold.text), len(predicted.text))
        offset = next((i for i in range(shared) if gold.text[i] != predicted.text[i]), shared)
        raise CorpusError(
            f"the texts differ: the gold {gold.describe(offset)} "
            f"where the prediction {predicted.describe(offset)}"
        )
    if gold.words == predicted.words:
        return [(i, i) for i in range(len(gold.words))]
    return list(_align(gold.words, predicted.words))


def _without_spaces(form: str) -> str:
    return unicodedata.normalize("NFC", "".join(form.split()))


def _align(gold: list[PlacedWord], predicted: list[PlacedWord]) -> Iterator[tuple[int, int]]:
    g = p = 0
    while g < len(gold) and p < len(predicted):
        if gold[g].in_multiword or predicted[p].in_multiword:
            gold_range, predicted_range = _multiword_region(gold, g, predicted, p)
            for i, j in _common_subsequence(
                [gold[i].form.lower() for i in gold_range],
                [predicted[j].form.lower() for j in predicted_range],
            ):
                yield gold_range[i], predicted_range[j]
            g, p = gold_range.stop, predicted_range.stop
        elif (gold[g].start, gold[g].end) == (predicted[p].start, predicted[p].end):
            yield g, p
            g, p = g + 1, p + 1
        elif gold[g].start <= predicted[p].start:
            g += 1
        else:
            p += 1


def _multiword_region(
    gold: list[PlacedWord], g: int, predicted: list[PlacedWord], p: int
) -> tuple[range, range]:
    """Each side's words in the shortest stretch from here that cuts no multiword token."""
    end = gold[g].end if gold[g].in_multiword else predicted[p].end
    # A plain word that begins before the multiword token is no part of the stretch.
    if not predicted[p].in_multiword and predicted[p].start < gold[g].start:
        p += 1
    elif not gold[g].in_multiword and gold[g].start < predicted[p].start:
        g += 1
    first_gold, first_predicted = g, p
    while _is_within(gold, g, end) or _is_within(predicted, p, end):
        if p == len(predicted) or (g < len(gold) and gold[g].start <= predicted[p].start):
            word, g = gold[g], g + 1
        else:
            word, p = predicted[p], p + 1
        if word.in_multiword:
            end = max(end, word.end)
    return range(first_gold, g), range(first_predicted, p)


def _is_within(words: list[PlacedWord], i: int, end: int) -> bool:
    if i == len(words):
        return False
    return words[i].start < end if words[i].in_multiword else words[i].end <= end


def _common_subsequence(left: list[str], right: list[str]) -> Iterator[tuple[int, int]]:
    """The index pairs of a longest one. Ties skip a word on the left, as the official scorer's."""
    longest = [[0] * (len(right) + 1) for _ in range(len(left) + 1)]
    for i in reversed(range(len(left))):
        for j in reversed(range(len(right))):
            if left[i] == right[j]:
                longest[i][j] = longest[i + 1][j + 1] + 1
            else:
                longest[i][j] = max(longest[i + 1][j], longest[i][j + 1])
    i = j = 0
    while i < len(left) and j < len(right):
        if left[i] == right[j]:
            yield i, j
            i, j = i + 1, j + 1
        elif longest[i][j] == longest[i + 1][j]:
            i += 1
        else:
            j += 1
