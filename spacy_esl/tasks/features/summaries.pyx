"""Look words up in lexicons, and turn what is found into basic features."""

cimport cython
from libc.stdint cimport uint32_t
from libcpp.vector cimport vector

from spacy_esl._util.buffers cimport all_within, ints_of, values_of
from spacy_esl.tasks.column cimport Column
from spacy_esl.tasks.value_table cimport ValueTable

import numpy as np

from spacy_esl.errors import EslError
from spacy_esl.tasks.value_table import row_numbers


cdef struct Summary:
    # All are 0 for an unknown key.
    uint32_t seen  # A hash of the set of labels that the key had.
    uint32_t likeliest  # Its commonest label, counting from 1.
    uint32_t count


cdef enum:
    WORD, FAMILIARITY, SEEN, LIKELIEST
    FORM_SEEN, ENDING, GUESS, STEM1_LABEL, STEM2_LABEL, STEM3_LABEL, TAIL_LABEL
    FINE, FINE_SEEN
    USUAL_TAG, TAGS_SEEN
    N_ATTRIBUTES

cdef enum:
    N_ENDINGS = 4
    N_PARTS = 4
    APART = 1 << 16  # Keeps two sets of labels from sharing values.

# Saved models rely on these attributes' values. Those after the first four need other lexicons.
ATTRIBUTES = (
    "word", "familiarity", "seen", "likeliest",
    "form_seen", "ending", "guess", "stem1_label", "stem2_label", "stem3_label", "tail_label",
    "fine", "fine_seen",
    "usual_tag", "tags_seen",
)
cdef dict ROWS = row_numbers(ATTRIBUTES)
FINE_OFFSET = APART
ENDINGS = ("suffix4", "suffix3", "suffix2", "suffix1")
PARTS = ("stem1", "stem2", "stem3", "tail")  # Of a word, which may be words themselves.


cdef inline uint32_t mixed_in(uint32_t key, uint32_t value) noexcept nogil:
    return (key ^ (key >> 15)) * 0x85EBCA6BU + value


cdef inline uint32_t finished(uint32_t key) noexcept nogil:
    return key * 0x9E3779B1U


cdef inline uint32_t in_context(
    const uint32_t* values, const vector[const uint32_t*]& context, Py_ssize_t word
) noexcept nogil:
    """What `mix` gives for one word."""
    cdef uint32_t key = values[word]
    cdef size_t k
    for k in range(context.size()):
        key = mixed_in(key, context[k][word])
    return key if context.empty() else finished(key)


def mix(first, *others):
    """One key for each word from several values, all uint32[n_words]."""
    if not others:
        return first
    cdef Py_ssize_t i, n = len(first)
    result = first.copy()
    cdef uint32_t* keys = values_of(result, n)
    cdef const uint32_t* values
    for other in others:
        values = values_of(other, n)
        for i in range(n):
            keys[i] = mixed_in(keys[i], values[i])
    for i in range(n):
        keys[i] = finished(keys[i])
    return result


def lexicon_keys(name, words, context):
    """The keys that a lexicon has the words under: a list of uint32[n_words], the best first."""
    spelling = words["form"].spelling()
    if name == "ending":
        return [mix(spelling[ending], spelling["case"]) for ending in ENDINGS]
    return [mix(spelling["form" if name == "form" else "lower"], *context)]


@cython.final
cdef class KeyIndex:
    """Finds hashes in a sorted list. They are spread evenly, so the top bits say where to look."""

    def __init__(self, keys):
        n_bits = min(len(keys).bit_length() + 1, 24)
        self.array, self.n_keys, self.shift = keys, len(keys), 32 - n_bits
        cdef const uint32_t* first = values_of(keys, self.n_keys)
        self.keys.assign(first, first + self.n_keys)
        self.keys.resize(self.n_keys + 2)
        self.starts.assign((1 << n_bits) + 1, 0)
        cdef size_t i
        for i in range(self.n_keys):
            self.starts[(first[i] >> self.shift) + 1] += 1
        for i in range(1, self.starts.size()):
            self.starts[i] += self.starts[i - 1]

    def __reduce__(self):
        return KeyIndex, (self.array,)

    def look_up(self, wanted, table):
        """Each key's item in a table of 4-byte items, which ends with one for absent keys."""
        cdef Py_ssize_t i, n = len(wanted)
        cdef const uint32_t* keys = values_of(wanted, n)
        cdef const uint32_t* items = values_of(table, self.n_keys + 1)
        result = np.empty(n, table.dtype)
        cdef uint32_t* found = values_of(result, n)
        with nogil:
            for i in range(n):
                found[i] = items[self.place(keys[i])]
        return result

    def find(self, wanted):
        """Each key's place, int32[n]. Those that are absent share the one past the end."""
        cdef Py_ssize_t i, n = len(wanted)
        wanted = np.ascontiguousarray(wanted)
        cdef const uint32_t* keys = values_of(wanted, n)
        result = np.empty(n, np.int32)
        cdef int* places = ints_of(result, n)
        with nogil:
            for i in range(n):
                places[i] = self.place(keys[i])
        return result


