"""Read words through their typography. The Doc's text is never changed."""

import re
from unicodedata import normalize

from .words import Column, Words

# Saved models rely on what is folded. Joiners are kept inside words, where they can be spelling.
INVISIBLE = (
    "\xad\u034f\u180e\u200b\u200e\u200f\u202a-\u202e\u2060-\u2064\u2066-\u2069\ufe00-\ufe0f\ufeff"
)
JOINERS = "\u200c\u200d"
APOSTROPHES, HYPHENS = "‘’ʼ´′", "\u2010\u2011"
# Ligatures, and letters and digits that are full-width or styled as in mathematics.
COMPATIBLE = "ſĲĳ\ufb00-\ufb06０-９Ａ-Ｚａ-ｚ\U0001d400-\U0001d7ff"

_is_foldable = re.compile(f"[{INVISIBLE}{JOINERS}{APOSTROPHES}{HYPHENS}{COMPATIBLE}]").search
_INVISIBLE = re.compile(f"[{INVISIBLE}]|^[{JOINERS}]+|[{JOINERS}]+$|(?<=[ -ɏ])[{JOINERS}]+")
_COMPATIBLE = re.compile(f"[{COMPATIBLE}]+")
_PLAIN_HYPHENS = str.maketrans(dict.fromkeys(HYPHENS, "-"))
_PLAIN_APOSTROPHES = str.maketrans(dict.fromkeys(APOSTROPHES, "'"))


def folded(words: Words) -> Words:
    """The words with folded forms. If none would change, these very words."""
    forms = words["form"].cached(_folded_forms)
    return words if forms is None else words.with_columns({"form": forms})


def _folded_forms(forms: Column) -> Column | None:
    text = "".join(forms.strings)
    if text.isascii() or not _is_foldable(text):
        return None
    strings = [
        form if form.isascii() or not _is_foldable(form) else fold(form) for form in forms.strings
    ]
    return Column(strings, forms.ids)


def fold(form: str) -> str:
    """The form as a plain keyboard would give it. A mark that stands alone keeps its shape."""
    plain = _INVISIBLE.sub("", form).translate(_PLAIN_HYPHENS)
    plain = _COMPATIBLE.sub(lambda match: normalize("NFKC", match[0]), plain)
    if any(map(str.isalnum, plain.replace("ʼ", ""))):
        plain = plain.translate(_PLAIN_APOSTROPHES)
    return normalize("NFC", plain) if plain.strip() else form
