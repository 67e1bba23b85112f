from ...arrays import Ints
from ...learn.scorer import Scorer
from .arcs import ArcRows, Context

class Spans:
    def __init__(self, longest: Ints, context: Context, bounds: Ints) -> None: ...
    def arcs(self) -> tuple[Ints, Ints]: ...

def prune(
    scorer: Scorer, rows: ArcRows, spans: Spans, beam: int, reach: float
) -> tuple[Ints, Ints, Ints, Ints]: ...
