"""Fit the weights that turn a link's signals into the probability that it is right.

A logistic regression for each ranker learns from jackknifed links, of which there are many. Dev
data then corrects its slope and its bias, as in Platt's scaling.
"""

from collections.abc import Iterator, Mapping

import numpy as np

from ..._util.arrays import Doubles, Flags, Floats, Ints
from ...learn.calibration import regress
from .beliefs import SIGNALS
from .links import PRONOUN, Links
from .rankers import RANKERS

FEWEST_LINKS = 100  # With fewer, a ranker keeps the weights that it has.
UNCALIBRATED = {"odds_of_anchor": 1.0}

Weights = dict[str, dict[str, float]]  # By ranker and signal.


def fit_link_weights(links: Links, anchors: Ints, signals: Floats) -> Weights:
    """`anchors` and `signals` are what `Beliefs.evidence` gives for these mentions."""
    judged = _judged(links, anchors, signals)
    return {RANKERS[ranker]: _named(regress(own, is_right)) for ranker, own, is_right in judged}


def rescale_link_weights(weights: Weights, links: Links, anchors: Ints, signals: Floats) -> Weights:
    """The weights, corrected on held-out links."""
    matrix, weights = weight_matrix(weights), dict(weights)
    is_bias = np.array(SIGNALS) == "bias"
    for ranker, own, is_right in _judged(links, anchors, signals):
        slope, bias = regress(np.column_stack([own @ matrix[ranker], own[:, is_bias]]), is_right)
        weights[RANKERS[ranker]] = _named(slope * matrix[ranker] + np.where(is_bias, bias, 0))
    return weights


def weight_matrix(weights: Mapping[str, Mapping[str, float]]) -> Floats:
    """float32[n_rankers, n_signals]"""
    rows = [weights.get(name, UNCALIBRATED) for name in RANKERS]
    return np.array([[row.get(signal, 0) for signal in SIGNALS] for row in rows], np.float32)


def _judged(links: Links, anchors: Ints, signals: Floats) -> Iterator[tuple[int, Doubles, Flags]]:
    """Each ranker that made enough links, with their signals and which of them are right.

    A link is right if its anchor is in the mention's cluster, or is spelt like one that is.
    """
    records, is_true = links.records, links.clusters >= 0
    clusters = list(zip(records["document"].tolist(), links.clusters.tolist(), strict=True))
    spellings = set(zip(clusters, records["text"].tolist(), strict=True))
    pairs = zip(clusters, records["text"][anchors].tolist(), strict=True)
    is_right = is_true & np.array([pair in spellings for pair in pairs], bool)
    # A phrase's link counts only on the way from a pronoun, and the phrase is then a true mention.
    is_judged = (anchors >= 0) & ~links.is_partial & (is_true | (records["kind"] == PRONOUN))
    for ranker in range(len(RANKERS)):
        own = is_judged & (records["ranker"] == ranker)
        if own.sum() >= FEWEST_LINKS:
            yield ranker, signals[own].astype(float), is_right[own]


def _named(weights: Doubles) -> dict[str, float]:
    return dict(zip(SIGNALS, weights.astype(float).round(4).tolist(), strict=True))
