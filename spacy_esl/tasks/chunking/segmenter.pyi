from collections.abc import Sequence

from ..._util.arrays import Flags, Floats, Ints, Values
from ...learn import Problem
from ...learn.scorer import Scorer
from ..layout import Layout

ROLES: tuple[str, ...]
EXTRAS: tuple[str, ...]

class SegmentRows:
    def __init__(self, layout: Layout, tags: Values, words: Values) -> None: ...
    def rows(self, parts: Ints) -> Values: ...

class Segmenter:
    def __init__(
        self,
        scorers: Sequence[Scorer],
        layout: Layout,
        bounds: Ints,
        segment_rows: SegmentRows,
        reach: float,
    ) -> None: ...
    def decode(self, preset_labels: Ints) -> Ints: ...
    def decode_with_margins(self, preset_labels: Ints, bias: float) -> tuple[Ints, Floats]: ...
    def revise(
        self,
        preset_labels: Ints,
        bias: float,
        hint_array: Ints,
        bonus_array: Floats,
        label_array: Ints,
        margin_array: Floats,
    ) -> None: ...

class SegmentProblem(Problem):
    def __init__(
        self, segmenter: Segmenter, right: Ints, unmarked: Flags | None = None
    ) -> None: ...
