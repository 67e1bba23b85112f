from ..._util.arrays import Values
from ..value_table import ValueTable
from ..words import Words

ATTRIBUTES: tuple[str, ...]
N_GAPS: int

def gap_attributes(words: Words, usage: Values) -> ValueTable: ...
