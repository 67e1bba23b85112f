"""Basic features of the gap before each token, for deciding whether a sentence starts there.

They see through closing and opening marks to the words on either side, and are the same whether
or not the tokenizer left a full stop on its word.
"""

from libc.stdint cimport uint8_t, uint32_t

from spacy_esl._util.buffers cimport checked_bounds, flags_of, ints_of, values_of
from spacy_esl.tasks.features.token_kinds cimport (
    CAPITALISED,
    CAPITALS,
    CLOSING,
    DOTTED,
    EMOJI,
    FULL_STOP,
    N_KINDS,
    OPENING,
    QUOTE,
    SMALL,
    is_stop,
    is_word,
)
from spacy_esl.tasks.value_table cimport ValueTable

import numpy as np

from spacy_esl.tasks.features.token_kinds import token_kinds
from spacy_esl.tasks.value_table import row_numbers
from spacy_esl.tasks.words import YES

cdef enum:
    KIND, GAP, USUAL_CASE, CAPITAL, OPENER, CLOSER
    MARK, LAST, LAST_CASE, LAST_LENGTH, LAST_DOTTED, NEXT, NEXT_KIND, NEXT_USE
    ENCLOSED, BEHIND, AHEAD, STYLE_BEHIND, STYLE_AHEAD, FIRST
    N_ATTRIBUTES

cdef enum:
    OPENING_QUOTE = N_KINDS
    CLOSING_QUOTE
    NOTHING
    N_VALUES  # Of the attribute "kind".
    LONGEST_ASIDE = 60  # Tokens. A bracket or a quotation that is open for longer is forgotten.

# Saved models rely on these attributes' values. A stretch is the tokens between two stops.
ATTRIBUTES = (
    "kind",
    "gap",  # The kinds on both sides, and whether a space parts them.
    "usual_case", "capital", "opener", "closer",  # From the word's usage.
    "mark",  # The kind of the token before, passing over any that close something.
    "last", "last_case", "last_length", "last_dotted",  # Of the word before, less its full stop.
    "next", "next_kind", "next_use",  # Of the first word from here on.
    "enclosed",  # Whether a bracket or a quotation is open.
    "behind", "ahead",  # The lengths of the stretches on either side.
    "style_behind", "style_ahead",  # Their use of capitals.
    "first",  # The first token of the stretch before.
)
cdef dict ROWS = row_numbers(ATTRIBUTES)
N_GAPS = 2 * N_VALUES * N_VALUES


cdef struct Text:
    const uint8_t* kinds
    const uint8_t* is_spaced
    const uint32_t* usage
    const uint32_t* lower
    const uint32_t* stem
    const uint32_t* cases
    const uint32_t* length
    uint32_t* values  # By attribute and token.
    Py_ssize_t n


cdef struct Stretch:
    int n_tokens, n_small, n_capitalised, n_capitals


def gap_attributes(words, usage):
    """A table of `ATTRIBUTES`, given the words' codes of usage."""
    cdef Py_ssize_t k, n = len(words), n_texts = words.n_sentences
    cdef const int* bounds = checked_bounds(words.bounds, n)
    cdef ValueTable spelling = words["form"].spelling()
    kinds = token_kinds(words["form"])
    is_spaced = words["space"].equals(YES)
    result = np.empty((N_ATTRIBUTES, n), np.uint32)
    cdef Text text = Text(
        flags_of(kinds, n),
        flags_of(is_spaced, n),
        values_of(usage, n),
        spelling.row("lower"),
        spelling.row("stem1"),
        spelling.row("case"),
        spelling.row("length"),
        values_of(result, N_ATTRIBUTES * n),
        n,
    )
    with nogil:
        for k in range(n_texts):
            look_behind(&text, bounds[k], bounds[k + 1])
            look_ahead(&text, bounds[k], bounds[k + 1])
    return ValueTable(ROWS, result)


def open_gaps(words, gaps, is_open):
    """The words, other than a text's first, whose gap is of an open kind: int32[n_open]."""
    cdef int word, text, n_open = 0, n = len(words)
    cdef const int* bounds = checked_bounds(words.bounds, n)
    cdef const uint32_t* kinds = values_of(gaps, n)
    cdef uint32_t n_kinds = len(is_open)
    cdef const uint8_t* flags = flags_of(is_open, n_kinds)
    result = np.empty(n, np.int32)
    cdef int* places = ints_of(result, n)
    for text in range(words.n_sentences):
        for word in range(bounds[text] + 1, bounds[text + 1]):
            if kinds[word] < n_kinds and flags[kinds[word]]:
                places[n_open] = word
                n_open += 1
    return result[:n_open]


