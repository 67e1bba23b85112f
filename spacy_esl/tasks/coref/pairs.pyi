from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._util.arrays import Ints, Values

MENTION: np.dtype[Any]

class Pairs:
    n_mentions: int
    width: int
    def __init__(
        self,
        mentions: NDArray[Any],
        alike: Ints,
        as_anaphor: Values,
        as_antecedent: Values,
        relations: Sequence[str],
    ) -> None: ...
