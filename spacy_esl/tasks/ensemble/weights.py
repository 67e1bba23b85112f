"""Learn from dev data how far to trust each member.

A head's odds of being right are taken to grow as the exponential of its votes' weight, and the
weights are those of greatest likelihood. Unlike accuracies, they discount members that err alike.
"""

import numpy as np
from numpy.typing import NDArray

from ..._util.arrays import Ints

Weights = NDArray[np.float64]

# Gaussian priors' precisions: around equal weights, and for a tag around its member's weight.
MEMBER_PRIOR = 5.0
TAG_PRIOR = 30.0
SMALLEST_WEIGHT = 0.01
NEWTON_STEPS = 8


def weigh_members(heads: Ints, gold: Ints) -> Weights:
    """float64[n_members], from their heads, int32[n_members, n_words], and the gold ones."""
    return _fit(heads, gold, np.full(len(heads), 2 / len(heads)), MEMBER_PRIOR)


def weigh_by_tag(heads: Ints, gold: Ints, tags: Ints, overall: Weights) -> dict[int, Weights]:
    """The members' weights for dependents with each tag. A rare tag's stay near `overall`."""
    return {
        tag: _fit(heads[:, tags == tag], gold[tags == tag], overall, TAG_PRIOR)
        for tag in np.unique(tags).tolist()
    }


def _fit(heads: Ints, gold: Ints, prior: Weights, precision: float) -> Weights:
    # Weights matter only where members disagree and one of them is right.
    informative = (heads != heads[0]).any(axis=0) & (heads == gold).any(axis=0)
    proposed, right = heads[:, informative].T, (heads == gold)[:, informative].sum(axis=1)
    # agrees[word, i, j]: member j proposes the same head as member i.
    agrees = (proposed[:, :, None] == proposed[:, None, :]).astype(np.float64)
    repeats, rows = agrees.sum(axis=2), agrees.reshape(-1, len(heads))
    weights = prior
    for _ in range(NEWTON_STEPS):
        odds = np.exp(agrees @ weights) / repeats
        probabilities = odds / odds.sum(axis=1, keepdims=True)
        expected = np.einsum("wi,wij->wj", probabilities, agrees)
        gradient = right - expected.sum(axis=0) - precision * (weights - prior)
        curvature = (rows.T * probabilities.ravel()) @ rows - expected.T @ expected
        step = np.linalg.solve(curvature + precision * np.eye(len(heads)), gradient)
        weights = weights + step / max(2 * np.abs(step).max(), 1)  # Far out, Newton overshoots.
    return np.maximum(weights, SMALLEST_WEIGHT)
