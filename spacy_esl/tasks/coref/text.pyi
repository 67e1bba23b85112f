from ..._util.arrays import Values
from ..words import Words
from .facts import Facts, WordLists

class CorefText:
    words: Words
    facts: Facts
    lists: WordLists
    attributes: dict[str, Values]
    n_words: int
    is_tagged: bool
    is_parsed: bool
    def __init__(self, words: Words, lists: WordLists) -> None: ...