cdef void look_behind(const Text* text, int start, int end) noexcept nogil:
    cdef Py_ssize_t n = text.n
    cdef int token, kind, previous = NOTHING, mark = NOTHING, last = -1, first = start
    cdef int bracket = -1, quotation = -1  # Where one that is still open began.
    cdef bint follows_space = True, has_stopped = False
    cdef Stretch stretch = Stretch(0, 0, 0, 0)
    cdef uint32_t usage, length
    cdef uint32_t* own
    for token in range(start, end):
        own, kind, usage = text.values + token, text.kinds[token], text.usage[token]
        if kind == QUOTE:
            if follows_space == text.is_spaced[token]:
                kind = CLOSING_QUOTE if is_open(quotation, token) else OPENING_QUOTE
            else:
                kind = OPENING_QUOTE if follows_space else CLOSING_QUOTE
        own[KIND * n] = kind
        own[GAP * n] = 2 * (previous * N_VALUES + kind) + follows_space
        own[CAPITAL * n], own[OPENER * n] = usage & 3, usage >> 2 & 3
        own[CLOSER * n] = usage >> 4 & 3
        own[USUAL_CASE * n] = 2 if usage & 3 == 3 else 1 if usage & 3 else 0
        own[MARK * n] = FULL_STOP if mark == DOTTED else mark
        if last < 0:
            own[LAST * n] = own[LAST_CASE * n] = own[LAST_LENGTH * n] = own[LAST_DOTTED * n] = 0
        else:
            if text.kinds[last] == DOTTED:
                own[LAST * n], length = text.stem[last], text.length[last] - 1
            else:
                own[LAST * n], length = text.lower[last], text.length[last]
            own[LAST_CASE * n] = 1 + text.cases[last]
            own[LAST_LENGTH * n] = min(length, 5U)
            own[LAST_DOTTED * n] = 1 + (text.usage[last] >> 6)
        own[ENCLOSED * n] = 1 if is_open(bracket, token) else 0
        if is_open(quotation, token):
            own[ENCLOSED * n] += 2
        own[BEHIND * n], own[STYLE_BEHIND * n] = size_of(stretch), style_of(stretch)
        own[FIRST * n] = text.lower[first] if token > start else 0

        if kind == OPENING or kind == CLOSING:
            bracket = token if kind == OPENING else -1
        elif kind == OPENING_QUOTE or kind == CLOSING_QUOTE:
            quotation = token if kind == OPENING_QUOTE else -1
        if not (kind == CLOSING or kind == CLOSING_QUOTE or (kind == EMOJI and has_stopped)):
            if has_stopped and not is_stop(kind):
                stretch, first = Stretch(0, 0, 0, 0), token
            mark, has_stopped = kind, is_stop(kind)
        if not is_stop(kind) or kind == DOTTED:
            last = token
            extend(&stretch, kind)
        previous, follows_space = kind, text.is_spaced[token]


cdef void look_ahead(const Text* text, int start, int end) noexcept nogil:
    cdef Py_ssize_t n = text.n
    cdef int token, kind, next_kind = NOTHING
    cdef uint32_t next_word = 0, next_use = 0
    cdef Stretch stretch = Stretch(0, 0, 0, 0)
    cdef uint32_t* own
    for token in range(end - 1, start - 1, -1):
        own, kind = text.values + token, text.kinds[token]
        if is_stop(kind):
            stretch = Stretch(0, 0, 0, 0)
        extend(&stretch, kind)
        if is_word(kind):
            next_word, next_kind = text.lower[token], kind
            if kind == DOTTED and text.cases[token] & 4:
                next_kind = CAPITALISED if text.cases[token] & 1 else SMALL
            next_use = next_kind << 4 | text.usage[token] & 15
        own[NEXT * n], own[NEXT_KIND * n], own[NEXT_USE * n] = next_word, next_kind, next_use
        own[AHEAD * n], own[STYLE_AHEAD * n] = size_of(stretch), style_of(stretch)


cdef inline bint is_open(int opening, int token) noexcept nogil:
    return opening >= 0 and token - opening <= LONGEST_ASIDE


cdef inline void extend(Stretch* stretch, int kind) noexcept nogil:
    stretch.n_tokens += 1
    if kind == SMALL:
        stretch.n_small += 1
    elif kind == CAPITALISED:
        stretch.n_capitalised += 1
    elif kind == CAPITALS:
        stretch.n_capitals += 1


cdef inline uint32_t size_of(Stretch stretch) noexcept nogil:
    if stretch.n_tokens < 4:
        return stretch.n_tokens
    return 4 if stretch.n_tokens < 7 else 5 if stretch.n_tokens < 13 else 6


cdef inline uint32_t style_of(Stretch stretch) noexcept nogil:
    """No cased words, all small, all capitals, no small word, few small words, or prose."""
    cdef int n_large = stretch.n_capitalised + stretch.n_capitals
    if n_large == 0:
        return 1 if stretch.n_small else 0
    if stretch.n_small == 0:
        return 3 if stretch.n_capitalised else 2
    return 4 if n_large > stretch.n_small else 5
