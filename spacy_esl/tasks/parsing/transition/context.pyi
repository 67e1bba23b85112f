from collections.abc import Sequence

from ..features import ParserFeatures

NONLOCAL_CONTEXT: tuple[str, ...]

def add_nonlocal_context(words: ParserFeatures, class_ranks: Sequence[int]) -> None: ...
