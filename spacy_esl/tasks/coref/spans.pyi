from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._util.arrays import Flags, Ints
from .text import Text

def propose_spans(
    sentences: Ints,
    may_start: NDArray[np.uint8],
    may_end: NDArray[np.uint8],
    parents: Ints,
    is_parsed: bool,
) -> Ints: ...
def measure_spans(text: Text, starts: Ints, ends: Ints) -> NDArray[Any]: ...
def settle_clashes(starts: Ints, ends: Ints, rivalries: Ints, order: Ints) -> Flags: ...
