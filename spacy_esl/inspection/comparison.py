"""Two answers side by side, and the weights in which they differ."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from math import inf
from typing import NamedTuple

import numpy as np

from .._util.arrays import Values
from ..learn.scorer import Scorer
from .formatting import FeatureFormatter


class Part(NamedTuple):
    """One of the rows whose scores make up an answer's."""

    name: str
    scorer: Scorer
    row: Values
    label: int = 0


class Reason(NamedTuple):
    """A conjunction of features in some part. A positive weight speaks for the choice."""

    weight: float
    part: str
    features: dict[str, str]


class Answer(NamedTuple):
    name: str
    words: range | None = None  # Those that it points to, if any.


@dataclass(frozen=True)
class Comparison:
    """The answer that was chosen and another, with the weights that tell them apart."""

    choice: Answer
    runner_up: Answer | None = None
    reasons: Sequence[Reason] = ()
    note: str = ""
    subject: Answer | None = None  # Where that is wider than the words that were asked about.

    @property
    def margin(self) -> float:
        return total_weight(self.reasons) if self.runner_up else inf


class _WeightKey(NamedTuple):
    scorer: Scorer
    values: tuple[tuple[str, int], ...]
    label: int


def total_weight(reasons: Iterable[Reason]) -> float:
    return sum(reason.weight for reason in reasons)


def compare(
    ours: Iterable[Part], theirs: Iterable[Part], formatter: FeatureFormatter
) -> list[Reason]:
    """The weights that one answer has and the other lacks, heaviest first."""
    own, other = list(ours), list(theirs)
    shared = set(map(_identity, own)) & set(map(_identity, other))
    sides = [
        [each for part in parts if _identity(part) not in shared for each in _lookups(part)]
        for parts in (own, other)
    ]
    first, second = (Counter(lookup for _, lookup, _ in side) for side in sides)
    weights: dict[tuple[str, tuple[tuple[str, int], ...]], float] = {}
    for sign, side in zip((1, -1), sides, strict=True):
        cancelled = first & second
        for name, lookup, weight in side:
            cancelled[lookup] -= 1
            if cancelled[lookup] < 0:
                key = name, lookup.values
                weights[key] = weights.get(key, 0) + sign * weight
    reasons = [
        Reason(
            weight, name, {feature: formatter.format(feature, value) for feature, value in values}
        )
        for (name, values), weight in weights.items()
        if weight
    ]
    return sorted(reasons, key=lambda reason: -abs(reason.weight))


def _identity(part: Part) -> tuple[str, Scorer, bytes, int]:
    return part.name, part.scorer, part.row.tobytes(), part.label


def _lookups(part: Part) -> Iterator[tuple[str, _WeightKey, float]]:
    scorer, row = part.scorer, np.ascontiguousarray(part.row[None])
    values = dict(zip(scorer.features, part.row.tolist(), strict=True))
    weights = scorer.contributions(row, np.array([part.label], dtype=np.int32))[0].tolist()
    for template, weight in zip(scorer.templates, weights, strict=True):
        conjunction = tuple((feature, values[feature]) for feature in template)
        yield part.name, _WeightKey(scorer, conjunction, part.label), weight
