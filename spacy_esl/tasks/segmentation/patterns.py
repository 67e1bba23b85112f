"""Strings that are one token in any language. Few corpora have enough of them to learn from."""

import re

from .boundaries import Gap, joined_strings

FILE_TYPES = (
    "txt", "md", "rst", "tex", "pdf", "rtf", "doc", "docx", "odt", "ppt", "pptx", "epub",
    "csv", "tsv", "xls", "xlsx", "json", "jsonl", "xml", "yml", "yaml", "toml", "ini", "cfg",
    "jpg", "jpeg", "png", "gif", "svg", "mp3", "mp4", "wav", "mov", "zip", "tar", "gz", "exe",
    "htm", "html", "css", "js", "php", "py", "cpp", "java", "sh", "sql", "log",
)  # fmt: skip
DOMAINS = ("com", "org", "net", "edu", "gov", "info", "io")

# Each pattern starts only where its kind of string can, and any repeat that may fail is bounded,
# so that time is linear in the text.
_IN_URL = r"""[^\s<>"“”«»()\[\]{}\u2013\u2014\u2026]"""
_REST_OF_URL = rf"(?:{_IN_URL}|\({_IN_URL}{{0,99}}\))+(?<![.,:;!?'’*])"
_LABEL = r"[a-z0-9]{1,63}(?:-[a-z0-9]{1,63}){0,8}"
_NAME = r"\w{1,99}(?:[-.]\w{1,99}){0,9}"
_START = r"(?<!\w)(?<!\w[-./\\])"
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
        rf"|(?-i:{'|'.join(DOMAINS[:-1])})(?-i:\.[a-z]{{2}})?(?!\w))"
    ),
    "absolute path": rf"(?<![^\s(\[\"“'‘`])(?:[a-z]:|~|\.\.?)?(?:[/\\]\.?{_NAME}){{2,32}}/?",
    # "It failed.Log in again" has no file.
    "file name": (
        rf"{_START}(?:{_NAME}[/\\]){{0,16}}{_NAME}\."
        rf"(?-i:{'|'.join(FILE_TYPES)}|{'|'.join(FILE_TYPES).upper()})(?!\w)"
    ),
    "number": rf"{_START}(?:\d{{1,32}}(?:[.,]\d{{1,32}})?e[-+]?\d+|0x[0-9a-f]+)(?!\w)",
}
_WHOLE = re.compile("|".join(_PATTERNS.values()), re.IGNORECASE)


def is_always_whole(form: str) -> bool:
    """Whether the token is such a string, and so has no clitics or articles."""
    return bool(joined_strings(form) and _WHOLE.fullmatch(form))


def preset_gaps(text: str) -> bytes | None:
    """A Gap for each offset and the end, or None if all are open."""
    gaps = None
    for offset, string in joined_strings(text):
        for match in _WHOLE.finditer(string):
            gaps = gaps or bytearray(len(text) + 1)
            start, end = offset + match.start(), offset + match.end()
            gaps[start + 1 : end + 1] = [*[Gap.JOIN] * (end - start - 1), Gap.SPLIT]
            if start == offset:
                gaps[start] = Gap.SPLIT
    return None if gaps is None else bytes(gaps)
