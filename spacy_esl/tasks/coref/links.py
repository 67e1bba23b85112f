"""What there is to learn from the arcs between some mentions."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._util.arrays import Flags, Floats, Ints
from ...learn import Choices, LinearModel, Problem
from ...learn.induction import FEWEST_TO_HOLD_OUT
from ..features.spelling import hash_strings
from ..spans import SpanArray
from .last_seen import previous_alike
from .mentions import LABELS, Mentions
from .pairs import Pairs
from .partial import partial_words
from .trees import AntecedentProblem, Walk

NON_MENTION_STEP = 2
N_COMPETITORS = 8  # The wrong arcs that a mention shows to induction.
PRONOUN = LABELS.index("PRONOUN")
OF_PRONOUNS, OF_NAMES, GROUP = 1, 2, 2  # As in records.pxd.


class Arcs(NamedTuple):
    anaphors: Ints
    antecedents: Ints  # -1 for the root.
    is_right: Flags
    is_known: Flags  # Whether it is right or wrong.


@dataclass(frozen=True)
class Links:
    """Candidate mentions, their true clusters (-1 for none), and the tree that was built so far."""

    mentions: Mentions
    clusters: Ints
    history: Ints

    def walk(self, features: Sequence[str]) -> Walk:
        return Walk(Pairs(self.mentions, features), self.history)

    @cached_property
    def records(self) -> NDArray[Any]:
        return self.mentions.to_array()

    @cached_property
    def arcs(self) -> Arcs:
        """An arc is right if it stays within a true cluster.

        But a pronoun should not follow another that the history has led astray, if it has a choice.
        Partial annotation says nothing of the pronouns that it leaves out, unless they are astray.
        """
        walk, clusters, records = self.walk([]), self.clusters, self.records
        antecedents, is_pronoun = walk.antecedents, records["kind"] == PRONOUN
        anaphors = np.repeat(np.arange(len(clusters), dtype=np.int32), np.diff(walk.bounds))
        own, anchors = clusters[anaphors], _anchors(self.history, is_pronoun)[antecedents]
        is_link = antecedents >= 0
        is_right = is_link & (own >= 0) & (own == clusters[antecedents])
        is_astray = is_link & (records["ranker"] == OF_PRONOUNS)[anaphors]
        is_astray &= ~is_pronoun[anchors] & (clusters[anchors] != own)
        has_choice = np.bincount(anaphors, is_right & ~is_astray)[anaphors] > 0
        is_left_out = is_link & (self.is_partial & is_pronoun & (clusters < 0))[antecedents]
        is_right &= ~(is_astray & has_choice)
        return Arcs(anaphors, antecedents, is_right, is_astray | ~is_left_out)

    @cached_property
    def is_judged(self) -> Flags:
        """bool[n_mentions]: those whose right arcs are known, even if that is the root's."""
        anaphors, _, is_right, _ = self.arcs
        has_right_arc = np.bincount(anaphors, is_right, len(self.clusters)) > 0
        is_first = (self.clusters >= 0) & (tree_of(self.clusters, self.mentions.documents) < 0)
        # Schemes differ too much over the other kinds for partial annotation to teach them.
        is_comparable = np.isin(self.records["ranker"], (OF_PRONOUNS, OF_NAMES))
        is_comparable |= self.records["animacy"] == GROUP
        return ~self.is_partial | is_comparable & (has_right_arc | is_first)

    @cached_property
    def is_original(self) -> Flags:
        """bool[n_mentions]: those in sentences that repeat no earlier one."""
        return self.mentions.text.words.is_original[self.records["sentence"]]

    @cached_property
    def is_partial(self) -> Flags:
        """bool[n_mentions]: those in partly annotated documents."""
        return partial_words(self.mentions.text.words)[self.mentions.spans.starts]

    def pair_recall(self) -> float:
        """Of the mentions that have a true antecedent, the share with one among their arcs."""
        anaphors, _, is_right, _ = self.arcs
        is_anaphoric = tree_of(self.clusters, self.mentions.documents) >= 0
        return len(np.unique(anaphors[is_right])) / max(int(is_anaphoric.sum()), 1)

    def problem(self, model: LinearModel, walk: Walk, root_loss: float, chosen: Flags) -> Problem:
        """The examples to learn from, among the mentions in the mask `chosen`."""
        # A missed link costs the scores more than a stray one, so only some non-mentions count.
        step = NON_MENTION_STEP if len(self.clusters) >= FEWEST_TO_HOLD_OUT else 1
        is_example = (self.clusters >= 0) | (np.cumsum(self.clusters < 0) % step == 0)
        numbers = np.flatnonzero(is_example & self.is_judged & chosen).astype(np.int32)
        _, _, is_right, is_known = self.arcs
        return AntecedentProblem(model.learner, walk, is_right, is_known, numbers, root_loss)

    def choices(self, features: Sequence[str], scores: Floats, chosen: Flags) -> Choices:
        """For each chosen mention: its best right arc by these scores, the root, the best wrong.

        Repeated sentences are left out. Templates that learn them by heart would seem to help.
        """
        anaphors, antecedents, is_right, is_known = self.arcs
        walk = self.walk(features)
        keys = np.where(antecedents < 0, -np.inf, -scores), ~is_known, ~is_right, anaphors
        order = np.lexsort(keys)
        places = np.arange(len(order)) - walk.bounds[anaphors]
        n_right = np.bincount(anaphors, is_right)[anaphors]
        kept = (places == 0) | (places >= n_right) & (places <= n_right + N_COMPETITORS)
        kept &= is_known[order] & (chosen & self.is_judged & self.is_original)[anaphors]
        bounds = np.append(np.flatnonzero(places[kept] == 0), kept.sum()).astype(np.int32)
        rows = walk.rows(order[kept].astype(np.int32))
        return Choices.among_rows(features, rows, bounds, bounds[:-1])

    def rough_scores(self, seed: int) -> Floats:
        """float32[n_arcs] without a model: for the same text or head, and nearness with noise."""
        anaphors, antecedents, _, _ = self.arcs
        scores = np.random.default_rng(seed).random(len(anaphors)) - np.log(anaphors - antecedents)
        for values in (self.records["text"], self.records["head_word"]):
            scores[values[anaphors] == values[antecedents]] += 2
        return scores.astype(np.float32)


