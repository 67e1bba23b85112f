"""A string for each word, and the feature values that follow from it."""

from libc.stdint cimport int64_t, uint8_t, uint32_t
from libcpp.vector cimport vector

from spacy_esl._util.buffers cimport all_within, flags_of, ints_of, items
from spacy_esl.tasks.features.spelling cimport hash_text
from spacy_esl.tasks.value_table cimport ValueTable

from functools import cache

import numpy as np

from spacy_esl.errors import EslError
from spacy_esl.tasks.features.spelling import SPELLING, hash_strings, spell
from spacy_esl.tasks.value_table import row_numbers

cdef enum:
    MAX_CACHED = 1 << 16  # Strings in one `Lookup`.
    LONGEST_CACHED = 256  # Characters. That is room for a word's whole morphology.

cdef object INT32 = np.dtype(np.int32), UINT32 = np.dtype(np.uint32), BOOL = np.dtype(bool)
cdef dict SPELLING_ROWS = row_numbers(SPELLING)
cdef object empty = np.empty, contiguous = np.ascontiguousarray

ctypedef int64_t (*Reader)(str string, object argument) except? -1


cdef gather(Column column, Reader read, argument, dtype):
    """What `read` gives for each word's string. It reads the words or the strings, if fewer."""
    cdef const int* ids = column.checked_ids()
    cdef Py_ssize_t i, size = dtype.itemsize
    cdef vector[int64_t] by_string
    cdef int64_t value
    result = empty(column.n_words, dtype)
    cdef void* output = items(result, column.n_words, size)
    if len(column.strings) < column.n_words:
        for string in column.strings:
            by_string.push_back(read(string, argument))
    for i in range(column.n_words):
        value = read(column.strings[ids[i]], argument) if by_string.empty() else by_string[ids[i]]
        if size == 4:
            (<uint32_t*>output)[i] = <uint32_t>value
        elif size == 1:
            (<uint8_t*>output)[i] = <uint8_t>value
        else:
            (<int64_t*>output)[i] = value
    return result


cdef int64_t read_hash(str string, _) except? -1:
    return hash_text(string)


cdef int64_t read_known(str string, _) except? -1:
    return len(string) > 0


cdef int64_t read_equal(str string, other) except? -1:
    return string == other


cdef int64_t read_number(str string, table) except? -1:
    numbers, default = <tuple>table
    return numbers.get(string, default)


cdef int64_t read_cached(str string, argument) except? -1:
    cdef Lookup lookup = <Lookup>argument
    value = lookup.cache.get(string)
    if value is None:
        if len(lookup.cache) >= MAX_CACHED:
            lookup.cache.clear()
        value = int(lookup.function(string))
        if len(string) <= LONGEST_CACHED:
            lookup.cache[string] = value
    return value


cdef class Lookup:
    """A function from strings to integers or flags, applied to columns through a bounded cache."""

    def __init__(self, function, dtype=np.int32):
        self.function, self.dtype, self.cache = function, np.dtype(dtype), {}
        if self.dtype.kind not in "biu" or self.dtype.itemsize == 2:
            raise EslError(f"A lookup gives flags or integers of 1, 4 or 8 bytes, not {dtype}.")

    def __reduce__(self):
        return Lookup, (self.function, self.dtype)

    def __call__(self, Column column not None):
        return gather(column, read_cached, self, self.dtype)


