"""Calibration: from a decoder's margins to the probability that each decision is right."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from .._util.arrays import Doubles, Flags, Ints

STEPS = 50  # A curve has a probability for each of so many even steps from 0 to 1.
KNOTS = (0.002, 0.02, 0.06, 0.15, 0.3, 0.6, 0.95)  # Quantiles. Mistakes crowd into the low ones.
LOG_ODDS = (-4, 9)  # The range that a curve spans.
PRIOR = 1.0  # The precision of a Gaussian around 0, for each weight.
NEWTON_STEPS = 12
MAX_DECISIONS = 50_000
MAX_KINDS = 100
DIGITS = 4


@dataclass(frozen=True)
class Evidence:
    """For each decision, a few numbers such as its margin, and its kind such as a label."""

    signals: Sequence[Doubles]  # Each is (decisions,). A value may be infinite.
    kind_names: Sequence[str]
    kinds: Ints  # (decisions,), indices into `kind_names`.

    def take(self, chosen: Flags | Ints) -> "Evidence":
        return replace(self, signals=[s[chosen] for s in self.signals], kinds=self.kinds[chosen])


@dataclass(frozen=True)
class Calibration:
    """Log odds are a sum of a piecewise linear function of each signal and an offset by kind.

    An isotonic curve then corrects them. It is all plain data, so that it can be saved.
    """

    knots: list[list[float]]
    heights: list[list[float]]
    offsets: dict[str, float]
    curve: list[float]

    def __post_init__(self) -> None:
        numbers = np.concatenate([*self.knots, *self.heights, list(self.offsets.values())])
        if (
            list(map(len, self.knots)) != list(map(len, self.heights))
            or not all(self.knots)
            or not np.isfinite(numbers).all()
            or not 0 <= np.min(self.curve) <= np.max(self.curve) <= 1
        ):
            raise ValueError(
                "a calibration needs a height at each knot, and a curve of probabilities"
            )

    @classmethod
    def fit(cls, evidence: Evidence, right: Flags) -> "Calibration":
        sample = np.arange(0, len(right), -(-len(right) // MAX_DECISIONS), dtype=np.int32)
        evidence, right = evidence.take(sample), right[sample]
        knots = list(map(_knots, evidence.signals))
        kinds, counts = np.unique(evidence.kinds, return_counts=True)
        kinds = kinds[np.argsort(-counts, kind="stable")[:MAX_KINDS]]
        # A weight is the rise from one knot to the next, so the prior favours a flat line.
        ramps = [
            np.interp(signal, own, np.arange(len(own)) >= k)
            for signal, own in zip(evidence.signals, knots, strict=True)
            for k in range(len(own))
        ]
        weights = regress(np.column_stack([*ramps, evidence.kinds[:, None] == kinds]), right)
        *rises, offsets = np.split(weights, np.cumsum(list(map(len, knots))))
        names = [evidence.kind_names[kind] for kind in kinds.tolist()]
        heights = [_rounded(each.cumsum()) for each in rises]
        draft = cls(knots, heights, dict(zip(names, _rounded(offsets), strict=True)), [0.5])
        return replace(draft, curve=_rounded(np.array(fit_curve(draft._rate(evidence), right))))

    def __call__(self, evidence: Evidence) -> Doubles:
        return np.interp(self._rate(evidence), np.linspace(0, 1, len(self.curve)), self.curve)

    def _rate(self, evidence: Evidence) -> Doubles:
        offsets = np.array([self.offsets.get(name, 0.0) for name in evidence.kind_names])
        lines = zip(evidence.signals, self.knots, self.heights, strict=True)
        log_odds = offsets[evidence.kinds] + sum(np.interp(*line) for line in lines)
        return np.interp(log_odds, LOG_ODDS, (0, 1))


def fit_curve(ratings: Doubles, right: Flags) -> list[float]:
    """A probability for each step, by isotonic regression. None is quite 0 or 1."""
    steps = np.rint(ratings * STEPS).astype(np.intp)
    totals, hits = np.bincount(steps), np.bincount(steps, right)
    pools: list[Doubles] = []  # Each is a number of decisions, their hits, their steps.
    for step in np.flatnonzero(totals):
        pool = np.array([totals[step], hits[step], step * totals[step]])
        while pools and _smoothed(pools[-1]) >= _smoothed(pool):
            pool = pool + pools.pop()
        pools.append(pool)
    centres = [pool[2] / pool[0] for pool in pools]
    return np.interp(range(STEPS + 1), centres, list(map(_smoothed, pools))).tolist()


def calibration_error(confidence: Doubles, right: Flags, n_bins: int = 10) -> float:
    """The gap between confidence and accuracy, averaged over the decisions in even bins."""
    bins = np.minimum(n_bins * confidence, n_bins - 1).astype(int)
    return float(np.abs(np.bincount(bins, confidence - right)).sum() / len(right))


def _knots(signal: Doubles) -> list[float]:
    """A signal's quantiles, and a knot beyond them on each side where it is infinite."""
    finite = signal[np.isfinite(signal)]
    knots = np.quantile(finite, [*KNOTS, 1], method="lower") if len(finite) else np.zeros(1)
    beyond = [knots[0] - 1] if -np.inf in signal else []
    if np.inf in signal:
        beyond.append(knots[-1] + 1)
    return sorted(set(_rounded(np.append(knots, beyond))))


def regress(inputs: Doubles, right: Flags) -> Doubles:
    """The weights of a logistic regression on (decisions, inputs), by Newton's method."""
    weights = np.zeros(inputs.shape[1])
    for _ in range(NEWTON_STEPS):
        probabilities = (1 + np.tanh(inputs @ weights / 2)) / 2
        curvature = (inputs.T * probabilities * (1 - probabilities)) @ inputs + PRIOR * np.eye(
            len(weights)
        )
        weights += np.linalg.solve(curvature, (right - probabilities) @ inputs - PRIOR * weights)
    return weights


def _smoothed(pool: Doubles) -> float:
    return (pool[1] + 1) / (pool[0] + 2)


def _rounded(numbers: Doubles) -> list[float]:
    return numbers.round(DIGITS).tolist()
