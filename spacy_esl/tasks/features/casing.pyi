from ..._util.arrays import Values
from ..value_table import ValueTable
from ..words import Words

ATTRIBUTES: tuple[str, ...]

def case_attributes(words: Words, lexical: ValueTable, usage: Values) -> ValueTable: ...
