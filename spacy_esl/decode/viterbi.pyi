from collections.abc import Sequence

from ..arrays import Floats

def best_path(blocks: Sequence[Floats]) -> list[int] | None: ...
