"""Which encoding a file has, when nobody says.

Statistical detectors guess wrongly on short Western texts, and always guess. These rules accept
only Unicode and Windows-1252, which includes Latin-1, and say when the bytes fit neither.
"""

import codecs
import re

WESTERN = "Windows-1252"

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8",
}
# UTF-8's accented letters and punctuation, which Western text never has by chance.
_UTF8 = re.compile(rb"[\xc2\xc3][\x80-\xbf](?<!\xc3[\x92\x94\xbb])|\xe2\x80[\x80-\xbf]")
_NOT_WESTERN = re.compile(
    rb"[\x81\x8d\x8f\x90\x9d]"  # Unassigned.
    # Other scripts have no ASCII letters between their own. Punctuation and rules come in runs too.
    rb"|([^\x00-\x7f\x85\x91-\x97\xa0\xab\xbb])(?!\1\1)"
    rb"[^\x00-\x7f\x85\x91-\x97\xa0\xab\xbb]{3}"
    # Letters in Central European and older DOS or Mac encodings are symbols in this one.
    rb"|[A-Za-z][\x82-\x84\x86-\x89\xa1-\xa6\xb1\xb3\xb6\xb9\xbc\xbe\xbf][a-z]"
)


def marked_encoding(head: bytes) -> str | None:
    """The encoding that a byte order mark gives."""
    return next((name for mark, name in _MARKS.items() if head.startswith(mark)), None)


def unmarked_utf16(head: bytes) -> str | None:
    """UTF-16 shows by the zeros in its ASCII characters, which all fall on one side."""
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) > max(4 * min(even, odd), len(head) // 32):
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def has_utf8(line: bytes) -> bool:
    """Whether a line has characters beyond ASCII that can only be UTF-8's."""
    if _UTF8.search(line):
        return True
    return len(line.decode("utf-8", "surrogateescape")) <= len(line) - 3 and _is_utf8(line)


def find_not_western(line: bytes) -> bytes | None:
    """Bytes that make no sense as Windows-1252."""
    match = _NOT_WESTERN.search(line)
    return match[0] if match else None


def _is_utf8(line: bytes) -> bool:
    return line.decode("utf-8", "ignore").encode() == line
