from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from ..value_table import ValueTable
from ..words import Words

ATTRIBUTES: tuple[str, ...]

def verb_kinds(tags: Iterable[str]) -> NDArray[np.uint8]: ...
def clause_attributes(
    words: Words, lexical: ValueTable, label_kinds: NDArray[np.uint8]
) -> ValueTable: ...
