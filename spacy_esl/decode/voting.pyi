from numpy.typing import ArrayLike

from .._util.arrays import Flags, Ints

METHODS: tuple[str, ...]

def check_method(method: str) -> None: ...
def count_votes(
    lengths: ArrayLike,
    heads: ArrayLike,
    labels: ArrayLike,
    weights: ArrayLike,
    method: str,
    repair: bool = True,
) -> tuple[Ints, Ints, Flags]: ...