def _anchors(tree: Ints, is_pronoun: Flags) -> Ints:
    """int32[n_mentions]: from each mention up, the first that is no pronoun, or else the top."""
    anchors = np.where(is_pronoun & (tree >= 0), tree, np.arange(len(tree), dtype=np.int32))
    while np.any(anchors[anchors] != anchors):
        anchors = anchors[anchors]
    return anchors


def true_clusters(mentions: Mentions, gold: SpanArray) -> Ints:
    """int32[n_mentions]: each candidate's cluster, or -1.

    Where there are trees, a true mention that is no candidate is stood for by one with its head.
    Wrong edges are the detector's fault, and should not teach that the link is wrong.
    """
    clusters, text = gold.values_at(mentions.spans), mentions.text
    missed = gold.take(mentions.spans.with_values(clusters).values_at(gold) < 0)
    if not text.is_parsed or not len(missed):
        return clusters
    table = np.full(2 * text.n_words, -1, np.int32)
    table[_heads(Mentions(text, missed))] = missed.values
    return np.where(clusters < 0, table[_heads(mentions)], clusters)


def _heads(mentions: Mentions) -> Ints:
    """A number for each mention's head, which tells "A and B" from "A"."""
    records, relations = mentions.to_array(), mentions.text.words.attribute("dep")
    children = records["last_child"]
    is_list = (children >= 0) & (relations[children] == hash_strings(["conj"])[0])
    return np.where(is_list, records["head"] + mentions.text.n_words, records["head"])


def tree_of(clusters: Ints, documents: Ints) -> Ints:
    """int32[n_mentions]: the mention before each in its cluster, or -1. Cluster -1 is none."""
    previous = previous_alike(clusters.view(np.uint32), documents)
    return np.where(clusters < 0, np.int32(-1), previous)
