from ..._util.arrays import Flags, Ints, Values
from ..value_table import ValueTable
from ..words import Words

ATTRIBUTES: tuple[str, ...]
N_GAPS: int

def gap_attributes(words: Words, usage: Values) -> ValueTable: ...
def open_gaps(words: Words, gaps: Values, is_open: Flags) -> Ints: ...
