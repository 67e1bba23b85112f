from collections.abc import Sequence

from ...._util.arrays import Flags, Floats, Ints
from ....learn.scorer import Scorer
from ..features import ParserFeatures

class ArcLengths:
    def __init__(self, longest: Sequence[int]) -> None: ...
    def arcs(self, words: ParserFeatures) -> tuple[Ints, Ints]: ...

def find_settled(trees: list[Ints], margins: list[Floats], least: float) -> Flags: ...
def is_all_settled(settled: Flags, tree: Ints) -> bool: ...
def prune(
    scorers: list[Scorer],
    folds: Ints | None,
    words: ParserFeatures,
    lengths: ArcLengths,
    n_heads: int,
    reach: float,
    settled: Flags | None = None,
) -> tuple[Ints, Ints, Ints, Ints]: ...
