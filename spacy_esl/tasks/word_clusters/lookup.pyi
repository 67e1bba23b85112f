import numpy as np
from numpy.typing import NDArray

from ..._util.arrays import Values
from ..features.summaries import KeyIndex
from ..words import Column

def find_codes(index: KeyIndex, table: NDArray[np.uint16], forms: Column) -> Values: ...
