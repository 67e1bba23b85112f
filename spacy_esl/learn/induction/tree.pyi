from typing import TypedDict

from ..._util.arrays import Ints

class Node(TypedDict):
    parent: int
    branch: int
    feature: int
    n_cases: int
    gain: float

def grow_tree(
    codes: Ints, classes: Ints, *, min_cases: int, max_depth: int, confidence: float
) -> list[Node]: ...
