"""Choose a lemma only once for each form with the same tags."""

from libc.stdint cimport uint32_t, uint64_t
from libcpp.vector cimport vector

from spacy_esl._util.buffers cimport checked_bounds, ints_of, values_of
from spacy_esl.tasks.column cimport Column

import numpy as np

cdef enum:
    MAX_CACHED = 1 << 16
    LONGEST_CACHED = 64  # In characters.
    LONGEST_CHAIN = 16  # A form with more contexts than this may be looked up again.

cdef uint64_t MULTIPLIER = 0x9E3779B97F4A7C15ULL
cdef object INT32 = np.dtype(np.int32), empty = np.empty


cdef vector[uint64_t] contexts_of(words, names) except *:
    """For each word, a hash of these attributes and of whether it starts a sentence."""
    cdef Py_ssize_t i, n = len(words)
    cdef const int* bounds = checked_bounds(words.bounds, n)
    cdef vector[uint64_t] contexts = vector[uint64_t](n)
    cdef const uint32_t* values
    for i in range(len(words.bounds) - 1):
        contexts[bounds[i]] = MULTIPLIER
    for name in names:
        attribute = words.attribute(name)
        values = values_of(attribute, n)
        for i in range(n):
            contexts[i] = (contexts[i] ^ (contexts[i] >> 32) ^ values[i]) * MULTIPLIER
    return contexts


def cached_lemmas(dict cache not None, words, names, choose):
    """The column of lemmas, which depend only on a word's form, these attributes and being first.

    `choose` gives the lemmas at some places, int32[n]. The cache is emptied when it is full.
    """
    cdef Column forms = words["form"]
    cdef const int* form_ids = forms.checked_ids()
    cdef vector[uint64_t] contexts = contexts_of(words, names)
    result = empty(forms.n_words, INT32)
    cdef int* ids = ints_of(result, forms.n_words)
    # The first words with each context are chained by form.
    cdef vector[int] latest = vector[int](len(forms.strings), -1)
    cdef vector[int] earlier = vector[int](forms.n_words)
    cdef list lemmas = [], missing = [], keys = []
    cdef int word, same, n_compared
    for word in range(forms.n_words):
        same, n_compared = latest[form_ids[word]], 0
        while same >= 0 and contexts[same] != contexts[word] and n_compared < LONGEST_CHAIN:
            same, n_compared = earlier[same], n_compared + 1
        if same >= 0 and contexts[same] == contexts[word]:
            ids[word] = ids[same]
            continue
        earlier[word], latest[form_ids[word]] = latest[form_ids[word]], word
        ids[word] = len(lemmas)
        key = forms.strings[form_ids[word]], contexts[word]
        lemma = cache.get(key)
        lemmas.append(lemma)
        if lemma is None:
            missing.append(word)
            keys.append(key)
    if missing:
        for word, key, lemma in zip(missing, keys, choose(np.array(missing, INT32))):
            lemmas[ids[word]] = lemma
            if len(cache) >= MAX_CACHED:
                cache.clear()
            if len(key[0]) <= LONGEST_CACHED:
                cache[key] = lemma
    return Column(lemmas, result)
