from collections.abc import Sequence

from ..._util.arrays import Flags, Floats, Ints, Values
from ...learn.perceptron import Learner, Problem
from ...learn.scorer import Scorer
from .beliefs import Beliefs
from .mentions import Mentions
from .pairs import Pairs

UNDECIDED: int

def link(
    scorers: Sequence[Scorer],
    pairs: Pairs,
    preset: Ints | None = None,
    beliefs: Beliefs | None = None,
) -> Ints: ...
def clusters_of(mentions: Mentions, tree: Ints) -> Ints: ...
def linked(tree: Ints) -> Flags: ...

class Walk:
    pairs: Pairs
    def __init__(self, pairs: Pairs, tree: Ints) -> None: ...
    @property
    def bounds(self) -> Ints: ...
    @property
    def antecedents(self) -> Ints: ...
    def rows(self, numbers: Ints) -> Values: ...
    def scores(self, scorers: Sequence[Scorer]) -> Floats: ...

class AntecedentProblem(Problem):
    def __init__(
        self,
        learner: Learner,
        walk: Walk,
        is_right: Flags,
        is_known: Flags,
        anaphors: Ints,
        root_loss: float,
    ) -> None: ...
