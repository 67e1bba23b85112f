from collections.abc import Sequence
from typing import Any

from numpy.typing import NDArray

from ..._util.arrays import Ints, Values
from ..value_table import ValueTable
from ..words import Words

ATTRIBUTES: tuple[str, ...]
FINE_OFFSET: int

def mix(first: Values, *others: Values) -> Values: ...
def lexicon_keys(name: str, words: Words, context: Sequence[Values]) -> list[Values]: ...
def lexical_attributes(
    summaries: dict[str, Summaries], words: Words, context: Sequence[Values]
) -> ValueTable: ...

class KeyIndex:
    def __init__(self, keys: Values) -> None: ...
    def look_up(self, wanted: Values, table: NDArray[Any]) -> NDArray[Any]: ...
    def find(self, wanted: Values) -> Ints: ...

class Summaries:
    table: Values
    folds: Ints | None
    def __init__(self, index: KeyIndex, table: Values, folds: Ints | None = None) -> None: ...
    def of(self, keys: Values) -> Values: ...
