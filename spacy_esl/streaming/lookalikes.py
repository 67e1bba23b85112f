"""Notice a file that would be read as raw text, but is something else."""

import re
from collections.abc import Sequence
from itertools import dropwhile, islice, takewhile

from ..corpus import Source

MAX_LINES = 100
MIN_WORDS = 3
TREEBANK_TABS = 7

_STRING = r'"(?:[^"\\]|\\.)*"'
_JSON = re.compile(rf"[\s\[]*\{{\s*{_STRING}\s*:|\s*\[[\s\[]*{_STRING}\s*(,\s*\"|\]\s*(,|\]|$))")
_LABEL = re.compile(r"O|[BIESLU]-\S+")
_TAG = re.compile(r"[A-Z][A-Z0-9$+|-]{0,11}|[^\w\s]{1,2}")
_ATTACHED_TAG = re.compile(r"[A-Z][A-Z0-9$+|-]{0,11}|[a-z][a-z$*]{0,3}([+-][a-z]+)*|[^\w\s]{1,2}")
_SEPARATORS = {"underscore": "_", "slash": "/"}


def warn_unless_prose(source: Source, format: str) -> None:
    """Only the first paragraph is looked at, since someone may be typing the rest."""
    opening = dropwhile(lambda line: not line[1], source.preview())
    lines = list(islice(takewhile(lambda line: line[1], opening), MAX_LINES))
    if lines and (advice := _advice([text for _, text in lines])):
        message = f"read as raw text, but it looks like {advice}, or --input-format {format} if not"
        source.warn(message, lines[0][0])


def _advice(lines: Sequence[str]) -> str | None:
    if _JSON.match("\n".join(lines)):
        return "JSON; put one whole object on each line and give --input-format jsonl if so"
    if sum(line.count("\t") >= TREEBANK_TABS for line in lines) * 2 > len(lines):
        return "a table; give --input-format conllu if it is a treebank"
    if format := _tagged_format(lines):
        return f"tagged words; give --input-format {format} if so"
    return None


def _tagged_format(lines: Sequence[str]) -> str | None:
    rows = [line.split() for line in lines]
    if rows[0][:1] == ["-DOCSTART-"]:
        return "columns"
    if len(rows) > 1 and len(rows[0]) > 1 and all(len(row) == len(rows[0]) for row in rows):
        if all(_LABEL.fullmatch(row[-1]) for row in rows):
            return "columns"
        is_cased = not "".join(row[0] for row in rows).isupper()
        if len(rows) >= MIN_WORDS and is_cased and _are_tags([row[-1] for row in rows], _TAG):
            return "tags"
    items = [item for row in rows for item in row]
    for format, separator in _SEPARATORS.items():
        tags = [item.rpartition(separator)[2] if separator in item[1:] else "" for item in items]
        if len(items) >= MIN_WORDS and _are_tags(tags, _ATTACHED_TAG):
            return format
    return None


def _are_tags(values: Sequence[str], pattern: re.Pattern[str]) -> bool:
    fitting = [value for value in values if pattern.fullmatch(value)]
    return len(fitting) >= 0.8 * len(values) and any(map(str.isalpha, "".join(fitting)))
