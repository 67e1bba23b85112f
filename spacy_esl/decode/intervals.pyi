from numpy.typing import ArrayLike

from .._util.arrays import Flags

def best_schedule(starts: ArrayLike, ends: ArrayLike, weights: ArrayLike) -> Flags: ...
