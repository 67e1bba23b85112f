"""Templates from decision trees: each path from the root, stripped of its values."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ..._util.arrays import Ints, Values
from ..scorer import ARITY_LIMIT
from ..templates import Template, make_template
from .tree import grow_tree

# C4.5's defaults.
MIN_CASES = 2
PRUNING_CONFIDENCE = 0.25


def plain_templates(rows: Values, classes: Ints, features: Sequence[str]) -> list[Template]:
    """A template for every path of one pruned tree over all values, as in the paper."""
    return list(tree_paths(encode(rows, n_kept=len(rows)), classes, features))


def tree_paths(
    codes: Ints,
    classes: Ints,
    features: Sequence[str],
    min_cases: int = MIN_CASES,
    max_depth: int = ARITY_LIMIT,
    confidence: float = PRUNING_CONFIDENCE,
) -> Counter[Template]:
    """A tree's templates, each with the bits gained where its paths end."""
    paths: list[Template] = []
    gains: Counter[Template] = Counter()
    for node in grow_tree(
        codes, classes, min_cases=min_cases, max_depth=max_depth, confidence=confidence
    ):
        above = paths[node["parent"]] if node["parent"] >= 0 else ()
        paths.append(make_template([*above, features[node["feature"]]]))
        gains[paths[-1]] += round(node["gain"])
    return gains


def encode(rows: Values, n_kept: int) -> Ints:
    """Codes of shape (features, rows): each value's rank by frequency, up to `n_kept`.

    A feature with a value for every word would otherwise win by splitting cases into ones.
    """
    codes = np.empty(rows.shape[::-1], dtype=np.int32)
    for column, values in enumerate(rows.T):
        _, numbers, counts = np.unique(values, return_inverse=True, return_counts=True)
        ranks = np.argsort(np.argsort(-counts, kind="stable"))
        codes[column] = np.minimum(ranks, n_kept)[numbers]
    return codes
