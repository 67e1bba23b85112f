from numpy.typing import ArrayLike

from ..arrays import Flags

def best_schedule(starts: ArrayLike, ends: ArrayLike, weights: ArrayLike) -> Flags: ...
