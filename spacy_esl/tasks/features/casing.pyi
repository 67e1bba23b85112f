from ..._util.arrays import Values
from ..words import Words

ATTRIBUTES: tuple[str, ...]

def case_attributes(
    words: Words, lexical: dict[str, Values], usage: Values
) -> dict[str, Values]: ...
