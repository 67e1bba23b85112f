from collections.abc import Sequence

from ..._util.arrays import Floats, Ints, Values
from ..spans import SpanArray
from .text import Text

GREATEST_BONUS: int

def edge_bins(scores: Floats) -> Ints: ...

class Candidates:
    text: Text
    attributes: dict[str, Values]
    def __init__(self, text: Text, edges: Ints, least: Sequence[int]) -> None: ...
    def __len__(self) -> int: ...
    @property
    def spans(self) -> SpanArray: ...
    def settle(self, scores: Floats, least: int) -> SpanArray: ...

def likely_mentions(
    text: Text, found: SpanArray, least_score: int, has_singletons: bool
) -> SpanArray: ...
