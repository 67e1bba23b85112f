from enum import IntEnum

from ...learn.perceptron import Learner, Problem
from .drills import Drill

class Verdict(IntEnum):
    WRONG = 0
    RIGHT = 1
    HARMLESS = 2

class ScheduleProblem(Problem):
    def __init__(self, piece_learner: Learner, pair_learner: Learner, drill: Drill) -> None: ...
