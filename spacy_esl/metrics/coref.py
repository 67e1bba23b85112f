"""MUC, B³, CEAF-e and their mean, the CoNLL score.

The definitions are those of Pradhan et al., "Scoring Coreference Partitions of Predicted Mentions:
A Reference Implementation". All three depend only on how many mentions each gold cluster shares
with each predicted one, and few pairs share any.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from ..errors import EslError

Clusters = Iterable[Iterable[Hashable]]
METRICS = ("muc", "b3", "ceafe", "mentions")


def score_clusters(gold: Sequence[Clusters], predicted: Sequence[Clusters]) -> dict[str, float]:
    """Score a corpus, given each document's clusters of mentions, such as `(start, end)` pairs.

    Numerators and denominators are summed over documents, as in the CoNLL-2012 scorer, and 0/0
    is 0. Singletons count if they are given. A mention listed twice in a document counts once, in
    the first cluster that lists it, so repeating a mention earns nothing.
    """
    if len(gold) != len(predicted):
        raise EslError(f"Cannot score {len(predicted)} documents against {len(gold)} gold ones.")
    totals = sum(map(count_clusters, gold, predicted), np.zeros((len(METRICS), 4)))
    return scores_from_counts(totals)


def count_clusters(gold: Clusters, predicted: Clusters) -> NDArray[np.float64]:
    """For one document, a row per metric: the numerator and denominator of P, then of R."""
    gold_cluster_of, gold_sizes = _partition(gold)
    predicted_cluster_of, predicted_sizes = _partition(predicted)
    overlaps = Counter(
        (cluster, predicted_cluster_of[mention])
        for mention, cluster in gold_cluster_of.items()
        if mention in predicted_cluster_of
    )
    rows, columns = np.array(list(overlaps), dtype=np.int64).reshape(-1, 2).T
    shared = np.array(list(overlaps.values()), dtype=np.float64)
    row_sizes, column_sizes = gold_sizes[rows], predicted_sizes[columns]

    n_gold, n_predicted = len(gold_cluster_of), len(predicted_cluster_of)
    links = (shared - 1).sum()
    aligned = _best_matching(rows, columns, 2 * shared / (row_sizes + column_sizes))
    return np.array(
        [
            [links, n_predicted - len(predicted_sizes), links, n_gold - len(gold_sizes)],
            [(shared**2 / column_sizes).sum(), n_predicted, (shared**2 / row_sizes).sum(), n_gold],
            [aligned, len(predicted_sizes), aligned, len(gold_sizes)],
            [shared.sum(), n_predicted, shared.sum(), n_gold],
        ]
    )


def scores_from_counts(counts: NDArray[np.float64]) -> dict[str, float]:
    """The named scores for a sum of results of `count_clusters`."""
    scores = {}
    for metric, (right, n_predicted, found, n_gold) in zip(METRICS, counts.tolist(), strict=True):
        precision, recall = _ratio(right, n_predicted), _ratio(found, n_gold)
        scores[f"coref_{metric}_p"] = precision
        scores[f"coref_{metric}_r"] = recall
        scores[f"coref_{metric}_f"] = _ratio(2 * precision * recall, precision + recall)
    conll = (scores["coref_muc_f"] + scores["coref_b3_f"] + scores["coref_ceafe_f"]) / 3
    return {"coref_conll_f": conll, **scores}


def _ratio(numerator: float, denominator: float) -> float:
    return numerator / denominator if denominator else 0.0


def _partition(clusters: Clusters) -> tuple[dict[Hashable, int], NDArray[np.int64]]:
    """Each mention's cluster and each cluster's size, without repeats or empty clusters."""
    cluster_of: dict[Hashable, int] = {}
    sizes: list[int] = []
    for cluster in clusters:
        if new := {mention: len(sizes) for mention in cluster if mention not in cluster_of}:
            cluster_of.update(new)
            sizes.append(len(new))
    return cluster_of, np.array(sizes, dtype=np.int64)


def _best_matching(
    rows: NDArray[np.int64], columns: NDArray[np.int64], weights: NDArray[np.float64]
) -> float:
    """The greatest total of weights, each in (0, 1], that uses no row or column twice."""
    # A pair that outweighs all its competitors together is in the best matching. Most pairs are
    # such, which leaves little for the solver, whose time is quadratic.
    competitors = (
        np.bincount(rows, weights)[rows] + np.bincount(columns, weights)[columns] - 2 * weights
    )
    certain = weights > competitors + 1e-9
    contested = ~np.isin(rows, rows[certain]) & ~np.isin(columns, columns[certain])
    total = float(weights[certain].sum())
    if contested.any():
        total += _solve_matching(rows[contested], columns[contested], weights[contested])
    return total


def _solve_matching(
    rows: NDArray[np.int64], columns: NDArray[np.int64], weights: NDArray[np.float64]
) -> float:
    from scipy import sparse
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching

    places = [np.unique(side, return_inverse=True)[1].astype(np.int32) for side in (rows, columns)]
    # The solver matches every row and reads zero as no edge. So each row gets a spare column, and
    # every edge one more than its weight.
    edges = sparse.csr_matrix((weights + 1, tuple(places)))
    graph = sparse.hstack([edges, sparse.identity(edges.shape[0])], format="csr")
    matching = min_weight_full_bipartite_matching(graph, maximize=True)
    return float(graph[matching].sum() - edges.shape[0])
