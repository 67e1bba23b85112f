"""Word vectors, and the table of codes that they give."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from hashlib import sha256
from warnings import catch_warnings, filterwarnings

import numpy as np
from scipy.cluster.vq import kmeans2, vq

from ..._util.arrays import Floats, Ints
from ..._util.interrupts import check_interrupt
from ..features.spelling import hash_strings
from ..folding import fold
from ..words import Column
from .regression import label_codes
from .table import GRAINS, WordClusters, predicted_codes

MAX_WORDS = 280_000  # No table has room for more.
N_CLUSTERS = (64, 256, 1024)  # For each of `GRAINS`.
FEWEST_PER_CLUSTER = 4  # On average. With few words there are fewer clusters.
FITTED_WORDS = 40_000  # Only the commonest place the centres.
ITERATIONS = 10
BLOCK = 10_000  # Rows at a time, which bounds the memory for distances.

Labelled = tuple[Column, Column]  # A corpus's forms, and their labels.


class Vectors:
    """The vectors of the commonest words, centred and of unit length."""

    def __init__(self, rows: Iterable[tuple[str, int]], matrix: Floats) -> None:
        """`rows` has words from the commonest, each with its row of float32[n_rows, width]."""
        by_key = _by_key(rows)
        used = list(dict.fromkeys(by_key.values()))
        places = {row: place for place, row in enumerate(used)}
        self.rows = {key: places[row] for key, row in by_key.items()}
        self.matrix = _normalise(np.asarray(matrix[used], np.float32))
        self.matrix -= self.matrix[:FITTED_WORDS].mean(axis=0)
        _normalise(self.matrix)
        # For each grain, each row's cluster from 1.
        grains = zip(GRAINS, N_CLUSTERS, strict=True)
        self.clusters = {name: _cluster(self.matrix, size) + 1 for name, size in grains}

    @cached_property
    def digest(self) -> str:
        return sha256(ascii(self.rows).encode() + self.matrix.tobytes()).hexdigest()

    def table(self, targets: Mapping[str, Labelled]) -> WordClusters:
        """Each word's clusters, and the labels that its vector predicts for each target."""
        rows = np.array(list(self.rows.values()), np.int32)
        codes = {name: clusters[rows] for name, clusters in self.clusters.items()}
        places = {key: place for place, key in enumerate(self.rows)}
        for target, (forms, labels) in targets.items():
            exact = forms.lookup(places)
            keys = np.where(exact >= 0, exact, forms.lower.lookup(places))
            if (is_known := (keys >= 0) & labels.known()).any():
                found = label_codes(self.matrix, rows, keys[is_known], labels.take(is_known))
                codes.update(zip(predicted_codes(target), found, strict=True))
        return WordClusters.of(hash_strings(list(self.rows)), codes)


def _by_key(rows: Iterable[tuple[str, int]]) -> dict[str, int]:
    """The rows of up to `MAX_WORDS` words, as the table will look them up.

    A form that is not listed is sought in lower case. So one with the same row as its lower case
    needs no entry, and the commonest spelling stands in for a lower case that has no vector.
    """
    by_form: dict[str, int] = {}
    for word, row in rows:
        by_form.setdefault(word if word.isascii() else fold(word), row)
    by_key: dict[str, int] = {}
    for form, row in by_form.items():
        lower = form.lower()
        if by_key.setdefault(lower, by_form.get(lower, row)) != row:
            by_key[form] = row
        if len(by_key) >= MAX_WORDS:
            break
    return by_key


def _normalise(matrix: Floats) -> Floats:
    """The matrix itself, with its rows scaled to unit length."""
    matrix /= np.sqrt(np.einsum("ij,ij->i", matrix, matrix)).clip(min=1e-12)[:, None]
    return matrix


def _cluster(matrix: Floats, n_clusters: int) -> Ints:
    """Each row's cluster by spherical k-means, int32[n_rows]."""
    fitted = matrix[:FITTED_WORDS]
    n_clusters = max(min(n_clusters, len(fitted) // FEWEST_PER_CLUSTER), 1)
    centres = fitted[np.random.default_rng(0).choice(len(fitted), n_clusters, replace=False)]
    with catch_warnings():
        filterwarnings("ignore", "One of the clusters is empty")  # It keeps its centre.
        for _ in range(ITERATIONS):
            check_interrupt()
            centres = _normalise(kmeans2(fitted, centres, 1, minit="matrix", check_finite=False)[0])
    blocks = np.split(matrix, range(BLOCK, len(matrix), BLOCK))
    return np.concatenate([vq(block, centres, check_finite=False)[0] for block in blocks])
