from ..._util.arrays import Values
from ..spans import SpanArray
from .text import Text

def text_hashes(text: Text, spans: SpanArray) -> Values: ...
