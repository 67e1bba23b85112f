from collections.abc import Sequence

from ..._util.arrays import Doubles, Ints
from ...learn import LabelSets, Problem
from ...learn.scorer import Scorer
from ..layout import Layout

class Lattice:
    def __init__(
        self,
        scorers: Sequence[Scorer],
        layout: Layout,
        bounds: Ints,
        label_sets: LabelSets,
        set_ids: Ints,
        reach: float,
        joints: Ints | None = None,
    ) -> None: ...
    def decode(self) -> Ints: ...
    def decode_with_margins(self) -> tuple[Ints, Ints, Doubles]: ...

class SequenceProblem(Problem):
    def __init__(self, lattice: Lattice, right: Ints) -> None: ...
