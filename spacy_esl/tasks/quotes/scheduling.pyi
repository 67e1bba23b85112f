from enum import IntEnum

from ...learn.perceptron import Learner, Problem
from .training import TrainingInstances

class Target(IntEnum):
    WRONG = 0
    RIGHT = 1
    IGNORE = 2

class ScheduleProblem(Problem):
    def __init__(
        self, piece_learner: Learner, pair_learner: Learner, instances: TrainingInstances
    ) -> None: ...
