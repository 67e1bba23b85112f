from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from .._util.arrays import Floats, Ints, Values

TEMPLATE_LIMIT: int
ARITY_LIMIT: int

def padding(n_labels: int) -> int: ...

class Scorer:
    features: tuple[str, ...]
    templates: tuple[tuple[str, ...], ...]
    n_labels: int
    width: int
    table: NDArray[np.int8] | NDArray[np.int16]
    scale: float
    def __init__(
        self,
        features: Iterable[str],
        templates: Iterable[Sequence[str]],
        n_labels: int,
        table: NDArray[np.int8] | NDArray[np.int16],
        scale: float,
    ) -> None: ...
    def check_rows(self, rows: Values) -> None: ...
    def check_labels(self, labels: Ints, n_rows: int) -> None: ...
    def score(self, rows: Values) -> Floats: ...
    def contributions(self, rows: Values, labels: Ints) -> Floats: ...
