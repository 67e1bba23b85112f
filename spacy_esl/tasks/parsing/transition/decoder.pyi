from ...._util.arrays import Floats, Ints
from ....decode.transitions import System
from ....learn import LabelSets
from ....learn.scorer import Scorer
from ..features import ParserFeatures

class TransitionDecoder:
    def __init__(
        self,
        system: System,
        words: ParserFeatures,
        backward: bool,
        move_scorer: Scorer,
        label_scorer: Scorer,
        label_sets: LabelSets,
    ) -> None: ...

class Beam:
    def __init__(self, decoder: TransitionDecoder, width: int) -> None: ...
    def parse(self, unit: float = 1) -> tuple[Ints, Ints, Floats]: ...
