"""Strings that are one token in any language. Few corpora have enough of them to learn from."""

import re

from .boundaries import Gap, joined_strings

FILE_TYPES = (
    *("txt", "md", "rst", "tex", "pdf", "rtf", "doc", "docx", "odt", "ppt", "pptx", "epub"),
    *("csv", "tsv", "xls", "xlsx", "json", "jsonl", "xml", "yml", "yaml", "toml", "ini", "cfg"),
    *("jpg", "jpeg", "png", "gif", "svg", "mp3", "mp4", "wav", "mov", "zip", "tar", "gz", "exe"),
    *("htm", "html", "css", "js", "php", "py", "cpp", "java", "sh", "sql", "log"),
)
DOMAINS = ("com", "org", "net", "edu", "gov", "info", "io")

# Scripts such as Thai and Chinese, whose text touches a name without being part of it.
_UNSPACED = r"\u0e00-\u109f\u1780-\u17ff\u2e80-\U0010ffff"
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]")
# Each pattern starts only where its kind of string can, and any repeat that may fail is bounded,
# so that time is linear in the text.
_IN_URL = rf"""[^\s<>"“”«»()\[\]{{}}\u2013\u2014\u2026{_UNSPACED}]"""
_REST_OF_URL = rf"(?:{_IN_URL}|\({_IN_URL}{{0,99}}\))+(?<![.,:;!?'’*])"
_LABEL = r"[a-z0-9]{1,63}(?:-[a-z0-9]{1,63}){0,8}"
_LETTER = rf"[^\W{_UNSPACED}]"  # Or digit.
_NAME = rf"{_LETTER}{{1,99}}(?:[-.]{_LETTER}{{1,99}}){{0,9}}"
_START = rf"(?<!{_LETTER})(?<!{_LETTER}[-./\\])"
_PATTERNS = {
    "URL": rf"(?<![a-z0-9])(?:(?:https?|s?ftp|file)://|www\.){_REST_OF_URL}",
    "e-mail address": (
        r"(?<![a-z0-9._+-])[a-z0-9][a-z0-9._+-]{0,63}@(?:[a-z0-9-]{1,63}\.){1,8}[a-z]{2,24}"
        r"(?![a-z0-9])"
    ),
    "user name": r"(?<![\w@])@[a-z][a-z0-9_]{1,63}(?:-[a-z0-9_]{1,63}){0,8}(?![\w@])",
    "domain": (
        rf"{_START}(?:{_LABEL}\.){{1,8}}"
        rf"(?:(?-i:{'|'.join(DOMAINS)}|(?<=[a-z]{{2}}\.)[a-z]{{2}})(?=/){_REST_OF_URL}"
        rf"|(?-i:{'|'.join(DOMAINS[:-1])})(?-i:\.[a-z]{{2}})?(?!{_LETTER}))"
    ),
    "absolute path": rf"(?<![^\s(\[\"“'‘`])(?:[a-z]:|~|\.\.?)?(?:[/\\]\.?{_NAME}){{2,32}}/?",
    # "It failed.Log in again" has no file.
    "file name": (
        rf"{_START}(?:{_NAME}[/\\]){{0,16}}{_NAME}\."
        rf"(?-i:{'|'.join(FILE_TYPES)}|{'|'.join(FILE_TYPES).upper()})(?!{_LETTER})"
    ),
    "number": rf"{_START}(?:\d{{1,32}}(?:[.,]\d{{1,32}})?e[-+]?\d+|0x[0-9a-f]+)(?!{_LETTER})",
}
_WHOLE = re.compile("|".join(_PATTERNS.values()), re.IGNORECASE)


def preset_gaps(text: str) -> bytes | None:
    """A Gap for each offset and the end, or None if all are open."""
    spans = [
        match.span() for span in joined_strings(text) for match in _WHOLE.finditer(text, *span)
    ]
    if not spans:
        return None
    gaps = bytearray(len(text) + 1)
    for start, end in spans:
        gaps[start + 1 : end + 1] = [*[Gap.JOIN] * (end - start - 1), Gap.SPLIT]
        if start and _IS_UNSPACED.match(text, start - 1):
            gaps[start] = Gap.SPLIT
    return bytes(gaps)
