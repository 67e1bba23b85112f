from collections.abc import Sequence

from ...._util.arrays import Values
from ..features import ParserFeatures

NONLOCAL_CONTEXT: tuple[str, ...]

def nonlocal_context(words: ParserFeatures, class_ranks: Sequence[int]) -> dict[str, Values]: ...
