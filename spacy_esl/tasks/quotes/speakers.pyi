from ..._util.arrays import Ints
from ..words import Words
from .text import Text

def cluster_numbers(words: Words) -> Ints: ...

class SpeakerEntities:
    by_word: list[int]

class Speakers:
    text: Text
    entities: SpeakerEntities
    def __init__(self, text: Text, clusters: Ints) -> None: ...
