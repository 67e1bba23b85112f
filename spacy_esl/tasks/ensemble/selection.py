"""Choose an ensemble's voters on dev data, and fit their weights."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from ...learn.calibration import fit_curve
from ..parsing.parser import attachment_scores
from ..words import UNKNOWN_HEAD, Column, Words
from .ballots import Ballots
from .weights import Weights, weigh_by_tag, weigh_members

WEIGHTINGS = ("none", "member", "pos")
Weighting = str | Sequence[float]


@dataclass(frozen=True)
class VotingWeights:
    """The voters and their weights, as plain data that can be saved."""

    voters: list[str]  # Ties go to the earlier.
    weights: list[float]
    weights_by_tag: dict[str, list[float]] = field(default_factory=dict)
    # The probability that a head is right, at even steps of its share of the vote from 0 to 1.
    calibration: list[float] = field(default_factory=list)

    def weights_for(self, words: Words) -> Weights:
        """float64[n_voters] or, if they depend on the tag, float64[n_voters, n_words]."""
        if not self.weights_by_tag:
            return np.array(self.weights)
        table = np.array([self.weights, *self.weights_by_tag.values()]).T
        numbers = {tag: number for number, tag in enumerate(self.weights_by_tag, 1)}
        return table[:, _tags(words).lookup(numbers, 0)]

    def confidence(self, support: NDArray[np.float64]) -> NDArray[np.float64]:
        steps = np.rint(support * (len(self.calibration) - 1)).astype(np.intp)
        return np.array(self.calibration)[steps]


def given_weights(names: Sequence[str], weighting: Weighting) -> VotingWeights:
    """The weights for use with no dev data: those given, or else equal ones."""
    weights = [1.0] * len(names) if isinstance(weighting, str) else list(map(float, weighting))
    return VotingWeights(list(names), weights)


class MemberSelection:
    """The members' parses of dev sentences, on which to choose and weigh them."""

    def __init__(self, parses: dict[str, Words], words: Words, gold: Words, method: str) -> None:
        assert gold.heads is not None
        self.names, self.words, self.gold, self.method = list(parses), words, gold, method
        self.parses, self.gold_heads = parses, gold.heads
        self.ballots = Ballots.of(list(parses.values()))
        self.member_scores = {name: attachment_scores(p, gold) for name, p in parses.items()}

    def fit(self, weighting: Weighting, choose: bool) -> VotingWeights:
        """The voters, with their weights and the calibration of their votes."""
        voters = self._choose(weighting) if choose else self.names
        voting = self._weigh(voters, weighting)
        ballots = self._ballots(voters)
        if weighting == "pos":
            tags = Column.of(_tags(self.words).to_list())
            by_tag = weigh_by_tag(
                ballots.heads, self.gold_heads, tags.ids, np.array(voting.weights)
            )
            named = {tags.strings[tag]: weights.tolist() for tag, weights in by_tag.items()}
            voting = replace(voting, weights_by_tag=named)
        weights = voting.weights_for(self.words)
        heads = ballots.count(self.method, weights).heads
        known = self.gold_heads != UNKNOWN_HEAD
        support, right = ballots.support(heads, weights), heads == self.gold_heads
        return replace(voting, calibration=fit_curve(support[known], right[known]))

    def score(self, voting: VotingWeights) -> dict[str, float]:
        result = self._ballots(voting.voters).count(self.method, voting.weights_for(self.words))
        voted = self.words.with_heads(result.heads).with_columns({"dep": result.labels})
        return attachment_scores(voted, self.gold) | {"repaired": float(result.broken.mean())}

    def _choose(self, weighting: Weighting) -> list[str]:
        """The best set of members that backward elimination meets.

        Forward selection would stall at once: of two members, the heavier always wins.
        """

        def dev_score(voters: list[str]) -> float:
            scores = self.score(self._weigh(voters, weighting))
            return scores["dep_uas"] + scores["dep_las"]

        voters = sorted(self.names, key=lambda name: -sum(self.member_scores[name].values()))
        sets = [voters[:1], voters]
        while len(voters) > 2:
            voters = max((voters[:i] + voters[i + 1 :] for i in range(len(voters))), key=dev_score)
            sets.append(voters)
        return max(sorted(sets, key=len), key=dev_score)

    def _weigh(self, voters: list[str], weighting: Weighting) -> VotingWeights:
        if weighting in ("member", "pos"):
            weights = weigh_members(self._ballots(voters).heads, self.gold_heads)
            return VotingWeights(voters, weights.tolist())
        given = given_weights(self.names, weighting).weights
        return VotingWeights(voters, [given[self.names.index(name)] for name in voters])

    def _ballots(self, voters: Sequence[str]) -> Ballots:
        return self.ballots.take([self.names.index(name) for name in voters])


def _tags(words: Words) -> Column:
    return words["pos"].or_else(words["tag"])
