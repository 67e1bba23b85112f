import numpy as np
from numpy.typing import NDArray

from ...arrays import Ints

def outermost_phrases(parents: Ints, counted: NDArray[np.uint8]) -> Ints: ...
