from collections.abc import Sequence

from ..._util.arrays import Ints, Values
from ...learn.scorer import Scorer
from ..words import Words
from .rules import Rules

FEATURES: tuple[str, ...]

class LemmaCandidates:
    def __init__(self, rules: Rules, words: Words, features: Sequence[str], tags: Ints) -> None: ...
    def table(self, places: Ints) -> tuple[list[str], Values, Ints]: ...
    def best(self, scorer: Scorer, places: Ints) -> list[str]: ...