@cython.final
cdef class Summaries:
    """What a lexicon says of its keys.

    `table` is uint32[fold, key, 3], with a last key for all unknown ones. For training words,
    `folds` has the fold of each. New text has just one.
    """

    cdef readonly object table, folds
    cdef KeyIndex index
    cdef const Summary* summaries
    cdef const int* fold_of
    cdef size_t fold_size

    def __init__(self, KeyIndex index not None, table, folds=None):
        self.index, self.table, self.folds = index, table, folds
        self.fold_size = index.n_keys + 1
        self.summaries = <const Summary*>values_of(table, max(len(table), 1) * self.fold_size * 3)
        if folds is not None:
            self.fold_of = ints_of(folds, len(folds))
            if not all_within(self.fold_of, len(folds), 0, len(table)):
                raise EslError("Every fold needs a table of summaries.")

    def __reduce__(self):
        return Summaries, (self.index, self.table, self.folds)

    cdef inline const Summary* find(self, uint32_t key, Py_ssize_t word) noexcept nogil:
        cdef size_t fold = self.fold_of[word] if self.fold_of else 0
        return &self.summaries[fold * self.fold_size + self.index.place(key)]

    def of(self, keys):
        """Each key's set of labels, likeliest label and count, uint32[3, n]."""
        return self.table[0 if self.folds is None else self.folds, self.index.find(keys)].T


def lexical_attributes(dict summaries, words, list context):
    """A table of `ATTRIBUTES`, from the lexicons' summaries by name.

    Those whose lexicons are missing are 0 throughout.
    """
    cdef Py_ssize_t word, k, n = len(words)
    for each in summaries.values():
        if each.folds is not None and len(each.folds) != n:
            raise EslError("Expected a fold for each word.")
    cdef Summaries by_lower = <Summaries?>summaries["lower"]
    cdef Summaries by_form = summaries.get("form"), by_ending = summaries.get("ending")
    cdef Summaries by_fine = summaries.get("fine"), by_tags = summaries.get("tags")
    cdef bint guesses = by_form is not None and by_ending is not None
    cdef Column forms = words["form"]
    cdef ValueTable spelling = forms.spelling()
    cdef const uint32_t* lower = spelling.row("lower")
    cdef const uint32_t* cased = spelling.row("form")
    cdef const uint32_t* cases = spelling.row("case")
    cdef vector[const uint32_t*] contexts, endings, parts
    for array in context:
        contexts.push_back(values_of(array, n))
    for ending, stem in zip(ENDINGS, PARTS) if guesses else ():
        endings.push_back(spelling.row(ending))
        parts.push_back(spelling.row(stem))

    cdef uint32_t key, part
    result = np.zeros((N_ATTRIBUTES, n), np.uint32)
    cdef uint32_t* values = values_of(result, N_ATTRIBUTES * n)
    cdef uint32_t* own
    cdef const Summary* found
    # Where the form alone decides, a word copies the values of the first with that form.
    cdef const int* form_ids = forms.checked_ids()
    cdef vector[int] first_with
    if not context and by_lower.folds is None and len(forms.strings) < n:
        first_with.assign(len(forms.strings), -1)
    with nogil:
        for word in range(n):
            own = values + word
            if not first_with.empty():
                if first_with[form_ids[word]] >= 0:
                    for k in range(N_ATTRIBUTES):
                        own[k * n] = values[k * n + first_with[form_ids[word]]]
                    continue
                first_with[form_ids[word]] = word
            key = in_context(lower, contexts, word)
            found = by_lower.find(key, word)
            own[WORD * n] = lower[word] if found.count else 0
            own[FAMILIARITY * n] = familiarity(found.count)
            own[SEEN * n], own[LIKELIEST * n] = found.seen, found.likeliest
            if guesses:
                for k in range(N_ENDINGS):
                    if not own[ENDING * n]:
                        part = finished(mixed_in(endings[k][word], cases[word]))
                        own[ENDING * n] = by_ending.find(part, word).likeliest
                for k in range(N_PARTS):
                    part = in_context(parts[k], contexts, word)
                    own[(STEM1_LABEL + k) * n] = by_lower.find(part, word).likeliest
                found = by_form.find(in_context(cased, contexts, word), word)
                own[FORM_SEEN * n] = found.seen
                own[GUESS * n] = found.likeliest or own[LIKELIEST * n] or own[ENDING * n]
            if by_fine is not None:  # With morphology, it shows agreement before that is predicted.
                found = by_fine.find(key, word)
                own[FINE * n] = found.likeliest or own[GUESS * n] * APART
                own[FINE_SEEN * n] = found.seen
            if by_tags is not None:  # Of the tags that a chunker reads, which may be wrong.
                found = by_tags.find(key, word)
                own[USUAL_TAG * n], own[TAGS_SEEN * n] = found.likeliest, found.seen
    return ValueTable(ROWS, result)


cdef inline uint32_t familiarity(uint32_t count) noexcept nogil:
    if count < 2:
        return count
    return 2 if count < 4 else 3 if count < 8 else 4
