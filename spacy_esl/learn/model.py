"""A linear model over one kind of part, through its whole life."""

from collections.abc import Iterable, Sequence
from operator import index
from typing import Any

import numpy as np

from .._util.arrays import Flags
from ..errors import EslError, ModelError
from .choices import Choices
from .choosing import ChoiceProblem
from .perceptron import Learner, Problem, train_epoch
from .scorer import Scorer, padding
from .settings import Settings
from .table import MAX_LABELS, compact, pack, slots_for, unpack
from .templates import Template, format_template, parse_template

MAX_SCALE = 1e3  # Far above any trained table's, and too small for a score to overflow.


class LinearModel:
    """Holds a `learner` while training, and always offers its current average as a `scorer`."""

    def __init__(self, scorer: Scorer, settings: Settings, n_examples: int = 0) -> None:
        self.settings = settings
        self._scorer = scorer
        self._n_examples = n_examples  # Behind `_scorer`.
        self._learner: Learner | None = None
        self._resumed = False

    @classmethod
    def blank(
        cls,
        features: Sequence[str],
        templates: Sequence[Template],
        n_labels: int,
        n_choices: int,
        settings: Settings,
    ) -> "LinearModel":
        """An untrained model with room for a corpus of so many decisions."""
        if n_labels > MAX_LABELS:
            raise EslError(f"A model can have {MAX_LABELS:,} labels, not {n_labels:,}.")
        table = np.zeros(slots_for(n_choices, len(templates)) + padding(n_labels), dtype=np.int8)
        return cls(Scorer(features, templates, n_labels, table, 1), settings)

    @property
    def templates(self) -> tuple[Template, ...]:
        return self._scorer.templates

    @property
    def features(self) -> tuple[str, ...]:
        return self._scorer.features

    @property
    def learner(self) -> Learner:
        if self._learner is None:
            scorer, settings = self._scorer, self.settings
            self._learner = Learner(
                scorer.features,
                scorer.templates,
                scorer.n_labels,
                _n_slots(scorer),
                margin=settings.margin,
                dropout=settings.dropout,
                seed=settings.seed,
            )
            self._resumed = self._n_examples > 0
            if self._resumed:
                # The average starts anew, or a large corpus would drown a few new examples.
                self._learner.resume(scorer, 1)
                self._n_examples = self._learner.clock
        return self._learner

    @property
    def scorer(self) -> Scorer:
        learner = self._learner
        if learner is not None and learner.clock != self._n_examples:
            table, scale = compact(learner.average(), learner.n_labels, shrink=not self._resumed)
            self._scorer = Scorer(self.features, self.templates, learner.n_labels, table, scale)
            self._n_examples = learner.clock
        return self._scorer

    def fit(self, choices: Choices, chosen: Flags | None = None) -> "LinearModel":
        """Train on independent choices, or on those chosen, and free what training needed."""
        problem = ChoiceProblem(self.learner, choices)
        numbers = np.arange(len(choices)) if chosen is None else np.flatnonzero(chosen)
        random = np.random.default_rng(self.settings.seed)
        for _ in range(self.settings.epochs):
            train_epoch(problem, random.permutation(numbers).astype(np.int32))
        self.finish()
        return self

    def widen(self, n_labels: int) -> None:
        """Make room for more labels. A label's weight lies after the last's, so none moves."""
        old, learner = self._scorer, self._learner
        if n_labels > old.n_labels:
            table, scale = old.table, old.scale
            if learner is not None:
                table, scale = compact(learner.average(), old.n_labels, shrink=False)
                self._n_examples = learner.clock
            wider = np.pad(table.astype(np.int8), (0, n_labels - old.n_labels))
            self.finish(Scorer(old.features, old.templates, n_labels, wider, scale))

    def restart(self) -> None:
        """Go on from the average so far, with a new average that only later examples shape."""
        if (old := self._learner) is not None:
            table, scale = compact(old.average(), old.n_labels, shrink=False)
            self._scorer = Scorer(self.features, self.templates, old.n_labels, table, scale)
            self._n_examples, self._learner, was_resumed = old.clock, None, self._resumed
            self._learner, self._resumed = self.learner, was_resumed

    def finish(self, scorer: Scorer | None = None) -> None:
        """Keep only the average, or the scorer of an earlier epoch."""
        self._scorer, self._learner = scorer or self.scorer, None

    def __reduce__(self) -> tuple[type, tuple[Scorer, Settings, int]]:
        return LinearModel, (self.scorer, self.settings, self._n_examples)

    def to_state(self) -> dict[str, Any]:
        scorer = self.scorer
        return {
            "features": list(scorer.features),
            "templates": [format_template(template) for template in scorer.templates],
            "n_labels": scorer.n_labels,
            "n_slots": _n_slots(scorer),
            "n_examples": self._n_examples,
            "scale": scorer.scale,
            "weights": pack(scorer.table.astype(np.int8, copy=False)),
        }

    @classmethod
    def from_state(cls, state: dict[str, Any], settings: Settings) -> "LinearModel":
        table = unpack(state["weights"], state["n_slots"], state["n_labels"])
        if not 0 < state["scale"] < MAX_SCALE or index(state["n_examples"]) < 0:
            raise ModelError("a weight table's scale or number of examples is out of range")
        templates = map(parse_template, state["templates"])
        scorer = Scorer(state["features"], templates, state["n_labels"], table, state["scale"])
        return cls(scorer, settings, state["n_examples"])


def shuffled_epoch(problems: Iterable[Problem], random: np.random.Generator) -> int:
    """One pass over each problem. Returns the number of wrong parts met."""

    def one_pass(problem: Problem) -> int:
        return train_epoch(problem, random.permutation(problem.n_examples).astype(np.int32))

    return sum(map(one_pass, problems))  # Which lets go of each before the next is made.


def _n_slots(scorer: Scorer) -> int:
    return len(scorer.table) - padding(scorer.n_labels)
