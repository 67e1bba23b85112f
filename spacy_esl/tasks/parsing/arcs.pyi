from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..._util.arrays import Ints, Values
from ..layout import Layout

CLASS_LIMIT: int
INFLECTION_LIMIT: int

class Context:
    n_words: int
    class_names: list[str]
    def __init__(
        self,
        class_names: Sequence[str],
        classes: Ints,
        inflections: NDArray[np.uint64],
        guides: Ints,
    ) -> None: ...

class ArcRows:
    layout: Layout
    def __init__(self, layout: Layout, context: Context) -> None: ...
    def rows(
        self, heads: Ints, deps: Ints, others: Ints | None = None, standings: Ints | None = None
    ) -> Values: ...
