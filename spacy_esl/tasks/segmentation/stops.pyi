from ..._util.arrays import Values
from ..words import Words

ATTRIBUTES: tuple[str, ...]
N_GAPS: int

def gap_attributes(words: Words, usage: Values) -> dict[str, Values]: ...
