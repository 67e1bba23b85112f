from ...._util.arrays import Flags, Ints, Values
from ....learn import Problem
from .decoder import TransitionDecoder

class Oracle:
    def __init__(
        self, decoder: TransitionDecoder, heads: Ints, labels: Ints, guessed: Flags
    ) -> None: ...
    def demonstrate(self) -> tuple[Values, Values]: ...

class GreedyProblem(Problem):
    def __init__(self, oracle: Oracle) -> None: ...

class BeamProblem(GreedyProblem):
    def __init__(self, oracle: Oracle, width: int) -> None: ...
