from numpy.typing import ArrayLike

from .._util.arrays import Ints

ALGORITHMS: tuple[str, ...]

def decode_matrix(scores: ArrayLike, algorithm: str) -> Ints: ...
def decode_batch(
    lengths: ArrayLike, first_arc: ArrayLike, heads: ArrayLike, scores: ArrayLike, algorithm: str
) -> Ints: ...
