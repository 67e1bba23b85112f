"""Slow and obvious references for the tree decoders."""

from functools import cache
from itertools import product

import numpy as np


def ancestors(heads, word):
    found = []
    while word and len(found) <= len(heads):
        word = heads[word - 1]
        found.append(word)
    return found


def is_acyclic(heads):
    return all(0 in ancestors(heads, word) for word in range(1, len(heads) + 1))


def non_projective_words(heads):
    return [
        word
        for word, head in enumerate(heads, 1)
        if any(head not in ancestors(heads, w) for w in range(min(head, word) + 1, max(head, word)))
    ]


@cache
def all_trees(n_words, projective):
    return np.array(
        [
            heads
            for heads in product(range(n_words + 1), repeat=n_words)
            if heads.count(0) == 1
            and is_acyclic(heads)
            and not (projective and non_projective_words(heads))
        ]
    )


def random_matrix(rng, n_words, density, spread):
    """Whole scores by [head, dependent], so that sums are exact. A small spread makes ties."""
    scores = rng.integers(-spread, spread + 1, (n_words + 1, n_words + 1)).astype(float)
    scores[rng.random(scores.shape) > density] = -np.inf
    scores[:, 0] = -np.inf
    np.fill_diagonal(scores, -np.inf)
    return scores


def arc_total(scores, heads):
    return scores[heads, np.arange(1, len(scores))].sum(axis=-1)


def sparse(scores):
    """A matrix as `first_arc`, `heads` and arc scores."""
    present = np.isfinite(scores.T)
    return np.cumsum(present.sum(axis=1)), np.nonzero(present)[1], scores.T[present]
