"""One label for each word, chosen by Viterbi. Taggers and chunkers build on this."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ..._util.arrays import Ints, Values
from ...learn import Choices, LabelSets, LinearModel, Problem, Template
from ...learn.induction import sample_for_induction
from ...learn.scorer import Scorer
from ...learn.templates import parse_template
from ..features.lexical import LexiconFeatures
from ..features.tag_dictionary import offers
from ..layout import EACH_WORD, Layout, window, word_rows
from ..task import Task, features_used, templates_within
from ..value_table import ValueTable
from ..words import Words
from .lattice import Lattice, SequenceProblem

EARLIER_LABELS = ["label[-2]", "label[-1]"]
ORDERS = ("word", "pair", "triple")  # The models, by how many earlier labels they see.
REACH = 1.5  # In margins. A label that is further behind its word's best is cut.
LEAST_MARGIN = 0.25


class Labeller(Task):
    """A subclass says what the labels, the basic features and each word's candidate labels are.

    Its facts have the `labels`, the lexicons as `memory`, and the beam threshold as `reach`.
    """

    _is_extended = False  # Only while training, and never saved.

    @property
    def labels(self) -> list[str]:
        return self.facts.labels

    @abstractmethod
    def basic_features(self) -> list[str]: ...

    @abstractmethod
    def right_labels(self, gold: Words) -> Ints:
        """Each word's label, or -1 where it is unknown."""

    @abstractmethod
    def lexicon_labels(self, words: Words, gold: Words) -> dict[str, Ints]:
        """The lexicons to keep, each with the labels that it counts."""

    @abstractmethod
    def label_sets(self, words: Words) -> tuple[LabelSets, Ints]:
        """Lists of labels, and the number of each word's list."""

    def context(self, words: Words) -> list[Values]:
        """What the lexicons tell a word's uses apart by."""
        return []

    @property
    def joints(self) -> Ints | None:
        """Which labels may follow which, as `Lattice` takes them, if not all may."""
        return None

    def learn_lexicons(self, words: Words, gold: Words) -> None:
        earlier = self.lexicons if self._is_extended else None
        labels = self.lexicon_labels(words, gold)
        lexicons = LexiconFeatures.learn(words, self.context(words), labels, earlier)
        self.update_facts(memory=lexicons.to_facts())

    def extend(self, words: Words, gold: Words) -> None:
        """A subclass first adds the new labels to its facts."""
        self._is_extended = True
        self.learn_lexicons(words, gold)
        self.widen_models()

    def widen_models(self) -> None:
        for model in self.models.values():
            model.widen(len(self.labels))

    def design_models(self, words: Words, gold: Words) -> None:
        features = self.all_features()
        if self.given_templates:
            given = [parse_template(t) for name in ORDERS for t in self.given_templates[name]]
            templates = templates_within(features + EARLIER_LABELS, given)
        else:
            choices = self.choices(words, gold, features + EARLIER_LABELS)
            templates = self.induce(ORDERS[0], lambda: choices, self.settings)
        if ("label[-1]",) not in templates:
            templates.append(("label[-1]",))
        used = features_used(features, templates) + EARLIER_LABELS
        label_sets, set_ids = self.label_sets(words)
        n_choices = int((label_sets.sizes()[set_ids] > 1).sum())
        for order, name in enumerate(ORDERS):
            own = [template for template in templates if _order(template) == order]
            self.models[name] = LinearModel.blank(
                used, own, len(self.labels), n_choices, self.settings
            )
        self.facts.reach = self.beam_threshold(self.options.get("reach", REACH), templates)

    def problems(self, words: Words, gold: Words) -> list[Problem]:
        """Each word is held out of the lexicons, so that it looks as it would in new text.

        A few added sentences would then never show what their words look like once known, so
        they are learned that way too.
        """
        views = (gold, None) if self._is_extended else (gold,)
        return [self.problem(words, gold, held_out) for held_out in views]

    def problem(self, words: Words, gold: Words, held_out: Words | None) -> Problem:
        learners = [self.models[name].learner for name in ORDERS]
        label_sets, set_ids = self.label_sets(words)
        right = self.right_labels(gold)
        right[~offers(label_sets, set_ids, right)] = -1
        return SequenceProblem(self._lattice(learners, words, label_sets, set_ids, held_out), right)

    def decode(self, words: Words, label_sets: LabelSets, set_ids: Ints) -> Ints:
        """The best of its candidate labels for each word, int32[n_words]."""
        return self.lattice(words, label_sets, set_ids).decode()

    def lattice(self, words: Words, label_sets: LabelSets, set_ids: Ints) -> Lattice:
        scorers = [self.models[name].scorer for name in ORDERS]
        return self._lattice(scorers, words, label_sets, set_ids, None)

    def _lattice(
        self,
        scorers: Sequence[Scorer],
        words: Words,
        label_sets: LabelSets,
        set_ids: Ints,
        gold: Words | None,
    ) -> Lattice:
        features = scorers[0].features[: -len(EARLIER_LABELS)]
        layout = Layout(words, features, EACH_WORD, self.derived(words, gold))
        reach = self.facts.reach
        return Lattice(scorers, layout, words.bounds, label_sets, set_ids, reach, self.joints)

    def beam_threshold(self, n_margins: float, templates: Sequence[Template]) -> float:
        """The threshold in score units. It is above 0 even if training has no margin."""
        return n_margins * max(self.settings.margin, LEAST_MARGIN) * len(templates)

    def all_features(self) -> list[str]:
        extras = [name for each in self.extra_features for name in window(each, 0, -1, 1)]
        return self.basic_features() + extras

    def derived(self, words: Words, gold: Words | None = None) -> ValueTable:
        """The attributes that the words do not have themselves. Training words come with gold."""
        labels = None if gold is None else self.lexicon_labels(words, gold)
        derived = self.lexicons.attributes(words, self.context(words), labels)
        return (
            self.word_clusters.added_to(derived, words["form"]) if self.word_clusters else derived
        )

    def rows(
        self,
        words: Words,
        features: Sequence[str],
        gold: Words | None = None,
        places: Ints | None = None,
    ) -> Values:
        """A row for each word, or for those at these places, uint32[n_rows, n_features]."""
        # The decoder fills in the earlier labels as it goes: only induction reads them here.
        labels = words["form"].ids if gold is None else self.right_labels(gold)
        derived = self.derived(words, gold).with_values({"label": labels.view(np.uint32)})
        if places is None:
            return word_rows(words, features, derived)
        return Layout(words, features, EACH_WORD, derived).rows(places[:, None], {})

    def choices(self, words: Words, gold: Words, features: Sequence[str]) -> Choices:
        """The choices to induce templates from."""
        right, (label_sets, set_ids) = self.right_labels(gold), self.label_sets(words)
        is_open = offers(label_sets, set_ids, right) & (label_sets.sizes()[set_ids] > 1)
        places = np.flatnonzero(is_open).astype(np.int32)
        places = places[sample_for_induction(len(places), self.settings.seed)]
        rows = self.rows(words, features, gold, places)
        return Choices.among_labels(features, rows, right[places], label_sets, set_ids[places])

    @cached_property
    def lexicons(self) -> LexiconFeatures:
        return LexiconFeatures.from_facts(self.facts.memory)


def _order(template: Template) -> int:
    return 2 if "label[-2]" in template else 1 if "label[-1]" in template else 0
