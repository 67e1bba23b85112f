from collections.abc import Sequence

from ..arrays import Ints, Values
from ..learn import Menus, Problem
from ..learn.perceptron import Learner
from ..learn.scorer import Scorer

class Lattice:
    def __init__(
        self,
        scorers: Sequence[Scorer],
        rows: Values,
        bounds: Ints,
        menus: Menus,
        menu_ids: Ints,
        reach: float,
    ) -> None: ...
    def decode(self) -> Ints: ...

class SequenceProblem(Problem):
    def __init__(
        self,
        learners: Sequence[Learner],
        rows: Values,
        bounds: Ints,
        menus: Menus,
        menu_ids: Ints,
        reach: float,
        right: Ints,
    ) -> None: ...
