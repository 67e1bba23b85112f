"""Several parsers' heads and labels for the same words, and the result of their vote."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..._util.arrays import Flags, Ints
from ...decode.voting import count_votes
from ...errors import EslError
from ..words import Column, Words


class VoteResult(NamedTuple):
    heads: Ints
    labels: Column  # Unknown where no member has a label that suits the head.
    broken: Flags  # By sentence: the majority's heads have a cycle, or not exactly one root.


@dataclass(frozen=True)
class Ballots:
    """Heads and labels with a row for each member, and a column for each word."""

    lengths: Ints
    heads: Ints
    labels: Ints  # Numbers into `label_names`, or -1 for none.
    label_names: Sequence[str]

    @classmethod
    def of(cls, parses: Sequence[Words]) -> "Ballots":
        """Collect parses of the same sentences."""
        names = dict.fromkeys(name for parse in parses for name in parse["dep"].strings if name)
        numbers = {name: number for number, name in enumerate(names)}
        heads = np.array([parse.heads for parse in parses], dtype=np.int32)
        labels = np.array([parse["dep"].lookup(numbers) for parse in parses])
        return cls(parses[0].lengths, heads, labels, list(names))

    def __len__(self) -> int:
        return len(self.heads)

    def take(self, members: Sequence[int]) -> "Ballots":
        return replace(self, heads=self.heads[list(members)], labels=self.labels[list(members)])

    def count(
        self, method: str, weights: ArrayLike | None = None, repair: bool = True
    ) -> VoteResult:
        """The winning tree. `weights` are [n_members] or [n_members, n_words]."""
        heads, labels, broken = count_votes(
            self.lengths, self.heads, self.labels, self._by_word(weights), method, repair
        )
        return VoteResult(heads, Column(["", *self.label_names], labels + np.int32(1)), broken)

    def support(self, heads: Ints, weights: ArrayLike | None = None) -> NDArray[np.float64]:
        """The share of the vote that each of these heads has, float64[n_words]."""
        weights = self._by_word(weights)
        return np.where(self.heads == heads, weights, 0).sum(axis=0) / weights.sum(axis=0)

    def _by_word(self, weights: ArrayLike | None) -> NDArray[np.float64]:
        array = np.ones(len(self)) if weights is None else np.asarray(weights, dtype=np.float64)
        return array[:, None] if array.ndim == 1 else array


def check_weights(weights: Sequence[float], n_members: int) -> None:
    are_positive = all(isinstance(w, int | float) and 0 < w < np.inf for w in weights)
    if len(weights) != n_members or not are_positive:
        raise EslError(
            f"Give a positive weight to each of the {n_members} members, not {list(weights)}."
        )
