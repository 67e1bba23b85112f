"""Basic features of a word's whole sentence, which show where a verb is still wanted.

A question's verb may lie far from its auxiliary, and a command's may be the only word that could
be one. No window sees that.
"""

from libc.stdint cimport uint8_t, uint32_t

from spacy_esl._util.buffers cimport checked_bounds, flags_of, values_of
from spacy_esl.tasks.value_table cimport ValueTable

import numpy as np

from spacy_esl.tasks.value_table import row_numbers

cdef enum:
    OTHER, AUXILIARY, VERB

cdef enum:
    OPEN_AUXILIARY, VERBS_AROUND, LAST_MARK
    N_ATTRIBUTES

cdef uint32_t WORD_MARKS = 3  # The bits of "marks" for letters and digits.

# Saved models rely on these attributes' values. Verbs are the words that are usually verbs.
ATTRIBUTES = (
    "open_auxiliary",  # The last auxiliary before the word, unless a verb has followed it.
    "verbs_around",  # Whether there is one on each side, or an auxiliary, and where the word is.
    "last_mark",  # The sentence's last token, if it is a mark.
)
cdef dict ROWS = row_numbers(ATTRIBUTES)


def verb_kinds(tags):
    """What `clause_attributes` needs to know of each label's UPOS tag, uint8[n_labels + 1]."""
    kinds = {"AUX": AUXILIARY, "VERB": VERB}
    return np.array([OTHER, *[kinds.get(tag, OTHER) for tag in tags]], np.uint8)


def clause_attributes(words, ValueTable lexical not None, label_kinds):
    """The table of lexical attributes, with `ATTRIBUTES` too."""
    cdef Py_ssize_t sentence, word, start, end, n = len(words), n_sentences = words.n_sentences
    if lexical.n_words != n:
        raise ValueError("Expected the attributes of these words.")
    cdef const int* bounds = checked_bounds(words.bounds, n)
    cdef ValueTable spelling = words["form"].spelling()
    cdef const uint32_t* lower = spelling.row("lower")
    cdef const uint32_t* marks = spelling.row("marks")
    cdef const uint32_t* guesses = lexical.row("cased_guess")
    cdef uint32_t n_kinds = len(label_kinds)
    cdef const uint8_t* kinds = flags_of(label_kinds, n_kinds)
    result = np.empty((N_ATTRIBUTES, n), np.uint32)
    cdef uint32_t* values = values_of(result, N_ATTRIBUTES * n)
    cdef uint32_t kind, met, auxiliary, mark
    with nogil:
        for sentence in range(n_sentences):
            start, end = bounds[sentence], bounds[sentence + 1]
            mark = 0 if marks[end - 1] & WORD_MARKS else lower[end - 1]
            met = auxiliary = 0
            for word in range(start, end):
                values[OPEN_AUXILIARY * n + word], values[LAST_MARK * n + word] = auxiliary, mark
                values[VERBS_AROUND * n + word] = met | (16 if word == start else 0)
                kind = kinds[guesses[word]] if guesses[word] < n_kinds else OTHER
                met |= kind
                if kind != OTHER:
                    auxiliary = lower[word] if kind == AUXILIARY else 0
            met = 0
            for word in range(end - 1, start - 1, -1):
                values[VERBS_AROUND * n + word] |= met << 2
                met |= kinds[guesses[word]] if guesses[word] < n_kinds else OTHER
    return ValueTable(ROWS, result, lexical)
