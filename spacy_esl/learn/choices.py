"""The basic dataset: a task's local decisions, each with its right answer."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from .._util.arrays import Ints, Values
from ..errors import EslError
from .label_sets import LabelSets


@dataclass(frozen=True)
class Choices:
    """Decisions that each pick one of a run of rows, and one of that row's candidate labels.

    Templates are induced and selected on these, whatever the task. A task whose decisions are
    independent also trains on them directly.
    """

    features: Sequence[str]
    rows: Values  # (rows, features)
    bounds: Ints  # (choices + 1,). Choice i is among rows[bounds[i]:bounds[i + 1]].
    right_rows: Ints  # (choices,)
    right_labels: Ints  # (choices,)
    label_sets: LabelSets
    set_ids: Ints  # (rows,): each one's candidate labels.

    def __post_init__(self) -> None:
        starts, ends = self.bounds[:-1], self.bounds[1:]
        if (
            self.rows.shape[1:] != (len(self.features),)
            or (self.bounds[0], self.bounds[-1]) != (0, len(self.rows))
            or not len(starts) == len(self.right_rows) == len(self.right_labels)
            or np.any((self.right_rows < starts) | (self.right_rows >= ends))
            or np.any((self.right_labels < 0) | (self.right_labels >= self.n_labels))
        ):
            raise EslError("Every choice needs rows of the named features, and a right answer.")
        self.label_sets.check(self.set_ids, len(self.rows), self.n_labels)

    @classmethod
    def among_rows(
        cls, features: Sequence[str], rows: Values, bounds: Ints, right_rows: Ints
    ) -> "Choices":
        """Choices that rank rows, such as a word's candidate heads."""
        no_labels, set_ids = np.zeros_like(right_rows), np.zeros(len(rows), dtype=np.int32)
        return cls(features, rows, bounds, right_rows, no_labels, LabelSets([[0]], 1), set_ids)

    @classmethod
    def among_labels(
        cls,
        features: Sequence[str],
        rows: Values,
        right_labels: Ints,
        label_sets: LabelSets | int,
        set_ids: Ints | None = None,
    ) -> "Choices":
        """Choices that each classify a row. `label_sets` may be just the number of labels."""
        if not isinstance(label_sets, LabelSets):
            label_sets = LabelSets([range(label_sets)], label_sets)
        if set_ids is None:
            set_ids = np.zeros(len(rows), dtype=np.int32)
        bounds = np.arange(len(rows) + 1, dtype=np.int32)
        return cls(features, rows, bounds, bounds[:-1], right_labels, label_sets, set_ids)

    def __len__(self) -> int:
        return len(self.right_rows)

    @property
    def n_labels(self) -> int:
        return self.label_sets.n_labels

    def n_options(self) -> Ints:
        """How many answers each choice has."""
        running = np.cumsum(np.append([0], self.label_sets.sizes()[self.set_ids]))
        return np.diff(running[self.bounds]).astype(np.int32)

    def classes(self) -> Ints:
        """What the decision tree predicts for each row: 0 if it is wrong, else its label + 1."""
        classes = np.zeros(len(self.rows), dtype=np.int32)
        classes[self.right_rows] = self.right_labels + 1
        return classes

    def take(self, picks: Ints) -> "Choices":
        """The choices with these numbers."""
        starts, sizes = self.bounds[picks], np.diff(self.bounds)[picks]
        bounds = np.cumsum(np.append([0], sizes), dtype=np.int32)
        shifts = starts - bounds[:-1]
        rows = np.arange(bounds[-1]) + np.repeat(shifts, sizes)
        return replace(
            self,
            rows=self.rows[rows],
            bounds=bounds,
            right_rows=self.right_rows[picks] - shifts,
            right_labels=self.right_labels[picks],
            set_ids=self.set_ids[rows],
        )
