"""One layer of the tagger: a joint label for some columns, given those of earlier layers."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._util.arrays import Ints, Values
from ...errors import CorpusError
from ...learn import LabelSets, Settings
from ...limits import MAX_TAGS, is_runaway
from ..features.casing import case_attributes
from ..features.spelling import hash_strings
from ..features.summaries import mix
from ..features.tag_dictionary import TagDictionary
from ..features.usage import Usage
from ..layout import window
from ..marks import find_substitutes
from ..sequence.labeller import Labeller
from ..task import appended
from ..value_table import ValueTable
from ..words import Column, Words
from .clauses import ATTRIBUTES as CLAUSE_FEATURES
from .clauses import clause_attributes, verb_kinds

SPELLING_FEATURES = [
    *window("word", 0, -1, 1, -2, 2),
    *window("shape", 0, -1, 1),
    *window("case", 0, -1, 1, -2, 2),
    *window("suffix3", 0, -1, 1),
    *window("suffix2", 0, -1, 1),
    "form", "marks", "length", "suffix1", "suffix4", "suffix5",
    "prefix1", "prefix2", "prefix3", "prefix4",
]  # fmt: skip
FIRST_FEATURES = [
    *window("seen", 0, -1, 1, 2),
    *window("guess", 0, -1, 1, 2, 3),
    *window("form_seen", 0, 1),
    "familiarity", "likeliest", "ending",
    "stem1_label", "stem2_label", "stem3_label", "tail_label",
]  # fmt: skip
CASED_FEATURES = [
    *window("cased_use", 0, -1, 1, -2, 2),
    *window("cased_shape", 0, -1, 1),
    *window("cased_seen", 0, 1),
    *window("cased_guess", 0, -1, 1, 2, 3),
    "cased_form", "casing",
]  # fmt: skip
FINE_FEATURES = [*window("fine", 0, -1, 1, -2, 2), "fine_seen"]
LATER_FEATURES = [*window("seen", 0, -1, 1, 2), *window("likeliest", 0, -1, 1, 2, 3)]
COMMON = 20
MOST_CANDIDATES = 48


@dataclass
class LayerFacts:
    labels: list[str] = field(default_factory=list)
    finer: list[str] | None = None  # The labels with the finer columns too, for the lexicon.
    memory: dict[str, Any] = field(default_factory=dict)
    dictionary: list[list[bytes]] = field(default_factory=list)
    reach: float = 0.0
    knows_casing: bool | None = None  # Whether it has the `CASED_FEATURES`.
    sees_clauses: bool | None = None  # Whether it has the `CLAUSE_FEATURES`.
    usage: list[bytes] | None = None


class TagLayer(Labeller):
    """Fills the columns in the option "fields", given those in "given".

    A label has a value for every field, with tabs between. The columns in "finer" only add to
    the lexicon. "common" and "longest" shape the tag dictionary.
    """

    kind = "tag-layer"
    defaults = Settings(budget=48)
    facts_type = LayerFacts
    facts: LayerFacts

    @cached_property
    def writes(self) -> Sequence[str]:
        return self.options["fields"]

    @cached_property
    def given(self) -> Sequence[str]:
        return self.options.get("given", ())

    def design(self, words: Words, gold: Words) -> None:
        self._add_labels(gold)
        if not self.given:
            usage = self.given_usage.to_facts() if self.given_usage else None
            self.update_facts(knows_casing=True, sees_clauses="pos" in self.writes, usage=usage)
        self.learn_lexicons(words, gold)
        self.facts.dictionary = TagDictionary.learn(
            *self._dictionary_keys(words),
            self.right_labels(gold),
            len(self.labels),
            common=self.options.get("common", COMMON),
            longest=self.options.get("longest", MOST_CANDIDATES),
        ).to_facts()
        self.design_models(words, gold)

    def extend(self, words: Words, gold: Words) -> None:
        self._add_labels(gold)
        dictionary = self._dictionary.extended(
            *self._dictionary_keys(words),
            self.right_labels(gold),
            len(self.labels),
            longest=self.options.get("longest", MOST_CANDIDATES),
        )
        self.update_facts(dictionary=dictionary.to_facts())
        super().extend(words, gold)

    def predict(self, words: Words) -> Words:
        label_sets, set_ids = self.label_sets(words)
        preset = any(map(words.has, self.writes))
        if preset:
            label_sets, set_ids = self._constrain(words, label_sets, set_ids)
        ids = self.decode(words, label_sets, set_ids)
        columns = {
            name: Column(each.strings, each.ids.take(ids)) for name, each in self._fields.items()
        }
        if preset:
            columns = {name: words[name].or_else(column) for name, column in columns.items()}
        return words.with_columns(columns)

    def score(self, predicted: Words, gold: Words) -> dict[str, float]:
        return {f"{name}_acc": predicted[name].agreement(gold[name]) for name in self.writes}

    def basic_features(self) -> list[str]:
        features = SPELLING_FEATURES + (LATER_FEATURES if self.given else FIRST_FEATURES)
        features += CASED_FEATURES if self.facts.knows_casing else []
        features += CLAUSE_FEATURES if self.facts.sees_clauses else []
        features += FINE_FEATURES if self.facts.finer is not None else []
        return features + [f for column in self.given for f in window(column, 0, -1, 1, -2, 2)]

    def derived(self, words: Words, gold: Words | None = None) -> ValueTable:
        derived = super().derived(words, gold)
        if self.facts.knows_casing:
            usage = self._usage.codes(words) if self._usage else np.zeros(len(words), np.uint32)
            derived = case_attributes(words, derived, usage)
        if self.facts.sees_clauses:
            derived = clause_attributes(words, derived, self._verb_kinds)
        return derived

    def right_labels(self, gold: Words) -> Ints:
        return joined(gold, self.writes).lookup({name: k for k, name in enumerate(self.labels)})

    def lexicon_labels(self, words: Words, gold: Words) -> dict[str, Ints]:
        names = ["lower"] if self.given else ["lower", "form", "ending"]
        labels = dict.fromkeys(names, self.right_labels(gold))
        if self.facts.finer is not None:
            numbers = {name: k for k, name in enumerate(self.facts.finer)}
            labels["fine"] = joined(gold, [*self.writes, *self.options["finer"]]).lookup(numbers)
        return labels

    def context(self, words: Words) -> list[Values]:
        return list(map(words.attribute, self.given))

    def label_sets(self, words: Words) -> tuple[LabelSets, Ints]:
        dictionary = self._dictionary
        return dictionary.label_sets, dictionary.set_ids(*self._dictionary_keys(words))

    def _dictionary_keys(self, words: Words) -> tuple[Values, Values]:
        """A key for each word in its context, and one for the context alone."""
        context, nothing = self.context(words), np.zeros(len(words), dtype=np.uint32)
        return mix(words.attribute("lower"), *context), mix(nothing, *context)

    def _add_labels(self, gold: Words) -> None:
        self.facts.labels = appended(self.facts.labels, self._collect_labels(gold))
        if finer := self.options.get("finer"):
            met = joined(gold, [*self.writes, *finer]).counts()
            self.facts.finer = appended(self.facts.finer or (), met)

    def _collect_labels(self, gold: Words) -> list[str]:
        labels = [label for label in joined(gold, self.writes).counts() if all(label.split("\t"))]
        if is_runaway(len(labels), len(gold)) or len(labels) > MAX_TAGS:
            raise CorpusError(
                f"The corpus has {len(labels)} different values of {' and '.join(self.writes)} "
                f"in {len(gold)} words, such as {labels[-1]!r}. Is it the right column?"
            )
        # Labels that share a label set lie together, and so in the same cache lines.
        return sorted(labels) if self.given else labels

    def _constrain(
        self, words: Words, label_sets: LabelSets, set_ids: Ints
    ) -> tuple[LabelSets, Ints]:
        """Candidate labels that agree with what the words have already, where any label does."""
        lists = label_sets.to_lists()
        presets = joined(words, self.writes)
        fields = [label.split("\t") for label in self.labels]
        keys = presets.ids.astype(np.int64) * len(lists) + set_ids
        distinct, ids = np.unique(keys, return_inverse=True)

        def agreeing(preset: str, labels: Sequence[int]) -> list[int]:
            wanted = [(k, value) for k, value in enumerate(preset.split("\t")) if value]
            return [label for label in labels if all(fields[label][k] == v for k, v in wanted)]

        narrowed = []
        for key in distinct.tolist():
            preset, label_set = presets.strings[key // len(lists)], lists[key % len(lists)]
            narrowed.append(
                agreeing(preset, label_set) or agreeing(preset, range(len(fields))) or label_set
            )
        return LabelSets(narrowed, len(fields)), ids.astype(np.int32)

    @cached_property
    def substitutes(self) -> dict[str, str]:
        """For the marks that a first layer has not met. One of format 1 reads them as they are."""
        if not self.facts.knows_casing:
            return {}
        forms = self.lexicons.lexicons["form"]
        return find_substitutes(
            lambda mark: forms.totals[forms.index.find(hash_strings([mark]))][0]
        )

    @cached_property
    def _usage(self) -> Usage | None:
        return Usage.from_facts(self.facts.usage) if self.facts.usage else None

    @cached_property
    def _dictionary(self) -> TagDictionary:
        return TagDictionary.from_facts(self.facts.dictionary, len(self.labels))

    @cached_property
    def _verb_kinds(self) -> NDArray[np.uint8]:
        return verb_kinds(self._fields["pos"].to_list())

    @cached_property
    def _fields(self) -> dict[str, Column]:
        """Each label's value in each field."""
        values = zip(*(label.split("\t") for label in self.labels), strict=True)
        return dict(zip(self.writes, map(Column.of, values), strict=True))


def joined(words: Words, names: Sequence[str]) -> Column:
    column = words[names[0]]
    for name in names[1:]:
        column = column.join(words[name])
    return column
