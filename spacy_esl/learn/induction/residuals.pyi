from collections.abc import Sequence
from typing import Any

from numpy.typing import NDArray

from ..._util.arrays import Floats, Values

class Residuals:
    def __init__(
        self, values: Values, labels: Values, scores: Floats, sides: NDArray[Any], prior: float
    ) -> None: ...
    def gain(self, columns: Sequence[int]) -> float: ...
    def accept(self, columns: Sequence[int]) -> None: ...
