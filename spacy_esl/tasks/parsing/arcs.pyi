from collections.abc import Sequence

from ..._util.arrays import Ints, Values
from ..layout import Layout
from .features import ParserFeatures

ARC_ROLES: tuple[str, ...]

def arc_codes(names: tuple[str, ...], classes: tuple[str, ...], n_guides: int) -> list[int]: ...

class ArcRows:
    layout: Layout
    def __init__(self, words: ParserFeatures, features: Sequence[str]) -> None: ...
    def rows(
        self, heads: Ints, deps: Ints, others: Ints | None = None, standings: Ints | None = None
    ) -> Values: ...
