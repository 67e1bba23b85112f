"""One label for each word, chosen by Viterbi. The tagger is a few of these in a row."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ..arrays import Ints, Values
from ..errors import CorpusError
from ..learn import Choices, LinearModel, Menus, Problem, Settings, Template, find_templates
from ..learn.table import E_
from ..learn.templates import parse_template
from .lattice import Lattice, SequenceProblem
from .layout import window, word_rows
from .lexicon import Lexicon
from .task import Task, features_used
from .words import Column, Words

EARLIER_LABELS = ["label[-2]", "label[-1]"]
ORDERS = ("word", "pair", "triple")
SPELLING_FEATURES = [
    *window("lower", 0, -1, 1, -2, 2),
    *window("shape", 0, -1, 1),
    *window("case", 0, -1, 1, -2, 2),
    *window("suffix3", 0, -1, 1),
    *window("suffix2", 0, -1, 1),
    *("form", "marks", "length", "suffix1", "suffix4", "suffix5"),
    *("prefix1", "prefix2", "prefix3", "prefix4"),
]
LEXICON_FEATURES = [*window("seen", 0, -1, 1, 2), *window("likeliest", 0, -1, 1, 2, 3)]
N_LEXICON_FOLDS = 10
MAX_LABELS = 20_000
FEWEST_WORDS_PER_LABEL = 4  # Once there are more labels than any tag set is known to need.
PLAUSIBLE_LABELS = 1000


class Labeller(Task):
    """Fills the columns in the option "fields" with one joint label, given the columns in "given".

    A word that was common in training takes only the labels that it had there. Any other takes
    those seen with its given columns.
    """

    kind = "sequence"
    defaults = Settings(budget=48)

    @property
    def writes(self) -> Sequence[str]:
        return self.options["fields"]

    @property
    def given(self) -> Sequence[str]:
        return self.options.get("given", ())

    @property
    def labels(self) -> list[str]:
        """Each has a value for every field, with tabs between."""
        return self.facts["labels"]

    def design(self, words: Words, gold: Words) -> None:
        self.facts["labels"] = self._collect_labels(gold)
        right = self._right_labels(gold)
        self.facts["lexicon"] = Lexicon.count(self._keys(words), right).to_facts()
        self.facts["contexts"] = Lexicon.count(self._contexts(words), right).to_facts()
        self.facts["common"] = self.options.get("common", 20)

        features = [*SPELLING_FEATURES, *LEXICON_FEATURES]
        features += [name for column in self.given for name in window(column, 0, -1, 1, -2, 2)]
        features += [name for column in self.user_features for name in window(column, 0, -1, 1)]
        if self.given_templates:
            templates = [parse_template(t) for name in ORDERS for t in self.given_templates[name]]
        else:
            templates = find_templates(self._choices(words, right, features), self.settings)
        if ("label[-1]",) not in templates:
            templates.append(("label[-1]",))
        used = features_used(features, templates) + EARLIER_LABELS
        n_choices = int((self._menus.sizes()[self._menu_ids(words)] > 1).sum())
        for order, name in enumerate(ORDERS):
            own = [template for template in templates if _order(template) == order]
            self.models[name] = LinearModel.blank(
                used, own, len(self.labels), n_choices, self.settings
            )
        self.facts["reach"] = E_("REACH", 1.5) * self.settings.margin * len(templates)

    def problems(self, words: Words, gold: Words) -> list[Problem]:
        right = self._right_labels(gold)
        rows = self._rows(words, self.models["word"].features, right)
        learners = [self.models[name].learner for name in ORDERS]
        menus, menu_ids = self._menus, self._menu_ids(words)
        reach = self.facts["reach"]
        return [SequenceProblem(learners, rows, words.bounds, menus, menu_ids, reach, right)]

    def predict(self, words: Words) -> Words:
        rows = self._rows(words, self.models["word"].features)
        scorers = [self.models[name].scorer for name in ORDERS]
        menus, menu_ids = self._menus, self._menu_ids(words)
        preset = any(map(words.has, self.writes))
        if preset:
            menus, menu_ids = self._constrain(words, menu_ids)
        ids = Lattice(scorers, rows, words.bounds, menus, menu_ids, self.facts["reach"]).decode()
        columns = {name: Column(each.strings, each.ids[ids]) for name, each in self._fields.items()}
        if preset:
            columns = {name: words[name].or_else(column) for name, column in columns.items()}
        return words.with_columns(columns)

    def score(self, predicted: Words, gold: Words) -> dict[str, float]:
        return {f"{name}_acc": predicted[name].agreement(gold[name]) for name in self.writes}

    def _collect_labels(self, gold: Words) -> list[str]:
        labels = [label for label in joined(gold, self.writes).counts() if all(label.split("\t"))]
        runaway = len(labels) > max(PLAUSIBLE_LABELS, len(gold) / FEWEST_WORDS_PER_LABEL)
        if runaway or len(labels) > MAX_LABELS:
            raise CorpusError(
                f"The corpus has {len(labels)} different values of {' and '.join(self.writes)} "
                f"in {len(gold)} words, such as {labels[-1]!r}. Is it the right column?"
            )
        # Labels that share a menu lie together, and so in the same cache lines.
        return sorted(labels) if self.given else labels

    def _right_labels(self, gold: Words) -> Ints:
        return joined(gold, self.writes).lookup({name: k for k, name in enumerate(self.labels)})

    def _keys(self, words: Words) -> Column:
        return words.lower.join(self._contexts(words)) if self.given else words.lower

    def _contexts(self, words: Words) -> Column:
        return joined(words, self.given) if self.given else words["form"].map(lambda _: "any")

    def _rows(self, words: Words, features: Sequence[str], right: Ints | None = None) -> Values:
        key_ids = self._lexicon.find(self._keys(words))
        if right is None:
            seen, likeliest = self._lexicon.describe(key_ids)
        else:
            folds = np.repeat(words.folds(N_LEXICON_FOLDS), words.lengths)
            seen, likeliest = self._lexicon.describe_held_out(key_ids, right, folds)
        label = seen if right is None else right.view(np.uint32)  # The decoder sets these itself.
        return word_rows(words, features, {"seen": seen, "likeliest": likeliest, "label": label})

    def _choices(self, words: Words, right: Ints, features: Sequence[str]) -> Choices:
        features = [*features, *EARLIER_LABELS]
        known = right >= 0
        rows, menu_ids = self._rows(words, features, right)[known], self._menu_ids(words)[known]
        return Choices.among_labels(features, rows, right[known], self._menus, menu_ids)

    def _menu_ids(self, words: Words) -> Ints:
        _, by_key, by_context = self._menu_tables
        own = by_key[self._lexicon.find(self._keys(words))]
        return np.where(own >= 0, own, by_context[self._by_context.find(self._contexts(words))])

    def _constrain(self, words: Words, menu_ids: Ints) -> tuple[Menus, Ints]:
        """Menus that agree with what the words have already, where any label does."""
        menus = self._menus.to_lists()
        presets = joined(words, self.writes)
        fields = [label.split("\t") for label in self.labels]
        n_menus = len(menus)
        keys = presets.ids.astype(np.int64) * n_menus + menu_ids
        distinct, ids = np.unique(keys, return_inverse=True)

        def agreeing(preset: str, labels: Sequence[int]) -> list[int]:
            wanted = [(k, value) for k, value in enumerate(preset.split("\t")) if value]
            return [label for label in labels if all(fields[label][k] == v for k, v in wanted)]

        narrowed = []
        for key in distinct.tolist():
            preset, menu = presets.strings[key // n_menus], menus[key % n_menus]
            narrowed.append(agreeing(preset, menu) or agreeing(preset, range(len(fields))) or menu)
        return Menus(narrowed, len(fields)), ids.astype(np.int32)

    @cached_property
    def _lexicon(self) -> Lexicon:
        return Lexicon.from_facts(self.facts["lexicon"])

    @cached_property
    def _by_context(self) -> Lexicon:
        return Lexicon.from_facts(self.facts["contexts"])

    @property
    def _menus(self) -> Menus:
        return self._menu_tables[0]

    @cached_property
    def _menu_tables(self) -> tuple[Menus, Ints, Ints]:
        """The menus, each key's number among them (-1 if it is rare), and each context's."""
        numbers = {tuple(range(len(self.labels))): 0}
        by_context = [numbers.setdefault(s, len(numbers)) for s in self._by_context.label_sets()]
        totals = self._lexicon.totals()
        by_key = np.full(len(totals), -1, dtype=np.int32)
        label_sets = self._lexicon.label_sets()
        for key in np.flatnonzero(totals >= self.facts["common"]).tolist():
            by_key[key] = numbers.setdefault(label_sets[key], len(numbers))
        return Menus(numbers, len(self.labels)), by_key, np.array([*by_context, 0], dtype=np.int32)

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


def _order(template: Template) -> int:
    return 2 if "label[-2]" in template else 1 if "label[-1]" in template else 0
