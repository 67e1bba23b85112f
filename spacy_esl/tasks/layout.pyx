"""Build rows of basic features from their names.

A word's feature is an attribute with an optional offset: "pos", "lower[-1]". A part has words in
several roles, and its features name them: "head.pos[1]". So a model's feature names say all that
must be computed for it, and nothing else is.
"""

from libcpp.algorithm cimport fill_n

from spacy_esl._util.buffers cimport all_within, checked_bounds, ints_of, values_of
from spacy_esl.tasks.value_table cimport ValueTable
from spacy_esl.tasks.word_table cimport WordTable

import re
from functools import cache, lru_cache

import numpy as np

from spacy_esl.errors import EslError

# Values that no attribute is likely to have.
cdef uint32_t OUTSIDE = 0xFFFFFFFFU
cdef uint32_t ROOT = 0xFFFFFFFEU
cdef uint32_t NOBODY = 0xFFFFFFFDU

cdef enum:
    MAX_OFFSET = 99

EACH_WORD = ("",)  # The roles of a part that is one word. Its features have no prefix.


def window(attribute, *offsets):
    """The features that are an attribute at these offsets."""
    return [f"{attribute}[{offset}]" if offset else attribute for offset in offsets]


def in_role(role, features):
    return [f"{role}.{feature}" for feature in features]


@cache
def split_offset(feature):
    """A word feature's attribute and offset."""
    match = re.fullmatch(r"(.+)\[(-?\d{1,4})\]", feature)
    return (match[1], int(match[2])) if match else (feature, 0)


cdef class Plan:
    """Feature names, resolved to places in a matrix of attributes."""

    def __init__(self, features, roles):
        self.features = features
        sources = []
        self.role_bounds.push_back(0)
        for role in roles:
            prefix = f"{role}." if role else ""
            for feature in features[len(sources):]:
                if not feature.startswith(prefix):
                    break
                sources.append(split_offset(feature.removeprefix(prefix)))
            self.role_bounds.push_back(len(sources))
        self.extras = features[len(sources):]
        self.attributes = tuple(dict.fromkeys([name for name, _ in sources]))
        self.padding = max([abs(offset) for _, offset in sources], default=0)
        if self.padding > MAX_OFFSET:
            raise EslError(f"A feature can look {MAX_OFFSET} words away, not {self.padding}.")
        width = len(self.attributes)
        self.deltas = [offset * width + self.attributes.index(name) for name, offset in sources]


@lru_cache(maxsize=512)
def plan_of(features, roles):
    """The plan of these tuples. Each model's is made once, when it is first used."""
    return Plan(features, roles)


cdef class Layout:
    """Rows for the parts of some words. Features come role by role, in the roles' order.

    `derived` has the task's own attributes, in a `ValueTable` or a dict. The rest are the words'.
    """

    def __init__(self, words, features, roles, derived=None):
        self.plan = plan_of(tuple(features), tuple(roles))
        self.features, self.extras = self.plan.features, self.plan.extras
        self.width = len(self.features)
        self.first_extra = self.plan.deltas.size()
        self.n_roles = self.plan.role_bounds.size() - 1
        self.role_bounds, self.deltas = self.plan.role_bounds.data(), self.plan.deltas.data()
        self.n_words = len(words)
        self.root, self.nobody = self.n_words, self.n_words + 1
        self.lay_out(words, derived)

    cdef int lay_out(self, words, derived) except -1:
        cdef vector[const uint32_t*] attributes
        cdef WordTable table = <WordTable?>words
        cdef ValueTable own = derived if isinstance(derived, ValueTable) else None
        if own is not None and own.n_words != self.n_words:
            raise EslError("Every attribute needs a value for each word.")
        cdef list kept = []
        cdef const uint32_t* values
        for name in self.plan.attributes:
            values = NULL
            if own is not None:
                values = own.find(name)
            elif derived and name in derived:
                array = derived[name]
                kept.append(array)  # A mapping may have made it just now.
                if len(array) != self.n_words:
                    raise EslError(f"The attribute {name!r} needs a value for each word.")
                values = values_of(array, self.n_words)
            attributes.push_back(values if values else table.values(name, kept))
        cdef const int* bounds = checked_bounds(table.bounds, self.n_words)
        cdef size_t sentence, word, k, n_sentences = table.n_sentences
        cdef size_t width = attributes.size(), gap = self.plan.padding * width
        cdef uint32_t* cell
        with nogil:
            self.matrix.resize((self.n_words + 2) * width + (n_sentences + 5) * gap)
            self.word_starts.resize(self.n_words + 2)
            cell = fill_n(self.matrix.data(), gap, OUTSIDE)
            for sentence in range(n_sentences):
                for word in range(bounds[sentence], bounds[sentence + 1]):
                    self.word_starts[word] = cell - self.matrix.data()
                    for k in range(width):
                        cell[k] = attributes[k][word]
                    cell += width
                cell = fill_n(cell, gap, OUTSIDE)
            self.word_starts[self.root] = cell - self.matrix.data() + gap
            cell = fill_n(cell, width + 2 * gap, ROOT)
            self.word_starts[self.nobody] = cell - self.matrix.data() + gap
            fill_n(cell, width + 2 * gap, NOBODY)
        return 0

    def rows(self, fillers, extras=None):
        """The parts' rows, uint32[n_parts, width].

        `fillers` is int32[n_parts, n_roles], and `extras` is a dict or a `ValueTable`, with a value
        for each part.
        """
        cdef Py_ssize_t part, role, n_parts = len(fillers)
        cdef const int* words = ints_of(fillers, fillers.size)
        if fillers.shape[1:] != (self.n_roles,) or not all_within(
            words, fillers.size, 0, self.nobody + 1
        ):
            raise EslError("Every part needs a word, the root or nobody in each role.")
        result = np.empty((n_parts, self.width), np.uint32)
        cdef uint32_t* rows = values_of(result, n_parts * self.width)
        with nogil:
            for part in range(n_parts):
                for role in range(self.n_roles):
                    self.fill(rows + part * self.width, role, words[part * self.n_roles + role])
        cdef const uint32_t* values
        cdef Py_ssize_t place
        for place, name in enumerate(self.extras, self.first_extra):
            if isinstance(extras, ValueTable) and extras.n_words == n_parts:
                values = (<ValueTable>extras).row(name)
                for part in range(n_parts):
                    rows[part * self.width + place] = values[part]
            else:
                result[:, place] = extras[name]
        return result


def word_rows(words, features, derived=None):
    """A row for each word, uint32[n_words, n_features]."""
    cdef Layout layout = Layout(words, features, EACH_WORD, derived)
    cdef Py_ssize_t word, n_rows = layout.n_words
    result = np.empty((n_rows, layout.width), np.uint32)
    cdef uint32_t* rows = values_of(result, n_rows * layout.width)
    with nogil:
        for word in range(layout.n_words):
            layout.fill(rows + word * layout.width, 0, word)
    return result
