"""The top of a decision tree, small enough to save and to read."""

from collections.abc import Collection
from typing import Any, TypedDict

import numpy as np

from .._util.arrays import Flags
from .choices import Choices
from .induction.paths import MIN_CASES, PRUNING_CONFIDENCE, encode
from .induction.search import COMMON_VALUES
from .induction.tree import grow_tree

MAX_ROWS = 10_000
DEPTH = 3
N_BRANCHES = 4  # The commonest at each split.


class TreeSummary(TypedDict):
    n_cases: int
    answer: Any  # The commonest of `Choices.classes`.
    share: float  # Of the cases, with that answer.
    feature: str | None
    branches: list[tuple[Any, "TreeSummary"]]  # By the feature's value.


def summarize_tree(choices: Choices, among: Collection[str] | None = None) -> TreeSummary | None:
    """One pruned C4.5 tree over an even sample of the choices that have several answers."""
    picks = np.flatnonzero(choices.n_options() > 1).astype(np.int32)
    if not len(picks):
        return None
    n_rows = int(np.diff(choices.bounds)[picks].sum())
    choices = choices.take(picks[:: -(-n_rows // MAX_ROWS)])
    columns = [k for k, name in enumerate(choices.features) if among is None or name in among]
    codes, classes = encode(choices.rows[:, columns], COMMON_VALUES), choices.classes()
    nodes = grow_tree(
        codes, classes, min_cases=MIN_CASES, max_depth=DEPTH, confidence=PRUNING_CONFIDENCE
    )
    numbers = {(node["parent"], node["branch"]): k for k, node in enumerate(nodes)}

    def summarize(number: int | None, cases: Flags) -> TreeSummary:
        counts = np.bincount(classes[cases])
        top = TreeSummary(
            n_cases=int(counts.sum()),
            answer=int(counts.argmax()),
            share=round(float(counts.max() / counts.sum()), 3),
            feature=None,
            branches=[],
        )
        if number is not None:
            own, column = codes[nodes[number]["feature"]], columns[nodes[number]["feature"]]
            top["feature"] = choices.features[column]
            sizes = np.bincount(own[cases])[:COMMON_VALUES]
            for code in np.argsort(-sizes, kind="stable")[:N_BRANCHES].tolist():
                if (inside := cases & (own == code)).any():
                    value = int(choices.rows[inside.argmax(), column])
                    top["branches"].append((value, summarize(numbers.get((number, code)), inside)))
        return top

    return summarize(0 if nodes else None, np.ones(len(classes), dtype=bool))
