from ..._util.arrays import Values
from ..spans import SpanArray
from .text import CorefText

def text_hashes(text: CorefText, spans: SpanArray) -> Values: ...
