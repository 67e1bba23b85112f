"""Counts for each sentence, and the scores and confidence intervals that follow from them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import EslError


@dataclass(frozen=True, eq=False)
class Counts:
    """How many items are correct, in the gold, and predicted, with an entry a gold sentence."""

    correct: NDArray[np.int64]
    gold: NDArray[np.int64]
    predicted: NDArray[np.int64]

    @property
    def precision(self) -> float:
        return _ratio(self.correct.sum(), self.predicted.sum())

    @property
    def recall(self) -> float:
        return _ratio(self.correct.sum(), self.gold.sum())

    @property
    def f(self) -> float:
        """F1, which is the accuracy when both sides have the same items."""
        return _ratio(2 * self.correct.sum(), self.gold.sum() + self.predicted.sum())

    def __getitem__(self, sentences: NDArray[np.integer] | NDArray[np.bool_] | slice) -> "Counts":
        """The counts of some sentences, chosen by index or by mask."""
        return Counts(self.correct[sentences], self.gold[sentences], self.predicted[sentences])


class Difference(NamedTuple):
    """One system's score less another's, with the ends of its confidence interval."""

    value: float
    low: float
    high: float


def bootstrap_difference(
    first: Counts, second: Counts, *, confidence: float = 0.95, n_samples: int = 1000, seed: int = 0
) -> Difference:
    """`first.f - second.f`, with a percentile interval from resampling sentences in pairs."""
    if not len(first.gold) or not np.array_equal(first.gold, second.gold):
        raise EslError("a paired bootstrap needs two systems scored on the same gold sentences")
    if not 0 < confidence < 1 or n_samples < 1:
        raise EslError("the confidence must be between 0 and 1, and the samples at least one")
    random = np.random.default_rng(seed)
    size = len(first.gold)
    samples = (random.integers(size, size=size) for _ in range(n_samples))
    differences = [first[sample].f - second[sample].f for sample in samples]
    low, high = np.quantile(differences, [(1 - confidence) / 2, (1 + confidence) / 2])
    return Difference(first.f - second.f, float(low), float(high))


def _ratio(part: np.integer, whole: np.integer) -> float:
    return float(part / whole) if whole else 0.0
