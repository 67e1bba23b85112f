"""JSON Lines: an object on each line."""

import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

from .source import Source

Record = dict[str, Any]

_NAME_KEYS = ("doc_key", "id", "doc_id")
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
# JSON allows these unescaped, but `str.splitlines` would break a record at them.
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


def parse_record(text: str) -> Record:
    """Raises a ValueError that gives the cause."""
    try:
        record = json.loads(text)
        if _ESCAPED_SURROGATE.search(text):
            json.dumps(record, ensure_ascii=False).encode()
    except json.JSONDecodeError as error:
        raise ValueError(f"not JSON: {error.msg} at column {error.colno}") from None
    except UnicodeError:
        raise ValueError("an escape stands for half a character (a lone surrogate)") from None
    except (ValueError, RecursionError):
        raise ValueError("a number is too long, or the nesting too deep") from None
    if not isinstance(record, dict):
        raise ValueError("expected an object on each line")
    return record


def first_record(source: Source) -> Record | None:
    """The object on the first line, if there is one. The source stays unread."""
    text = next((text for _, text in source.preview() if text), "")
    try:
        return parse_record(text) if text.lstrip().startswith("{") else None
    except ValueError:
        return None


def read_records(source: Source) -> Iterator[tuple[int, Record]]:
    """Each object, with its line."""
    for line, text in source.trimmed_lines():
        if text:
            try:
                record = parse_record(text)
            except ValueError as error:
                source.report(line, str(error))
            else:
                yield line, record


def name_key(record: Record) -> str | None:
    """Of the field that names its document."""
    return next((key for key in _NAME_KEYS if record.get(key) is not None), None)


def json_line(value: object) -> str:
    return json.dumps(value, ensure_ascii=False).translate(_LINE_BREAKS)


def write_record(record: Record, stream: TextIO) -> None:
    stream.write(json_line(record) + "\n")
