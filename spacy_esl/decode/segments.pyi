from collections.abc import Sequence

from .._util.arrays import Floats

def shortlist(scores: Floats, reach: float, beam: int) -> list[tuple[int, int, int, float]]: ...
def best_cover(
    n: int, candidates: Sequence[tuple[int, int, int, float]], links: Sequence[float]
) -> list[int]: ...