cdef class Column:
    """A string for each word, kept as numbers into a list. The empty string means unknown.

    A column is never changed, so it keeps what is computed from it. Treat those arrays likewise.
    """

    def __init__(self, strings, ids):
        self.strings = strings if type(strings) is list else list(strings)
        self.ids = contiguous(ids, INT32)
        self.n_words = len(self.ids)
        self.first_id = ints_of(self.ids, self.n_words)
        self.derived = {}

    def __reduce__(self):
        return Column, (self.strings, self.ids)

    def __repr__(self):
        return f"Column.of({self.to_list()!r})"

    def __len__(self):
        return self.n_words

    cdef const int* checked_ids(self) except NULL:
        if not all_within(self.first_id, self.n_words, 0, len(self.strings)):
            raise EslError("A column's numbers must be places in its list of strings.")
        return self.first_id

    @staticmethod
    def of(strings):
        cdef dict numbers = {}
        ids = [numbers.setdefault(string, len(numbers)) for string in strings]
        return Column(list(numbers), ids)

    @staticmethod
    def from_keys(keys, name):
        """The column of `name(key)` for each key. Each distinct key is named once."""
        distinct, ids = np.unique(keys, return_inverse=True)
        return Column(list(map(name, distinct.tolist())), ids)

    @staticmethod
    def concatenate(columns):
        merged = Column.of([string for column in columns for string in column.strings])
        starts = np.cumsum([0] + [len(column.strings) for column in columns])
        ids = [merged.ids[start + column.ids] for start, column in zip(starts, columns)]
        return Column(merged.strings, np.concatenate(ids))

    def to_list(self):
        cdef const int* ids = self.checked_ids()
        return [self.strings[ids[i]] for i in range(self.n_words)]

    def take(self, index):
        return Column(self.strings, self.ids[index])

    def map(self, change):
        """The column of `change(string)` for each word."""
        if len(self.strings) > self.n_words:
            return Column(list(map(change, self.to_list())), np.arange(self.n_words, dtype=INT32))
        return Column(list(map(change, self.strings)), self.ids)

    def join(self, Column other not None):
        """Both columns' strings, with a tab between."""
        n = len(other.strings)
        keys = self.ids.astype(np.int64) * n + other.ids
        return Column.from_keys(keys, lambda k: f"{self.strings[k // n]}\t{other.strings[k % n]}")

    def or_else(self, Column other not None):
        """This column, with its gaps filled from another."""
        if self.n_words == other.n_words and not self.any_known():
            return other
        ids, is_known = self.ids.copy(), self.known()
        cdef int* merged = ints_of(ids, self.n_words)
        cdef const int* others = ints_of(other.ids, self.n_words)
        cdef const uint8_t* known = flags_of(is_known, self.n_words)
        cdef Py_ssize_t i, n_strings = len(self.strings)
        for i in range(self.n_words):
            if not known[i]:
                merged[i] = others[i] + n_strings
        return Column(self.strings + other.strings, ids)

    def where(self, kept):
        """This column, unknown wherever `kept` is false."""
        return Column([*self.strings, ""], np.where(kept, self.ids, len(self.strings)))

    def replaced(self, index, strings):
        """This column, with those strings at those places."""
        new, ids = Column.of(strings), self.ids.copy()
        ids[index] = new.ids + len(self.strings)
        return Column(self.strings + new.strings, ids)

    def compacted(self):
        """The same column, without the strings that no word has."""
        used = np.flatnonzero(np.bincount(self.ids, minlength=len(self.strings)))
        numbers = empty(len(self.strings), INT32)
        numbers[used] = np.arange(len(used))
        return Column(list(map(self.strings.__getitem__, used.tolist())), numbers.take(self.ids))

    def lookup(self, numbers, default=-1):
        """Each word's number in a table, int32[n_words]."""
        return gather(self, read_number, (numbers, default), INT32)

    def known(self):
        """Which words have a string, bool[n_words]."""
        return gather(self, read_known, None, BOOL)

    def any_known(self):
        cdef const int* ids = self.checked_ids()
        cdef Py_ssize_t i
        for i in range(self.n_words):
            if self.strings[ids[i]]:
                return True
        return False

    def all_known(self):
        cdef const int* ids = self.checked_ids()
        cdef Py_ssize_t i
        for i in range(self.n_words):
            if not self.strings[ids[i]]:
                return False
        return True

    def equals(self, string):
        """Which words have this string, bool[n_words]."""
        return gather(self, read_equal, string, BOOL)

    def matches(self, gold):
        """Which words have the same string in both columns, bool[n_words]."""
        numbers = {string: number for number, string in enumerate(gold.strings)}
        return self.lookup(numbers) == gold.lookup(numbers)

    def agreement(self, gold):
        """The share of the gold column's known strings that this one has too."""
        known = gold.known()
        return float((self.matches(gold) & known).sum() / max(known.sum(), 1))

    def counts(self):
        """How often each known string occurs, commonest first."""
        totals = {}
        counts = np.bincount(self.ids, minlength=len(self.strings))
        for number in np.flatnonzero(counts).tolist():
            string = self.strings[number]
            totals[string] = totals.get(string, 0) + int(counts[number])
        totals.pop("", None)
        return dict(sorted(totals.items(), key=lambda item: (-item[1], item[0])))

    @property
    def lower(self):
        """The column in lower case."""
        if "lower" not in self.derived:
            self.derived["lower"] = Column([string.lower() for string in self.strings], self.ids)
        return self.derived["lower"]

    def cached(self, compute):
        """`compute(self)`, which is kept for the next call with the same function."""
        if compute not in self.derived:
            self.derived[compute] = compute(self)
        return self.derived[compute]

    def hashes(self):
        """The feature value of each word's string, uint32[n_words]."""
        if "hashes" not in self.derived:
            self.derived["hashes"] = gather(self, read_hash, None, UINT32)
        return self.derived["hashes"]

    def spelling(self):
        """A table of `SPELLING`."""
        if "spelling" not in self.derived:
            values = spell(self.strings, self.lower.strings).take(self.ids, axis=1)
            self.derived["spelling"] = ValueTable(SPELLING_ROWS, values)
        return self.derived["spelling"]

    def morph_hashes(self, name):
        """The values of an attribute such as "morph:Case" in this morphology, uint32[n_words]."""
        if name not in self.derived:
            self.derived[name] = _morph_lookup(name.removeprefix("morph:"))(self)
        return self.derived[name]


def morph_value(feature, analysis):
    """A feature's value in an analysis such as "Case=Nom|Number=Sing", or else ""."""
    return f"|{analysis}".partition(f"|{feature}=")[2].partition("|")[0]


@cache
def _morph_lookup(feature):
    return Lookup(lambda analysis: hash_strings([morph_value(feature, analysis)])[0], UINT32)
