"""Basic features that know whether a sentence's capitals mean anything.

In a sentence with none, or with nothing else, a word's case says nothing about it. There these
features take other values, so that a model weighs the two sorts of sentence apart.
"""

from libc.stdint cimport uint8_t, uint32_t

from spacy_esl._util.buffers cimport checked_bounds, flags_of, values_of
from spacy_esl.tasks.features.token_kinds cimport CAPITALISED, CAPITALS, EMOJI, SMALL
from spacy_esl.tasks.value_table cimport ValueTable

import numpy as np

from spacy_esl.tasks.features.token_kinds import token_kinds
from spacy_esl.tasks.value_table import row_numbers

cdef enum:
    MIXED, ALL_SMALL, ALL_CAPITALS

cdef enum:
    CASING, CASED_FORM, CASED_SHAPE, CASED_USE, CASED_SEEN, CASED_GUESS
    N_ATTRIBUTES

# Saved models rely on these attributes' values.
ATTRIBUTES = ("casing", "cased_form", "cased_shape", "cased_use", "cased_seen", "cased_guess")
cdef dict ROWS = row_numbers(ATTRIBUTES)


def case_attributes(words, ValueTable lexical not None, usage):
    """The table of lexical attributes, with `ATTRIBUTES` too, given the codes of usage."""
    cdef Py_ssize_t sentence, word, n = len(words), n_sentences = words.n_sentences
    cdef const int* bounds = checked_bounds(words.bounds, n)
    if lexical.n_words != n:
        raise ValueError("Expected the attributes of these words.")
    cdef ValueTable spelling = words["form"].spelling()
    kind_array = token_kinds(words["form"])
    cdef const uint8_t* kinds = flags_of(kind_array, n)
    cdef const uint32_t* uses = values_of(usage, n)
    cdef const uint32_t* forms = spelling.row("form")
    cdef const uint32_t* lower = spelling.row("lower")
    cdef const uint32_t* shapes = spelling.row("shape")
    cdef const uint32_t* cases = spelling.row("case")
    cdef const uint32_t* seen = lexical.row("seen")
    cdef const uint32_t* form_seen = lexical.row("form_seen")
    cdef const uint32_t* likeliest = lexical.row("likeliest")
    cdef const uint32_t* guesses = lexical.row("guess")
    result = np.empty((N_ATTRIBUTES, n), np.uint32)
    cdef uint32_t* values = values_of(result, N_ATTRIBUTES * n)
    cdef uint32_t* own
    cdef uint32_t casing, own_case
    with nogil:
        for sentence in range(n_sentences):
            casing = casing_of(kinds, cases, bounds[sentence], bounds[sentence + 1])
            for word in range(bounds[sentence], bounds[sentence + 1]):
                own = values + word
                own[CASING * n] = casing
                own[CASED_SHAPE * n] = casing + (EMOJI if kinds[word] == EMOJI else shapes[word])
                if casing == MIXED:
                    own_case = cases[word] | (8 if word == bounds[sentence] else 0)
                    own[CASED_FORM * n], own[CASED_SEEN * n] = forms[word], form_seen[word]
                    own[CASED_GUESS * n] = guesses[word]
                else:
                    own_case = 16 | cases[word] & 4
                    own[CASED_FORM * n], own[CASED_SEEN * n] = lower[word], seen[word]
                    own[CASED_GUESS * n] = likeliest[word] or guesses[word]
                own[CASED_USE * n] = own_case << 2 | uses[word] & 3
    return ValueTable(ROWS, result, lexical)


cdef inline uint32_t casing_of(
    const uint8_t* kinds, const uint32_t* cases, int start, int end
) noexcept nogil:
    cdef int word, n_small = 0, n_capitalised = 0, n_capitals = 0
    for word in range(start, end):
        if kinds[word] == SMALL:
            n_small += 1
        elif kinds[word] == CAPITALS:
            n_capitals += 1
        elif kinds[word] == CAPITALISED or cases[word] & 1:
            n_capitalised += 1
    if n_small and not (n_capitalised or n_capitals):
        return ALL_SMALL
    # Single letters count as capitalised, so a few of those are allowed.
    if not n_small and n_capitals > max(n_capitalised, 1):
        return ALL_CAPITALS
    return MIXED
