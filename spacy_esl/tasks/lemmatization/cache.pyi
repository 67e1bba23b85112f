from collections.abc import Callable, Sequence
from typing import Any

from ..._util.arrays import Ints
from ..words import Column, Words

def cached_lemmas(
    cache: dict[Any, str], words: Words, names: Sequence[str], choose: Callable[[Ints], list[str]]
) -> Column: ...
