from collections.abc import Sequence

from ...._util.arrays import Ints
from ....learn.scorer import Scorer
from ..arcs import ArcRows, Context

class Spans:
    def __init__(self, longest: Ints, context: Context, bounds: Ints) -> None: ...
    def arcs(self) -> tuple[Ints, Ints]: ...

def prune(
    scorers: Sequence[Scorer],
    scorer_ids: Ints,
    rows: ArcRows,
    spans: Spans,
    n_heads: int,
    reach: float,
) -> tuple[Ints, Ints, Ints, Ints]: ...
