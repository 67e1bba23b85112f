"""Names for the array types that pass between layers."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Ints: TypeAlias = NDArray[np.int32]
Floats: TypeAlias = NDArray[np.float32]
Doubles: TypeAlias = NDArray[np.float64]
Flags: TypeAlias = NDArray[np.bool_]
# Categorical feature values: hashes or small numbers, compared only for equality.
Values: TypeAlias = NDArray[np.uint32]
# Pieces of quotations: records with the fields "start", "end", "origin" and "prior".
Pieces: TypeAlias = NDArray[np.void]
Keys: TypeAlias = NDArray[np.uint64]  # spaCy's hashes, and the other values of its attributes.
