"""JSON Lines: an object on each line."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

from ...errors import CorpusError
from ..io.source import Line, Source

JsonObject = dict[str, Any]
T = TypeVar("T")

SUFFIXES = (".jsonl", ".jsonlines", ".ndjson", ".json")
NOT_LINES = "not JSON Lines, which has one whole object on each line"

_STRING = r'"(?:[^"\\]|\\.)*"'
_JSON = re.compile(rf"[\s\[]*\{{\s*{_STRING}\s*:|\s*\[[\s\[]*{_STRING}\s*(,\s*\"|\]\s*(,|\]|$))")
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
# JSON allows these unescaped, but `str.splitlines` would break a record at them.
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


def is_json_lines(source: Source) -> bool:
    """Whether it starts with an object, even a broken one, or is named so and is no other JSON."""
    if re.match(r'\s*\{\s*"', source.first_line()):
        return True
    return source.suffix in SUFFIXES and not is_json(source.opening())


def is_json(lines: Sequence[Line]) -> bool:
    """Whether the lines begin an object, or an array of objects or strings, in any layout."""
    return bool(_JSON.match("\n".join(text for _, text in lines)))


def parse_object(text: str) -> JsonObject:
    """The object on one line. Raises a ValueError that gives the cause."""
    try:
        value = json.loads(text)
        if _ESCAPED_SURROGATE.search(text):
            json.dumps(value, ensure_ascii=False).encode()
    except json.JSONDecodeError as error:
        raise ValueError(f"not JSON: {error.msg} at column {error.colno}") from None
    except UnicodeError:
        raise ValueError("an escape stands for half a character (a lone surrogate)") from None
    except (ValueError, RecursionError):
        raise ValueError("a number is too long, or the nesting too deep") from None
    if not isinstance(value, dict):
        raise ValueError("expected an object on each line")
    return value


def read_objects(source: Source, read: Callable[[Line, JsonObject], Iterable[T]]) -> Iterator[T]:
    """What `read` makes of each object. It raises a ValueError to set that line aside."""
    for line in source.trimmed_lines(checked=False):
        if line[1]:
            with source.record([line]):
                source.check([line])
                yield from read(line, parse_object(line[1]))


def json_line(value: object) -> str:
    try:
        return json.dumps(value, ensure_ascii=False).translate(_LINE_BREAKS)
    except TypeError as error:  # A Doc's fields may be bytes or arrays.
        raise CorpusError(f"a field cannot be written as JSON: {error}") from error


def one_line(value: object) -> str:
    """A value for a comment: a plain string as it is, and anything else as JSON."""
    is_plain = isinstance(value, str) and value and value == " ".join(value.split())
    return str(value) if is_plain else json_line(value)
