from ..._util.arrays import Ints
from ..value_table import ValueTable
from ..words import Words
from .grammar import Grammar

TREE_ATTRIBUTES: tuple[str, ...]
CLASS_LIMIT: int
INFLECTION_LIMIT: int

class ParserFeatures:
    words: Words
    grammar: Grammar
    derived: ValueTable
    n_words: int
    n_guides: int
    classes: Ints
    def __init__(self, words: Words, grammar: Grammar) -> None: ...
    def add_guide(self, heads: Ints) -> None: ...
    def add_tree_attributes(self, heads: Ints) -> None: ...
