from collections.abc import Sequence

from ...._util.arrays import Values
from ..features import Scene

OUTLOOK: tuple[str, ...]

def outlook(scene: Scene, class_ranks: Sequence[int]) -> dict[str, Values]: ...
