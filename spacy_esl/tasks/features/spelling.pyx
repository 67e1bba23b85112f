"""Basic features of a word's spelling, for any script. Saved models rely on these values."""

from spacy_esl._util.buffers cimport ints_of, values_of

from unicodedata import category

import numpy as np

cdef enum:
    FIRST_PREFIX = 6
    N_PREFIXES = 5
    FIRST_SUFFIX = FIRST_PREFIX + N_PREFIXES
    N_SUFFIXES = 6
    FIRST_STEM = FIRST_SUFFIX + N_SUFFIXES
    N_STEMS = 3
    TAIL = FIRST_STEM + N_STEMS
    LONGEST = 12  # Longer words share a `length`.
    SHAPE_LIMIT = 6  # Runs of like characters that a `shape` records.

SPELLING = (
    "form", "lower", "shape", "case", "marks", "length",
    *[f"prefix{k + 1}" for k in range(N_PREFIXES)],
    *[f"suffix{k + 1}" for k in range(N_SUFFIXES)],
    # These equal the `lower` of the word less its last letters, and of its part after a hyphen.
    *[f"stem{k + 1}" for k in range(N_STEMS)],
    "tail",
)


cdef inline Py_UCS4 kind_of(Py_UCS4 character):
    """X, x, d, or l for a letter that has no case. Anything else stands for itself."""
    if character.isupper():
        return "X"
    if character.islower():
        return "x"
    if character.isdigit():
        return "d"
    # Vowel signs, as in Indic scripts, are marks and yet part of a word.
    if character.isalpha() or (character >= 0x300 and category(character).startswith("M")):
        return "l"
    return character


def hash_strings(strings):
    """The feature value of each string, uint32[n_strings]."""
    cdef Py_ssize_t i, n = len(strings)
    result = np.empty(n, dtype=np.uint32)
    cdef uint32_t* values = values_of(result, n)
    for i in range(n):
        values[i] = hash_text(strings[i])
    return result


def hash_numbers(numbers):
    """The feature value of each of int32[n], which is that of its decimal string."""
    cdef Py_ssize_t i, n = len(numbers)
    cdef const int* source = ints_of(numbers, n)
    result = np.empty(n, dtype=np.uint32)
    cdef uint32_t* values = values_of(result, n)
    for i in range(n):
        values[i] = hash_number(source[i])
    return result


def spell(forms, lowered):
    """The values of `SPELLING`, uint32[feature, form]."""
    if len(forms) != len(lowered):
        raise ValueError("Every form needs its lower case.")
    result = np.empty((len(SPELLING), len(forms)), dtype=np.uint32)
    cdef uint32_t[:, ::1] values = result
    cdef Py_UCS4 character, kind, previous
    cdef uint32_t shape, marks, prefix, suffix, tail
    cdef Py_ssize_t i, k, n, n_runs, n_upper
    cdef str form, lower
    for i in range(values.shape[1]):
        form, lower = forms[i], lowered[i]
        shape, previous, n_runs, n_upper, marks = SEED, 0, 0, 0, 0
        for character in form:
            kind = kind_of(character)
            if kind != previous and n_runs < SHAPE_LIMIT:
                shape = extend(shape, kind)
                n_runs += 1
            previous = kind
            n_upper += kind == "X"
            marks |= 1 if kind in "Xxl" else 2 if kind == "d" else 4 if kind == "-" else 8
        n = len(form)
        values[0, i] = hash_text(form)
        values[2, i] = shape
        values[3, i] = (n > 0 and form[0].isupper()) + 2 * (n_upper > 1) + 4 * (marks & 1)
        values[4, i] = marks
        values[5, i] = min(n, <Py_ssize_t>LONGEST)
        n, prefix, suffix = len(lower), SEED, SEED
        for k in range(N_STEMS):
            values[FIRST_STEM + k, i] = SEED
        tail = SEED
        for k in range(n):
            if k >= n - N_STEMS:
                values[FIRST_STEM + n - k - 1, i] = prefix
            prefix = extend(prefix, lower[k])
            tail = SEED if lower[k] == "-" else extend(tail, lower[k])
        values[1, i], values[TAIL, i] = prefix, SEED if tail == prefix else tail
        prefix = SEED
        for k in range(N_PREFIXES):
            prefix = extend(prefix, lower[k]) if k < n else prefix
            values[FIRST_PREFIX + k, i] = prefix
        for k in range(N_SUFFIXES):
            suffix = extend(suffix, lower[n - 1 - k]) if k < n else suffix
            values[FIRST_SUFFIX + k, i] = suffix
    return result
