from ..arrays import Floats, Ints, Values
from .choices import Choices
from .menus import Menus
from .perceptron import Learner, Problem
from .scorer import Scorer

class ChoiceProblem(Problem):
    def __init__(self, learner: Learner, choices: Choices) -> None: ...

def find_rivals(
    scorer: Scorer, choices: Choices, numbers: Ints, n_rivals: int
) -> tuple[Ints, Ints, Floats]: ...
def classify(scorer: Scorer, rows: Values, menus: Menus, menu_ids: Ints) -> Ints: ...
