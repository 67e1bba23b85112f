"""Transition-based parsing: read a sentence once, and build its tree move by move."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from typing import Any

import numpy as np

from ...._util.arrays import Flags, Ints, Values
from ....decode.first_order import decode_matrix
from ....decode.transitions import SYSTEMS, System
from ....errors import EslError
from ....learn import Choices, LabelSets, LinearModel, Problem, Settings
from ....learn.scorer import Scorer
from ...features.tree import batch_heads
from ...words import ROOT, UNKNOWN_HEAD, Column, Words
from ..features import ParserFeatures
from ..labeller import arc_labels, label_numbers
from ..parser import Parser, ParserFacts
from ..stacking import MARGIN
from .context import add_nonlocal_context
from .decoder import Beam, TransitionDecoder
from .features import kernel_features, label_features, move_features
from .training import BeamProblem, GreedyProblem, Oracle

DIRECTIONS = ("left-to-right", "right-to-left")
WIDEST_BEAM = 64
MAX_INDUCTION_WORDS = 80_000  # They give about as many choices as induction looks at.
LABEL_SHARE = 0.4  # The label model's budget, as a share of the move model's.


@dataclass
class TransitionFacts(ParserFacts):
    labels: list[str] = field(default_factory=list)
    menus: list[list[int]] = field(default_factory=list)  # Candidate labels, by class and side.
    class_ranks: list[int] = field(default_factory=list)


class TransitionParser(Parser):
    """The option "algorithm" is one of `SYSTEMS`, "direction" one of `DIRECTIONS`.

    With a "beam" of 1, the default, it is greedy.
    """

    kind = "transition-parser"
    defaults = Settings(budget=80, margin=0.4, dropout=0.05)
    facts_type = TransitionFacts
    facts: TransitionFacts

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        direction = self.options.get("direction", DIRECTIONS[0])
        if direction not in DIRECTIONS:
            raise EslError(f"direction must be {' or '.join(DIRECTIONS)}, not {direction!r}.")
        self.beam = self.options.get("beam", 1)
        if not isinstance(self.beam, int) or not 1 <= self.beam <= WIDEST_BEAM:
            raise EslError(f"beam must be from 1 to {WIDEST_BEAM}, not {self.beam!r}.")
        self.backward = direction == DIRECTIONS[1]

    @property
    def system(self) -> System:
        return SYSTEMS[self.options["algorithm"]]

    @property
    def labels(self) -> list[str]:
        return self.facts.labels

    def design_trees(self, words: Words, gold: Words) -> None:
        grammar = self.grammar
        classes = ParserFeatures(words, grammar).classes
        self._add_labels(classes, gold)
        self.facts.class_ranks = _rank_classes(classes, len(grammar.classes) + 1, gold)
        features = {
            "moves": move_features(words, grammar, self.extra_columns),
            "labels": label_features(words, grammar, self.extra_columns),
        }
        self._design_models(words, gold, features)

    def extend_trees(self, words: Words, gold: Words) -> None:
        self._add_labels(ParserFeatures(words, self.grammar).classes, gold)
        self.models["labels"].widen(len(self.labels))

    def tree_problems(self, words: Words, gold: Words) -> list[Problem]:
        learners = [self.models["moves"].learner, self.models["labels"].learner]
        oracle = self._oracle(words, gold, learners)
        return [GreedyProblem(oracle) if self.beam == 1 else BeamProblem(oracle, self.beam)]

    def parse(self, words: Words) -> Words:
        decoder = self.decoder(words, [self.models["moves"].scorer, self.models["labels"].scorer])
        unit = self.defaults.margin * max(len(self.models["moves"].templates), 1)
        heads, labels, margins = Beam(decoder, self.beam).parse(unit)
        words = words.with_heads(heads).with_numbers({MARGIN: margins})
        return words.with_columns({"dep": Column([ROOT, *self.labels], labels)})

    def _design_models(self, words: Words, gold: Words, features: dict[str, list[str]]) -> None:
        label_sets = {
            "moves": _move_sets(self.system.moves.bit_length()),
            "labels": self._label_sets,
        }

        @cache
        def demonstrations() -> dict[str, Values]:
            random = np.random.default_rng(self.settings.seed)
            sample = random.random(words.n_sentences) < MAX_INDUCTION_WORDS / len(words)
            blanks = [
                LinearModel.blank(
                    features[name], [], label_sets[name].n_labels, 0, self.settings
                ).scorer
                for name in features
            ]
            oracle = self._oracle(words.select(sample), gold.select(sample), blanks)
            return dict(zip(features, oracle.demonstrate(), strict=True))

        def choices(name: str) -> Choices:
            return _as_choices(features[name], demonstrations()[name], label_sets[name])

        quadratic = self.settings.templates == "quadratic"
        limits = {"among": kernel_features(self.extra_columns)} if quadratic else {}
        for name, settings in ("moves", self.settings), ("labels", self._label_settings):
            templates = self.induce(name, partial(choices, name), settings, **limits)
            self.add_model(name, features[name], templates, label_sets[name].n_labels, len(words))

    @property
    def _label_settings(self) -> Settings:
        """The settings of the label model. Templates written by hand are only for moves."""
        settings = self.settings
        templates = settings.templates if isinstance(settings.templates, str) else "efi"
        budget = max(round(settings.budget * LABEL_SHARE), 1)
        return replace(settings, templates=templates, budget=budget)

    @cached_property
    def _label_sets(self) -> LabelSets:
        return LabelSets(self.facts.menus, len(self.labels))

    def _add_labels(self, classes: Ints, gold: Words) -> None:
        """A label set is the labels seen with a class of dependent, before its head or after it."""
        assert gold.heads is not None
        self.facts.labels = arc_labels(gold, self.facts.labels)
        grammar, labels = self.grammar, label_numbers(gold, self.labels)
        sides = np.arange(len(gold)) - gold.firsts >= gold.heads
        set_ids = 2 * classes + sides
        seen = np.zeros((2 * len(grammar.classes) + 2, len(self.labels)), dtype=bool)
        seen[set_ids[labels >= 0], labels[labels >= 0]] = True
        for label_set, known in zip(seen, self.facts.menus, strict=False):
            label_set[known] = True
        seen[~seen.any(axis=1)] = True
        self.update_facts(menus=[np.flatnonzero(label_set).tolist() for label_set in seen])

    def decoder(self, words: Words, scorers: Sequence[Scorer]) -> TransitionDecoder:
        inputs = ParserFeatures(words, self.grammar)
        add_nonlocal_context(inputs, self.facts.class_ranks)
        return TransitionDecoder(
            self.system, inputs, self.backward, scorers[0], scorers[1], self._label_sets
        )

    def _oracle(self, words: Words, gold: Words, scorers: Sequence[Scorer]) -> Oracle:
        heads, guessed = _completed(gold)
        return Oracle(
            self.decoder(words, scorers), heads, label_numbers(gold, self.labels), guessed
        )


def _rank_classes(classes: Ints, n_classes: int, gold: Words) -> list[int]:
    """Each class's place in the order of how many dependents its words have."""
    assert gold.heads is not None
    parents = batch_heads(gold, gold.heads)[gold.heads > 0]
    n_dependents = np.bincount(classes[parents], minlength=n_classes)
    means = n_dependents / (np.bincount(classes, minlength=n_classes) + 1)
    return np.argsort(np.argsort(means, kind="stable")).tolist()


