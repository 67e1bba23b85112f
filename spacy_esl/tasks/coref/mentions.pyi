from typing import Any

from numpy.typing import NDArray

from ..._util.arrays import Ints
from ..spans import SpanArray
from .text import CorefText

LABELS: tuple[str, ...]

class Mentions:
    text: CorefText
    spans: SpanArray
    def __init__(self, text: CorefText, spans: SpanArray) -> None: ...
    def __len__(self) -> int: ...
    def to_array(self) -> NDArray[Any]: ...
    @property
    def documents(self) -> Ints: ...
    @property
    def labels(self) -> Ints: ...
