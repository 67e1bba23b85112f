import numpy as np
from numpy.typing import NDArray

from ..._util.arrays import Ints

def outermost_phrases(parents: Ints, counted: NDArray[np.uint8]) -> Ints: ...
