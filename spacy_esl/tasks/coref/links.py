"""What there is to learn from the arcs between some mentions."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..._util.arrays import Flags, Floats, Ints
from ...learn import Choices, LinearModel, Problem
from ...learn.induction import FEWEST_TO_HOLD_OUT
from .last_seen import previous_alike
from .mentions import Mentions
from .pairs import Pairs
from .trees import AntecedentProblem, Walk

NON_MENTION_STEP = 2
N_COMPETITORS = 8  # The wrong arcs that a mention shows to induction.


@dataclass(frozen=True)
class Links:
    """Candidate mentions, their true clusters (-1 for none), and the tree that was built so far."""

    mentions: Mentions
    clusters: Ints
    history: Ints

    def walk(self, features: Sequence[str]) -> Walk:
        return Walk(Pairs(self.mentions, features), self.history)

    @cached_property
    def arcs(self) -> tuple[Ints, Ints, Flags]:
        """Each arc's anaphor and antecedent, and whether the two are in one cluster."""
        walk, clusters = self.walk([]), self.clusters
        antecedents = walk.antecedents
        anaphors = np.repeat(np.arange(len(clusters), dtype=np.int32), np.diff(walk.bounds))
        is_right = (antecedents >= 0) & (clusters[anaphors] >= 0)
        return anaphors, antecedents, is_right & (clusters[anaphors] == clusters[antecedents])

    def pair_recall(self) -> float:
        """Of the mentions that have a true antecedent, the share with one among their arcs."""
        anaphors, _, is_right = self.arcs
        is_anaphoric = tree_of(self.clusters, self.mentions.documents) >= 0
        return len(np.unique(anaphors[is_right])) / max(int(is_anaphoric.sum()), 1)

    def problem(self, model: LinearModel, root_loss: float, chosen: Flags | None = None) -> Problem:
        """The examples to learn from: all the mentions, or those in the mask `chosen`."""
        # A missed link costs the scores more than a stray one, so only some non-mentions count.
        step = NON_MENTION_STEP if len(self.clusters) >= FEWEST_TO_HOLD_OUT else 1
        is_example = (self.clusters >= 0) | (np.cumsum(self.clusters < 0) % step == 0)
        numbers = np.flatnonzero(is_example if chosen is None else is_example & chosen)
        walk = self.walk(model.features)
        return AntecedentProblem(
            model.learner, walk, self.arcs[2], numbers.astype(np.int32), root_loss
        )

    def choices(self, features: Sequence[str], scores: Floats) -> Choices:
        """For each mention: its best right arc by these scores, the root, and the best wrong."""
        anaphors, antecedents, is_right = self.arcs
        walk = self.walk(features)
        order = np.lexsort((np.where(antecedents < 0, -np.inf, -scores), ~is_right, anaphors))
        places = np.arange(len(order)) - walk.bounds[anaphors]
        n_right = np.bincount(anaphors, is_right)[anaphors]
        kept = (places == 0) | (places >= n_right) & (places <= n_right + N_COMPETITORS)
        bounds = np.append(np.flatnonzero(places[kept] == 0), kept.sum()).astype(np.int32)
        rows = walk.rows(order[kept].astype(np.int32))
        return Choices.among_rows(features, rows, bounds, bounds[:-1])

    def rough_scores(self, seed: int) -> Floats:
        """float32[n_arcs] without a model: for the same text or head, and nearness with noise."""
        anaphors, antecedents, _ = self.arcs
        scores = np.random.default_rng(seed).random(len(anaphors)) - np.log(anaphors - antecedents)
        records = self.mentions.to_array()
        for values in (records["text"], records["head_word"]):
            scores[values[anaphors] == values[antecedents]] += 2
        return scores.astype(np.float32)


def tree_of(clusters: Ints, documents: Ints) -> Ints:
    """int32[n_mentions]: the mention before each in its cluster, or -1. Cluster -1 is none."""
    previous = previous_alike(clusters.view(np.uint32), documents)
    return np.where(clusters < 0, np.int32(-1), previous)
