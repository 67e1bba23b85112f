from collections.abc import Iterable, Sequence

from .._util.arrays import Floats, Ints, Values
from .scorer import Scorer
from .structure import Structure

class Learner(Scorer):
    clock: int
    margin: float
    def __init__(
        self,
        features: Iterable[str],
        templates: Iterable[Sequence[str]],
        n_labels: int,
        n_slots: int,
        *,
        margin: float,
        dropout: float = 0,
        seed: int = 0,
    ) -> None: ...
    def resume(self, trained: Scorer, n_examples: int) -> None: ...
    def average(self) -> Floats: ...
    def update(self, rows: Values, labels: Ints, direction: int) -> None: ...

class Problem:
    learners: tuple[Learner, ...]
    n_examples: int

class Structures(Problem):
    def __init__(self, learner: Learner, structures: Iterable[Structure]) -> None: ...

def train_epoch(problem: Problem, order: Ints) -> int: ...
