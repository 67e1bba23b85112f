import numpy as np
from numpy.typing import NDArray

def scatter(
    table: NDArray[np.int8], gaps: NDArray[np.uint8], weights: NDArray[np.int8]
) -> None: ...
