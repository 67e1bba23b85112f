"""The part of `Words` that every prediction uses: reading annotation, and adding to it."""

from spacy_esl._util.buffers cimport ints_of, values_of
from spacy_esl.tasks.value_table cimport ValueTable

import numpy as np

from spacy_esl.errors import EslError
from spacy_esl.tasks.features.spelling import SPELLING, hash_numbers
from spacy_esl.tasks.features.tree import are_heads

cdef frozenset IS_SPELLING = frozenset(SPELLING)
cdef object INT32 = np.dtype(np.int32), UINT32 = np.dtype(np.uint32)
cdef object contiguous = np.ascontiguousarray


cdef bint are_rising(const int* numbers, Py_ssize_t n) noexcept:
    cdef Py_ssize_t i
    for i in range(1, n):
        if numbers[i - 1] >= numbers[i]:
            return False
    return True


cdef class WordTable:
    """Annotation by name. No name is used by more than one of `columns`, `numbers` and `spans`."""

    def __init__(self, bounds, columns, heads=None, numbers=(), spans=()):
        self.bounds, self.n_sentences = contiguous(bounds, INT32), len(bounds) - 1
        cdef const int* starts = ints_of(self.bounds, self.n_sentences + 1)
        if self.n_sentences < 0 or starts[0] or not are_rising(starts, self.n_sentences + 1):
            raise EslError("Sentences must cover all the words, and none may be empty.")
        self.n_words = starts[self.n_sentences]
        self.columns, self.numbers = self.extended({}, columns), self.extended({}, numbers)
        self.heads, self.spans = None if heads is None else self.checked(heads), dict(spans)

    def __reduce__(self):
        fields = self.bounds, self.columns, self.heads, self.numbers, self.spans
        return type(self), fields, (None, {"_first_copies": self._first_copies})

    def __len__(self):
        return self.n_words

    def __getitem__(self, name):
        """A column. One that is absent reads as unknown throughout."""
        return self.column(name)

    def has(self, name):
        """Whether there are such numbers or spans, or such a column with something known."""
        if name in self.columns:
            return self.columns[name].any_known()
        return name in self.numbers or name in self.spans

    def attribute(self, str name not None):
        """A feature value for each word, uint32[n_words].

        The name is one of `SPELLING`, of the columns or of the numbers, or it picks out a
        morphological feature, as "morph:Case" does. Numbers of uint32 are values already.
        """
        return self.column("form").spelling()[name] if name in IS_SPELLING else self.array_of(name)

    def with_columns(self, columns):
        cdef WordTable words = self.copy()
        words.columns = self.extended(self.columns, columns)
        if "form" in columns:
            words._first_copies = None
        return words

    def with_numbers(self, numbers):
        cdef WordTable words = self.copy()
        words.numbers = self.extended(self.numbers, numbers)
        return words

    def with_spans(self, spans):
        cdef WordTable words = self.copy()
        words.spans = {**self.spans, **spans}
        return words

    def with_heads(self, heads):
        cdef WordTable words = self.copy()
        words.heads = self.checked(heads)
        return words

    def with_bounds(self, bounds):
        """The same words in other sentences, and so without heads."""
        return type(self)(bounds, self.columns, None, self.numbers, self.spans)

    def without(self, names):
        """These words less some columns, numbers or spans. Heads go with "dep"."""
        cdef WordTable words = self.copy()
        words.columns, words.numbers = self.columns.copy(), self.numbers.copy()
        words.spans = self.spans.copy()
        for name in names:
            words.columns.pop(name, None)
            words.numbers.pop(name, None)
            words.spans.pop(name, None)
            if name == "dep":
                words.heads = None
        return words

    cdef const uint32_t* values(self, str name, list kept) except NULL:
        """The same as `attribute`. They last for as long as the list `kept` does."""
        cdef Column forms
        if name in IS_SPELLING:
            forms = self.column("form")
            kept.append(forms.derived.get("spelling") or forms.spelling())
            return (<ValueTable?>kept[len(kept) - 1]).row(name)
        array = self.array_of(name)
        kept.append(array)
        return values_of(array, self.n_words)

    cdef array_of(self, str name):
        if name in self.numbers:
            numbers = self.numbers[name]
            # An unpickled array has a dtype that is equal, but another object.
            are_values = numbers.dtype is UINT32 or numbers.dtype == UINT32
            return numbers if are_values else hash_numbers(numbers)
        if name not in self.columns and name.startswith("morph:"):
            return self.column("morph").morph_hashes(name)
        cdef Column column = self.column(name)
        hashes = column.derived.get("hashes")
        return column.hashes() if hashes is None else hashes

    cdef Column column(self, name):
        found = self.columns.get(name)
        return Column([""], np.zeros(self.n_words, np.int32)) if found is None else found

    cdef WordTable copy(self):
        cdef WordTable words = WordTable.__new__(type(self))
        words.bounds, words.n_sentences, words.n_words = self.bounds, self.n_sentences, self.n_words
        words.columns, words.heads = self.columns, self.heads
        words.numbers, words.spans = self.numbers, self.spans
        words._first_copies = self._first_copies
        return words

    cdef dict extended(self, dict annotation, additions):
        annotation = annotation.copy()
        annotation.update(additions)
        for name in additions:
            if len(annotation[name]) != self.n_words:
                n_values = len(annotation[name])
                raise EslError(f"{name!r} has {n_values} values for {self.n_words} words.")
        return annotation

    cdef checked(self, heads):
        if not are_heads(self.bounds, heads):
            raise EslError("Every word needs a head within its sentence.")
        return heads
