"""Spans that a JSON record gives by character offsets into its text."""

from typing import Any
from unicodedata import combining

from ..quotation import Range


class Offsets:
    """Reads one text's spans, and notes whether any looks counted in other units."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.cuts_word = False

    def read(self, value: Any) -> Range:
        """From [start, end], or from an object with "start", "end" and perhaps the "text" there."""
        text, is_object = self.text, isinstance(value, dict)
        offsets = [value.get("start"), value.get("end")] if is_object else value
        if not isinstance(offsets, list) or list(map(type, offsets)) != [int, int]:
            raise ValueError(
                f'a span must be [start, end] or have "start" and "end", not {value!r:.40}'
            )
        start, end = offsets
        if not 0 <= start < end <= len(text):
            raise ValueError(f"{offsets} is out of range in a text of {len(text)} characters")
        if not is_object or "text" not in value:
            self.cuts_word |= any(_is_in_word(text[max(i - 1, 0) : i + 1]) for i in offsets)
        elif value["text"] != text[start:end]:
            raise ValueError(f"{offsets} holds {text[start:end]!r:.40}, not {value['text']!r:.40}")
        return start, end


def _is_in_word(pair: str) -> bool:
    """Of the two characters around an offset. Scripts without case need not space their words."""
    if len(pair) < 2:
        return False
    return (pair[0].lower().islower() and pair[1].islower()) or combining(pair[1]) > 0
