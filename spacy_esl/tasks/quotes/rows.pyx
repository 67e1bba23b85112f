"""Rows of basic features, from plans that resolve each model's feature names once.

A row has the features of its part's words, role by role, and then those of the part itself. Only a
few words are in any part, so their features are computed on demand, where a `Layout` has them all.
"""

cimport cython
from libc.math cimport NAN

from spacy_esl._util.buffers cimport ints_of, items, values_of
from spacy_esl._util.polling cimport allow_interrupt
from spacy_esl.tasks.quotes.text cimport EVEN_ODDS, N_BINS, sentence_end, sentence_start
from spacy_esl.tasks.quotes.word_features cimport word_feature

from functools import lru_cache, partial

import numpy as np

from spacy_esl.errors import ModelError
from spacy_esl.tasks.layout import split_offset


@cython.final
cdef class FeaturePlan:
    """Where each value of a row comes from. A role's features start with its prefix."""

    def __init__(self, tuple prefixes, dict own_names, tuple features):
        cdef WordSource source
        self.width, self.attributes = len(features), []
        self.role_bounds.push_back(0)
        for prefix in prefixes:
            for feature in features[self.sources.size() :]:
                if not feature.startswith(prefix):
                    break
                name, source.offset = split_offset(feature.removeprefix(prefix))
                source.function, source.attribute = word_feature(name), 0
                if source.function == NULL:
                    if name not in self.attributes:
                        self.attributes.append(name)
                    source.attribute = self.attributes.index(name)
                self.sources.push_back(source)
            self.role_bounds.push_back(self.sources.size())
        self.first_own = self.sources.size()
        codes = {name: code for code, name in enumerate(own_names)}
        for feature in features[self.first_own :]:
            if feature not in codes:
                raise ModelError(
                    f"The model of quotations has the unknown feature {feature!r}. "
                    "Upgrade spacy-esl."
                )
            self.codes.push_back(codes[feature])


@cython.final
cdef class FeatureTable:
    """The names of one kind of part's own features. Its module has a function for each."""

    def __init__(self, *prefixes):
        self.needs = {}
        self.plan = lru_cache(maxsize=64)(partial(FeaturePlan, prefixes, self.needs))

    def add(self, str name, str needs=""):
        """Number the next feature. It may need "tags", "trees" or "boundaries" of a text."""
        self.needs[name] = needs

    def names(self, Text text not None):
        """The features that this text can supply."""
        supplied = {
            "": True,
            "tags": text.has_tags,
            "trees": text.has_trees,
            "boundaries": text.has_boundaries,
        }
        return [name for name, needs in self.needs.items() if supplied[needs]]


@cython.final
cdef class RowWriter:
    """A plan, bound to a text."""

    def __init__(self, Text text not None, FeatureTable table not None, features):
        self.text, self.plan = text, table.plan(tuple(features))
        self.held = [text.words.attribute(name) for name in self.plan.attributes]
        for values in self.held:
            self.attributes.push_back(values_of(values, text.n_words))
        self.row.resize(self.plan.width + 1)


cdef object empty_rows(RowWriter writer, Py_ssize_t n_rows):
    return np.empty((n_rows, writer.plan.width), np.uint32)


cdef RowWriter writer_for(Text text, FeatureTable table, Scorer scorer, int n_labels):
    """A writer of the rows that a scorer with so many labels takes."""
    if scorer is None or scorer.n_labels != n_labels:
        raise ModelError("A model of quotations has the wrong number of labels.")
    return RowWriter(text, table, scorer.features)


cdef FeatureTable TOKENS = FeatureTable("")


def token_rows(Text text not None, features):
    """uint32[n_words, n_features]: the rows of a token classifier."""
    cdef RowWriter writer = RowWriter(text, TOKENS, features)
    result = empty_rows(writer, text.n_words)
    cdef uint32_t* rows = values_of(result, result.size)
    cdef Py_ssize_t word
    with nogil:
        for word in range(text.n_words):
            writer.fill(rows + word * writer.plan.width, 0, word)
    return result


cdef inline bint is_near_cue(Text text, int word) noexcept nogil:
    return text.cues.next(sentence_start(text, word)) < sentence_end(text, word)


def near_cues(Text text not None):
    """bool[n_words]: which words are in a sentence that has a likely cue."""
    return np.array([is_near_cue(text, word) for word in range(text.n_words)], bool)


def token_margins(Text text not None, Scorer scorer not None, bint needs_cue=False):
    """float32[n_words]: how far a token classifier puts "yes" ahead, per template.

    With `needs_cue`, words that are not `near_cues` get NaN, which falls in the lowest bin.
    """
    cdef RowWriter writer = writer_for(text, TOKENS, scorer, 2)
    result = np.empty(text.n_words, np.float32)
    cdef float* margins = <float*>items(result, text.n_words, sizeof(float))
    cdef float n_templates = max(len(scorer.templates), 1)
    cdef YesOrNo scores
    cdef int word
    with nogil:
        for word in range(text.n_words):
            allow_interrupt(word + 1)
            if needs_cue and not is_near_cue(text, word):
                margins[word] = NAN
                continue
            writer.fill(writer.row.data(), 0, word)
            scores = score_both(scorer, writer.row.data())
            margins[word] = (scores.yes - scores.no) / n_templates
    return result


def score_bins(margins, scale):
    """int32[n]: the bins of float32 margins, given the slope and intercept of their log odds."""
    cdef float slope, intercept, place
    slope, intercept = scale
    slope, intercept = 2 * slope, 2 * intercept + <int>EVEN_ODDS
    cdef Py_ssize_t k, n = len(margins)
    cdef const float* values = <float*>items(margins, n, sizeof(float))
    result = np.empty(n, np.int32)
    cdef int* bins = ints_of(result, n)
    for k in range(n):
        place = values[k] * slope + intercept
        bins[k] = <int>min(place, <float>(N_BINS - 1)) if place > 0 else 0
    return result
