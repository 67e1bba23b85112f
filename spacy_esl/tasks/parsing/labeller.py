"""Label the arcs of a finished tree, seeing all of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import numpy as np

from ..._util.arrays import Ints, Values
from ...errors import CorpusError
from ...learn import ChoiceProblem, Choices, LabelSets, Problem, Settings, classify
from ...learn.induction import sample_for_induction
from ...limits import MAX_RELATIONS, too_many
from ..features.tree import families
from ..layout import Layout, in_role
from ..task import Task, appended
from ..words import ROOT, UNLABELLED, Column, Words
from .features import TREE_ATTRIBUTES, ParserFeatures
from .grammar import Grammar, learn_grammar
from .relation_features import arc_features, arc_values
from .stacking import guide_trees, label_column

ROLES = ("head", "dep", "inner", "outer")


@dataclass
class RelationFacts:
    grammar: dict[str, Any] = field(default_factory=dict)
    labels: list[str] = field(default_factory=list)
    menus: dict[str, list[int]] = field(default_factory=dict)  # Each tag's candidate labels.


class Relations(Task):
    """Reads the words' heads. The root's label is always ROOT."""

    kind = "relations"
    defaults = Settings(budget=48)
    writes = ("dep",)
    facts_type = RelationFacts
    facts: RelationFacts

    @property
    def labels(self) -> list[str]:
        return self.facts.labels

    def design(self, words: Words, gold: Words) -> None:
        self.update_facts(grammar=learn_grammar(words))
        self._add_labels(words, gold)
        common = ["pos", "word", "lower", "suffix3", "prefix5", *TREE_ATTRIBUTES]
        common += [*self.grammar.morph_features, *self.extra_features]
        common += ["tag"] if words.has("tag") else []
        guides = range(len(guide_trees(words)))
        common += map(label_column, guides)
        around = ["pos[-1]", "pos[1]", "word[-1]", "word[1]", "shape"]
        beside = ["pos", "word", "marker", *map(label_column, guides[:1])]
        features = [
            *in_role("head", common + around),
            *in_role("dep", common + around),
            *in_role("inner", beside),
            *in_role("outer", beside),
            *arc_features(len(guides)),
        ]
        sample = sample_for_induction(len(words), self.settings.seed)[words.bounds[:-1]]
        choices = partial(self._choices, words.select(sample), gold.select(sample), features)
        templates = self.induce("labels", choices, self.settings)
        self.add_model("labels", features, templates, len(self.labels), len(words))

    def extend(self, words: Words, gold: Words) -> None:
        self._add_labels(words, gold)
        self.models["labels"].widen(len(self.labels))

    def problems(self, words: Words, gold: Words) -> list[Problem]:
        model = self.models["labels"]
        return [ChoiceProblem(model.learner, self._choices(words, gold, model.features))]

    def predict(self, words: Words) -> Words:
        assert words.heads is not None
        scorer = self.models["labels"].scorer
        rows = self._rows(words, words.heads, scorer.features)
        ids = classify(scorer, rows, self._label_sets, self._set_ids(words))
        ids[words.heads == 0] = len(self.labels)
        labels = Column([*self.labels, ROOT], ids)
        return words.with_columns({"dep": words["dep"].or_else(labels)})

    def score(self, predicted: Words, gold: Words) -> dict[str, float]:
        return {"dep_acc": predicted["dep"].agreement(gold["dep"])}

    def _add_labels(self, words: Words, gold: Words) -> None:
        """Each tag's label set is the labels that it has had."""
        labels = arc_labels(gold, self.facts.labels)
        right, tags = label_numbers(gold, labels), words["pos"]
        label_sets = dict(self.facts.menus)
        for tag in sorted(tags.take(right >= 0).counts()):
            met = np.unique(right[tags.equals(tag) & (right >= 0)]).tolist()
            label_sets[tag] = sorted({*label_sets.get(tag, ()), *met})
        self.update_facts(labels=labels, menus=label_sets)

    def _choices(self, words: Words, gold: Words, features: Sequence[str]) -> Choices:
        assert gold.heads is not None
        right = label_numbers(gold, self.labels)
        known = right >= 0
        rows, set_ids = self._rows(words, gold.heads, features), self._set_ids(words)
        return Choices.among_labels(
            features, rows[known], right[known], self._label_sets, set_ids[known]
        )

    def _rows(self, words: Words, heads: Ints, features: Sequence[str]) -> Values:
        parser_features = ParserFeatures(words, self.grammar)
        parser_features.add_tree_attributes(heads)
        layout = Layout(words, features, ROLES, parser_features.derived)
        return layout.rows(families(words, heads), arc_values(words, heads))

    def _set_ids(self, words: Words) -> Ints:
        return words["pos"].lookup(self._set_numbers, 0)

    @cached_property
    def grammar(self) -> Grammar:
        return Grammar(self.facts.grammar)

    @cached_property
    def _set_numbers(self) -> dict[str, int]:
        return {tag: number for number, tag in enumerate(self.facts.menus, 1)}

    @cached_property
    def _label_sets(self) -> LabelSets:
        return LabelSets([range(len(self.labels)), *self.facts.menus.values()], len(self.labels))


def arc_labels(gold: Words, known: Sequence[str] = ()) -> list[str]:
    """The labels of arcs between words: those `known`, then others from the commonest."""
    assert gold.heads is not None
    counts = gold["dep"].take(gold.heads > 0).counts()
    if len(counts) > MAX_RELATIONS:
        raise CorpusError(
            f"The corpus has {too_many('different relations', MAX_RELATIONS)}: "
            f"{len(counts):,}, such as {list(counts)[-1]!r}. Is it the right column?"
        )
    return appended(known, (label for label in counts if label != ROOT)) or [UNLABELLED]


def label_numbers(gold: Words, labels: Sequence[str]) -> Ints:
    """Each word's place among the labels, or -1 if its label teaches nothing."""
    assert gold.heads is not None
    numbers = gold["dep"].lookup({label: k for k, label in enumerate(labels)})
    return np.where(gold.heads > 0, numbers, np.int32(-1))
