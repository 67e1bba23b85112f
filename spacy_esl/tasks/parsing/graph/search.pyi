from collections.abc import Sequence

from ...._util.arrays import Doubles, Ints
from ....learn import Problem
from ....learn.perceptron import Learner
from ....learn.scorer import Scorer
from ..arcs import ArcRows
from .candidates import Candidates

class TreeSearch:
    def __init__(
        self,
        algorithm: str,
        scorers: Sequence[Scorer],
        rows: Sequence[ArcRows],
        candidates: Candidates,
        threshold: float,
    ) -> None: ...
    def parse(self) -> Ints: ...

class CompetitorSearch(TreeSearch):
    def margins(self) -> tuple[Ints, Doubles]: ...
    def trees(self, word: int, head: int = -1) -> tuple[Ints, Ints | None]: ...

class TreeProblem(Problem):
    def __init__(
        self,
        algorithm: str,
        learners: Sequence[Learner],
        rows: Sequence[ArcRows],
        candidates: Candidates,
        threshold: float,
        gold_heads: Ints,
    ) -> None: ...