def _move_sets(n_moves: int) -> LabelSets:
    """A label set for each set of moves, numbered by its bits."""
    sets = [[move for move in range(n_moves) if bits >> move & 1] for bits in range(1 << n_moves)]
    return LabelSets([moves or [0] for moves in sets], n_moves)


def _as_choices(features: Sequence[str], table: Values, label_sets: LabelSets) -> Choices:
    answers, set_ids = table[:, -2].astype(np.int32), table[:, -1].astype(np.int32)
    return Choices.among_labels(features, table[:, :-2].copy(), answers, label_sets, set_ids)


def _completed(gold: Words) -> tuple[Ints, Flags]:
    """A single-rooted tree for each sentence, and which of its heads are guesses.

    An oracle needs a whole tree, so words with no known head take the nearest that they can.
    """
    assert gold.heads is not None
    heads, known = gold.heads.copy(), gold.heads != UNKNOWN_HEAD
    sentences = np.repeat(np.arange(gold.n_sentences), gold.lengths)
    n_roots = np.bincount(sentences[heads == 0], minlength=gold.n_sentences)
    for sentence in np.union1d(sentences[~known], np.flatnonzero(n_roots != 1)):
        span = slice(*gold.bounds[sentence : sentence + 2])
        nodes = np.arange(gold.lengths[sentence] + 1)
        scores = -np.abs(nodes - nodes[:, None]) / len(nodes) ** 2
        scores[heads[span][known[span]], nodes[1:][known[span]]] += 1
        heads[span] = decode_matrix(scores, "chu-liu-edmonds")
    return heads, heads != gold.heads
