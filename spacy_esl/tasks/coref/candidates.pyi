from collections.abc import Sequence

from ..._util.arrays import Floats, Ints, Values
from ..spans import SpanArray
from .text import CorefText

GREATEST_BONUS: int

def edge_bins(scores: Floats) -> Ints: ...

class CandidateSpans:
    text: CorefText
    attributes: dict[str, Values]
    def __init__(self, text: CorefText, edges: Ints, least: Sequence[int]) -> None: ...
    def __len__(self) -> int: ...
    @property
    def spans(self) -> SpanArray: ...
    def select(self, scores: Floats, least: int) -> SpanArray: ...

def likely_mentions(
    text: CorefText, found: SpanArray, least_score: int, has_singletons: bool
) -> SpanArray: ...
