from collections.abc import Sequence

from ..._util.arrays import Floats, Values
from ...learn.scorer import Scorer
from .candidates import CandidateSpans

SPAN_ROLES: tuple[str, ...]
SPAN_FEATURES: tuple[str, ...]

class SpanRows:
    def __init__(self, spans: CandidateSpans, features: Sequence[str]) -> None: ...
    def rows(self) -> Values: ...
    def scores(self, scorer: Scorer) -> Floats: ...
