"""Chunking as the labelling of words, decoded by Viterbi."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from ..._util.arrays import Ints
from ...errors import CorpusError
from ...learn import LabelSets, Settings
from ...limits import MAX_CHUNK_TYPES
from ..features.tags import TAG_COLUMNS, useful_tags
from ..layout import window
from ..sequence.labeller import Labeller
from ..task import appended
from ..words import Column, Words, without_repeats
from .spans import PLACES, f_score, from_column, word_labels

WORD_FEATURES = [
    *window("word", 0, -1, 1, -2, 2),
    *window("shape", 0, -1, 1),
    *window("case", 0, -1, 1),
    *window("suffix3", 0, -1, 1),
    *window("suffix2", 0, -1, 1),
    "form", "suffix1", "suffix4", "prefix2", "prefix4",
    *window("seen", 0, -1, 1),
    *window("likeliest", 0, -1, 1, -2, 2),
]  # fmt: skip
TAG_FEATURES = [*window("tags_seen", 0, -1, 1), *window("usual_tag", 0, -1, 1)]


@dataclass
class ChunkerFacts:
    types: list[str] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)  # Of words, in the BILUO scheme.
    reads: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)  # The values of the first column read.
    memory: dict[str, Any] = field(default_factory=dict)
    reach: float = 0.0


class Chunker(Labeller):
    """Fills the column "chunk". The option "tags" limits which of pos, morph and tag are read."""

    kind = "chunker"
    noun = "chunk"  # What messages call one.
    defaults = Settings(budget=96, epochs=14)
    writes = ("chunk",)
    facts_type = ChunkerFacts
    facts: ChunkerFacts

    @property
    def label_names(self) -> list[str]:
        return self.facts.types

    def design(self, words: Words, gold: Words) -> None:
        words, gold = without_repeats(words, gold)
        self._add_types(gold)
        self.facts.reads = useful_tags(words, self.options.get("tags", TAG_COLUMNS))
        self.facts.tags = list(words[self.reads[0]].counts()) if self.reads else []
        self.learn_lexicons(words, gold)
        self.design_models(words, gold)

    def extend(self, words: Words, gold: Words) -> None:
        self._add_types(gold)
        super().extend(words, gold)

    def predict(self, words: Words) -> Words:
        # A preset chunk of a type that we never learned only keeps others off its words.
        presets = words["chunk"]
        set_ids = presets.lookup(self._preset_sets, default=1)
        labels = Column(self.labels, self.decode(words, self._label_sets, set_ids))
        return words.with_columns({"chunk": presets.or_else(labels)})

    def score(self, predicted: Words, gold: Words) -> dict[str, float]:
        return {"chunks_f": f_score(predicted["chunk"], gold["chunk"])}

    def basic_features(self) -> list[str]:
        if not self.reads:
            return list(WORD_FEATURES)
        main, *others = self.reads
        tags = window(main, 0, -1, 1, -2, 2, -3, 3)
        tags += [name for column in others for name in window(column, 0, -1, 1)]
        return [*WORD_FEATURES, *TAG_FEATURES, *tags]

    def right_labels(self, gold: Words) -> Ints:
        return gold["chunk"].lookup(self._numbers)

    def lexicon_labels(self, words: Words, gold: Words) -> dict[str, Ints]:
        labels = {"lower": self.right_labels(gold)}
        if self.reads:
            numbers = {tag: k for k, tag in enumerate(self.facts.tags)}
            labels["tags"] = words[self.reads[0]].lookup(numbers)
        return labels

    def label_sets(self, words: Words) -> tuple[LabelSets, Ints]:
        return self._label_sets, np.zeros(len(words), dtype=np.int32)

    def _add_types(self, gold: Words) -> None:
        types = appended(self.facts.types, from_column(gold["chunk"])[1].counts())
        if not types:
            raise CorpusError("The corpus has no chunks to learn.")
        if len(types) > MAX_CHUNK_TYPES:
            raise CorpusError(
                f"The corpus has {len(types)} types of {self.noun}, such as {types[-1]!r}, "
                f"and the limit is {MAX_CHUNK_TYPES}. Is it the right column?"
            )
        self.update_facts(types=types, labels=word_labels(types))

    @cached_property
    def joints(self) -> Ints:
        """The type that is open before each label and after it, counting from 1."""
        types = np.repeat(np.arange(1, len(self.label_names) + 1), len(PLACES))[:, None]
        is_open = [[place in "IL", place in "BI"] for place in PLACES] * len(self.label_names)
        return np.vstack([[0, 0], types * np.array(is_open)]).astype(np.int32)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {label: number for number, label in enumerate(self.labels)}

    @cached_property
    def _preset_sets(self) -> dict[str, int]:
        return {label: number for number, label in enumerate(["", *self.labels])}

    @cached_property
    def _label_sets(self) -> LabelSets:
        """All the labels, and then each alone."""
        labels = range(len(self.labels))
        return LabelSets([labels, *([label] for label in labels)], len(labels))
