from .._util.arrays import Floats, Ints, Values
from .choices import Choices
from .label_sets import LabelSets
from .perceptron import Learner, Problem
from .scorer import Scorer

class ChoiceProblem(Problem):
    def __init__(self, learner: Learner, choices: Choices) -> None: ...

def find_competitors(
    scorer: Scorer, choices: Choices, numbers: Ints, n_competitors: int
) -> tuple[Ints, Ints, Floats]: ...
def classify(scorer: Scorer, rows: Values, label_sets: LabelSets, set_ids: Ints) -> Ints: ...
