"""Sort tokens into words of each case, and marks of each function."""

from libc.stdint cimport uint8_t
from libcpp.vector cimport vector

from spacy_esl._util.buffers cimport flags_of
from spacy_esl.tasks.column cimport Column

import re
from enum import IntEnum
from functools import lru_cache
from unicodedata import category

import numpy as np

TokenKind = IntEnum(
    "TokenKind",
    "SMALL CAPITALISED CAPITALS UNCASED NUMBER DOTTED FULL_STOP EXCLAMATION ELLIPSIS COMMA COLON "
    "OPENING CLOSING QUOTE DASH EMOJI SYMBOL",
    start=0,
)
EMOTICON = re.compile(r"[:;=][-^']?[()\[\]DPpOo/\\|*]+|[()]{2,}|<3+|\^_*\^")
cdef object UINT8 = np.dtype(np.uint8), empty = np.empty


def token_kinds(Column forms not None):
    """Each word's `TokenKind`, uint8[n_words]."""
    if "kinds" in forms.derived:
        return forms.derived["kinds"]
    cdef const int* ids = forms.checked_ids()
    cdef vector[uint8_t] by_string
    for form in forms.strings:
        by_string.push_back(kind_of(form))
    result = forms.derived["kinds"] = empty(forms.n_words, UINT8)
    cdef uint8_t* kinds = flags_of(result, forms.n_words)
    cdef Py_ssize_t word
    for word in range(forms.n_words):
        kinds[word] = by_string[ids[word]]
    return result


cdef int kind_of(str form) except -1:
    cdef Py_ssize_t i, n = len(form)
    cdef Py_UCS4 character
    if n == 0:
        return SYMBOL
    for i in range(n):
        character = form[i]
        if i == 0 and character in ":;=<":
            break
        if not character.isalnum():
            continue
        if form[n - 1] == ".":
            return DOTTED
        if character.isupper():
            return CAPITALS if i + 1 < n and form.isupper() else CAPITALISED
        return SMALL if character.islower() else NUMBER if character.isdigit() else UNCASED
    return kind_of_mark(form)


@lru_cache(maxsize=4096)
def kind_of_mark(str form):
    cdef Py_UCS4 first = form[0]
    if EMOTICON.fullmatch(form):
        return EMOJI
    if any([mark in form for mark in "!?！？؟‼⁇⁈⁉"]) and not any(map(str.isalnum, form)):
        return EXCLAMATION
    if first in "…⋯" or form.startswith(("..", "。。")):
        return ELLIPSIS
    if first in ".。．｡।॥۔։።။។":
        return FULL_STOP
    if first in ",，、،":
        return COMMA
    if first in ":;：；؛":
        return COLON
    group = category(form[0])
    if first in "\"'`„‚「」『』" or group in ("Pi", "Pf"):
        return QUOTE
    if group == "So" and first >= 0x2300:
        return EMOJI
    return {"Ps": OPENING, "Pe": CLOSING, "Pd": DASH}.get(group, SYMBOL)
