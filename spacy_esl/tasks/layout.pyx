"""Build rows of basic features from their names.

A word's feature is an attribute with an optional offset: "pos", "lower[-1]". A part has words in
several roles, and its features name them: "head.pos[1]". So a model's feature names say all that
must be computed for it, and nothing else is.
"""

import re
from functools import cache

import numpy as np

from spacy_esl.errors import EslError

# Values that no attribute is likely to have.
cdef uint32_t OUTSIDE = 0xFFFFFFFFU
cdef uint32_t ROOT = 0xFFFFFFFEU
cdef uint32_t NOBODY = 0xFFFFFFFDU


def window(attribute, *offsets):
    """The features that are an attribute at these offsets."""
    return [f"{attribute}[{offset}]" if offset else attribute for offset in offsets]


def in_role(role, features):
    return [f"{role}.{feature}" for feature in features]


@cache
def split_offset(feature):
    match = re.fullmatch(r"(.+)\[(-?\d{1,4})\]", feature)
    return (match[1], int(match[2])) if match else (feature, 0)


def word_rows(words, features, derived=None, int n_spare=0):
    """A row for each word, then `n_spare` to fill. `derived` has the task's own attributes."""
    cdef const int[::1] bounds = words.bounds
    cdef vector[const uint32_t*] attributes
    cdef vector[int] offsets
    cdef const uint32_t[::1] values
    held = []
    for feature in features:
        name, offset = split_offset(feature)
        values = derived[name] if derived and name in derived else words.attribute(name)
        if values.shape[0] != len(words):
            raise EslError(f"The attribute {name!r} needs a value for each word.")
        held.append(values)
        attributes.push_back(&values[0])
        offsets.push_back(offset)
    result = np.empty((len(words) + n_spare, len(features)), dtype=np.uint32)
    cdef uint32_t[:, ::1] rows = result
    cdef int sentence, word, k, other, start, end, width = offsets.size()
    with nogil:
        for sentence in range(bounds.shape[0] - 1):
            start, end = bounds[sentence], bounds[sentence + 1]
            for word in range(start, end):
                for k in range(width):
                    other = word + offsets[k]
                    rows[word, k] = attributes[k][other] if start <= other < end else OUTSIDE
    return result


@cache
def _plan(features, roles):
    places, sources, bounds = {}, [], [0]
    for role in roles:
        for feature in features[len(sources):]:
            if not feature.startswith(f"{role}."):
                break
            sources.append(places.setdefault(feature[len(role) + 1:], len(places)))
        bounds.append(len(sources))
    return list(places), sources, bounds


cdef class Layout:
    """Rows for the parts of some words. Features come role by role, in the roles' order."""

    def __init__(self, words, features, roles, derived=None):
        self.features = tuple(features)
        word_features, self.sources, self.role_bounds = _plan(self.features, tuple(roles))
        self.width = len(self.features)
        self.first_extra = self.sources.size()
        self.extras = self.features[self.first_extra:]
        self.n_words = len(words)
        self.root, self.nobody = self.n_words, self.n_words + 1
        by_word = word_rows(words, word_features, derived, 2)
        by_word[self.root], by_word[self.nobody] = ROOT, NOBODY
        self.by_word = by_word

    def rows(self, fillers, extras):
        """Rows from the words in `fillers[part, role]` and an array for each of the extras."""
        if fillers.shape[1] != self.role_bounds.size() - 1 or (
            fillers.size and not 0 <= fillers.min() <= fillers.max() <= self.nobody
        ):
            raise EslError("Every part needs a word, the root or nobody in each role.")
        result = np.empty((len(fillers), self.width), dtype=np.uint32)
        cdef const int[:, ::1] words = fillers
        cdef uint32_t[:, ::1] rows = result
        cdef int part, role
        with nogil:
            for part in range(words.shape[0]):
                for role in range(words.shape[1]):
                    self.fill(&rows[part, 0], role, words[part, role])
        for place, name in enumerate(self.extras, self.first_extra):
            result[:, place] = extras[name]
        return result
