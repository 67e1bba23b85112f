"""What coreference needs to know of each word, beyond its own columns."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._util.arrays import Flags, Ints, Values
from ..documents import document_numbers
from ..features.punctuation.marks import quoted_spans
from ..features.punctuation.tokens import Punctuation
from ..features.spelling import hash_strings
from ..tagging.tagger import TAG_COLUMNS
from ..words import Column, Words
from .relations import ROUND_NUMBERS

# A word's `frequency` is how many of these shares of the training corpus it reaches.
FREQUENCY_BANDS = (1 / 30_000, 1 / 3000, 1 / 400)
FEWEST_DOCUMENTS = 3  # A word that fewer have is rare, however often they repeat it.
REPEAT_DISTANCES = np.array([0, 1, 20, 80, 400], dtype=np.uint32)  # In words, with 0 for none.
FARTHEST_REPEAT = 2000  # So that a book's words do not all count as repeated.
IS_CAPITALISED, HAS_LETTER_OR_DIGIT = 1, 3  # Bits of the attributes "case" and "marks".


class Text:
    """Some documents' words, in the light of a model's `facts`."""

    def __init__(self, words: Words, facts: Mapping[str, Any]) -> None:
        # Tags that it was not trained with would only mislead it.
        self.words = words = words.without({*TAG_COLUMNS, "dep"} - set(facts["reads"]))
        self.facts = facts
        self.documents = document_numbers(words)
        self.sentences = np.repeat(np.arange(words.n_sentences, dtype=np.int32), words.lengths)
        self.lower = words.attribute("lower")
        self.frequency = words.lower.lookup(facts["frequent"], 0).view(np.uint32)
        self.is_parsed = words.heads is not None and words.has("dep")

    @cached_property
    def parents(self) -> Ints:
        """Each word's head, or -1. One more entry gives -1 a parent too."""
        words, heads = self.words, self.words.heads
        if heads is None or not self.is_parsed:
            return np.full(len(words) + 1, -1, dtype=np.int32)
        return np.append(np.where(heads > 0, words.firsts + heads - 1, -1), -1).astype(np.int32)

    @cached_property
    def classes(self) -> Column:
        """From the word list, as in "person:Fem". Entries with capitals match only as written."""
        listed = self.facts["word_classes"]
        return self.words["form"].map(lambda form: listed.get(form) or listed.get(form.lower(), ""))

    @cached_property
    def is_name(self) -> Flags:
        words = self.words
        if words.has("pos"):
            return words["pos"].equals("PROPN")
        is_capitalised = words.attribute("case") & IS_CAPITALISED > 0
        is_first = words.firsts == np.arange(len(words))
        return is_capitalised & (self.frequency < np.where(is_first, 1, len(FREQUENCY_BANDS)))

    @cached_property
    def is_content(self) -> Flags:
        is_word = self.words.attribute("marks") & HAS_LETTER_OR_DIGIT > 0
        return is_word & (self.frequency < len(FREQUENCY_BANDS))

    @cached_property
    def quotations(self) -> tuple[Ints, Ints]:
        """The starts and ends of the outermost stretches that are marked as quoted."""
        starts, ends = quoted_spans(Punctuation(self.words, reads_breaks=False))
        return starts, ends

    @cached_property
    def stretches(self) -> Ints:
        """How many times a quotation has opened or closed by each word: odd inside one."""
        steps = np.bincount(np.concatenate(self.quotations), minlength=len(self.words) + 1)
        return np.cumsum(steps[:-1], dtype=np.int32)

    @cached_property
    def attributes(self) -> dict[str, Values]:
        """What a feature may name of a word, besides its spelling and columns."""
        words = self.words.with_columns({"class": self.classes})
        before, after = self.repeats(self.lower, np.arange(len(words)))
        return {
            "class": words.attribute("class"),
            "frequency": self.frequency,
            "seen_before": before,
            "seen_after": after,
            "quoted": (self.stretches & 1).view(np.uint32),
        }

    def next_pronouns(self, places: Ints) -> tuple[Values, Values]:
        """The next third-person pronoun, up to the following sentence, and how far on it is."""
        words = self.words
        is_pronoun = words["pos"].equals("PRON") & words.morph_feature("Person").equals("3")
        pronouns = np.append(np.flatnonzero(is_pronoun), 0)
        found = pronouns[np.searchsorted(pronouns[:-1], places)]
        apart = self.sentences[found] - self.sentences[places - 1]
        is_near = (
            (found >= places) & (apart <= 1) & (self.documents[found] == self.documents[places - 1])
        )
        return self.lower[found] * is_near, rounded(found - places + 1) * is_near

    def repeats(self, keys: Values, places: NDArray[Any]) -> tuple[Values, Values]:
        """How far back, and how far on, each key next occurs in its document."""
        earlier = previous_alike(keys, self.documents[places])
        (repeated,) = np.nonzero(earlier >= 0)
        gaps = places[repeated] - places[earlier[repeated]]
        distances = rounded(np.where(gaps < FARTHEST_REPEAT, gaps, 0), REPEAT_DISTANCES)
        before, after = np.zeros((2, len(keys)), dtype=np.uint32)
        before[repeated] = after[earlier[repeated]] = distances
        return before, after


def frequent_words(words: Words) -> dict[str, int]:
    """The `frequency` of each word that is not rare."""
    lower = Column.of(words.lower.to_list())
    documents = document_numbers(words)
    is_first = previous_alike(lower.ids.view(np.uint32), documents) < 0
    spread = lower.take(is_first).counts()
    fewest = min(FEWEST_DOCUMENTS, documents[-1] + 1)
    bands = {
        word: sum(count >= share * len(words) for share in FREQUENCY_BANDS)
        for word, count in lower.counts().items()
        if spread[word] >= fewest
    }
    return {word: band for word, band in bands.items() if band}


def previous_alike(keys: Values, documents: Ints) -> Ints:
    """For each item, the last one before it with the same key and document, or -1."""
    numbered = np.sort(keys.astype(np.uint64) << np.uint64(32) | np.arange(len(keys), dtype="u8"))
    order = numbered.astype(np.uint32).view(np.int32)
    alike = (keys[order[1:]] == keys[order[:-1]]) & (documents[order[1:]] == documents[order[:-1]])
    previous = np.full(len(keys), -1, dtype=np.int32)
    previous[order[1:][alike]] = order[:-1][alike]
    return previous


def rounded(numbers: NDArray[Any], steps: Values = ROUND_NUMBERS) -> Values:
    """Each number rounded down to one of the steps."""
    return steps[np.searchsorted(steps, np.maximum(numbers, 0), "right") - 1]


def known_values(column: Column) -> Values:
    """A feature value for each string, with 0 for unknown."""
    return np.where(column.known(), hash_strings(column.strings)[column.ids], np.uint32(0))
