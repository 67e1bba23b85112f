"""Text that is safe to show on a terminal."""

import re
from typing import Any, TextIO

# All but tabs and line endings, with the two marks that reverse the text after them.
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202d\u202e]|\r(?!\n)")


def escape_controls(text: str) -> str:
    """The text with control characters as JSON spells them, so that JSON stays valid."""
    return _CONTROL.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


class EscapingStream:
    """A text stream that escapes the control characters written to it."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        return self._stream.write(escape_controls(text))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)
