from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from numpy.typing import NDArray

from .._util.arrays import Ints, Values
from .value_table import ValueTable
from .words import Words

EACH_WORD: tuple[str]

class Plan:
    features: tuple[str, ...]
    extras: tuple[str, ...]
    attributes: tuple[str, ...]

def plan_of(features: tuple[str, ...], roles: tuple[str, ...]) -> Plan: ...
def window(attribute: str, *offsets: int) -> list[str]: ...
def in_role(role: str, features: Iterable[str]) -> list[str]: ...
def split_offset(feature: str) -> tuple[str, int]: ...
def word_rows(
    words: Words,
    features: Sequence[str],
    derived: ValueTable | Mapping[str, Values] | None = None,
) -> Values: ...

class Layout:
    features: tuple[str, ...]
    extras: tuple[str, ...]
    width: int
    first_extra: int
    n_words: int
    root: int
    nobody: int
    def __init__(
        self,
        words: Words,
        features: Sequence[str],
        roles: Sequence[str],
        derived: ValueTable | Mapping[str, Values] | None = None,
    ) -> None: ...
    def rows(
        self, fillers: Ints, extras: ValueTable | Mapping[str, NDArray[Any]] | None = None
    ) -> Values: ...
