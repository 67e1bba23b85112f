"""Find names among words: those on a list, and those that their document has elsewhere.

A name's key is a hash of its words' hashes. Saved gazetteers rely on those keys.
"""

from libc.stdint cimport uint8_t, uint32_t
from libcpp.unordered_map cimport unordered_map
from libcpp.vector cimport vector

from spacy_esl._util.buffers cimport all_within, checked_bounds, flags_of, ints_of, items, values_of
from spacy_esl.decode.segments cimport FIRST, LAST, N_PLACES, ONLY, OUTSIDE, Segment, word_label
from spacy_esl.tasks.features.summaries cimport KeyIndex

import numpy as np

cdef enum:
    LONGEST = 12  # In words. No longer name is sought.
    NO_HINT = -1
    PREFIX = -1  # In place of a name's number: a longer name starts with these words.

cdef float LEAST_VOTE = 0.1  # That of a mention with no margin. One beyond doubt has 1 more.


cdef inline uint32_t extended(uint32_t key, uint32_t word) noexcept nogil:
    return ((key ^ (key >> 15)) * 0x85EBCA6BU + word) * 0x9E3779B1U


def prefix_keys(hashes, bounds):
    """The key of each word's name up to and including that word, uint32[n_words]."""
    cdef Py_ssize_t name, word, n = len(hashes)
    cdef const uint32_t* words = values_of(hashes, n)
    cdef const int* starts = checked_bounds(bounds, n)
    result = np.empty(n, np.uint32)
    cdef uint32_t* keys = values_of(result, n)
    cdef uint32_t key
    for name in range(len(bounds) - 1):
        key = 0
        for word in range(starts[name], starts[name + 1]):
            key = extended(key, words[word])
            keys[word] = key
    return result


def find_listed(KeyIndex index not None, lists, hashes, bounds):
    """For each word of a longest match, `N_PLACES * lists + place`, and else 0, uint32[n_words].

    `lists` has a bit for each list that a key is on. It is 0 for a key that is only a prefix.
    """
    cdef Py_ssize_t n = len(hashes), n_sentences = len(bounds) - 1
    cdef const uint32_t* words = values_of(hashes, n)
    cdef const uint32_t* on_lists = values_of(lists, index.n_keys)
    cdef const int* starts = checked_bounds(bounds, n)
    result = np.zeros(n, np.uint32)
    cdef uint32_t* values = values_of(result, n)
    cdef Segment match
    cdef uint32_t key
    cdef int sentence, word, place
    with nogil:
        for sentence in range(n_sentences):
            match.end = starts[sentence]
            while match.end < starts[sentence + 1]:
                match, key = Segment(match.end, match.end + 1, OUTSIDE, 0), 0
                for word in range(match.start, min(match.start + LONGEST, starts[sentence + 1])):
                    key = extended(key, words[word])
                    place = index.place(key)
                    if place == index.n_keys:
                        break
                    if on_lists[place]:
                        match.end, match.label = word + 1, on_lists[place]
                if match.label != OUTSIDE:
                    for word in range(match.start, match.end):
                        values[word] = word_label(&match, word) + N_PLACES - 1
    return result


cdef class Ballot:
    """The votes that a document's mentions cast for the types of their names."""

    cdef const uint32_t* words
    cdef const int* labels
    cdef const float* margins
    cdef const uint8_t* shortens
    cdef int n_types
    cdef unordered_map[uint32_t, int] numbers  # Of the names, by key.
    cdef vector[float] votes  # [name, type]

    cdef int count(self, int first, int limit) except -1 nogil:
        """Forget any earlier votes, and count those of the entities among these words."""
        cdef int word, kind, start = first
        cdef float weight
        if not self.numbers.empty():
            self.numbers.clear()
            self.votes.clear()
        for word in range(first, limit):
            if self.labels[word] == OUTSIDE:
                continue
            if opens(self.labels[word]):
                start = word
            if closes(self.labels[word]) and word - start < LONGEST:
                kind, weight = (self.labels[word] - 1) // N_PLACES, LEAST_VOTE + self.margins[word]
                self.vote(start, word + 1, kind, weight)
                if word > start and self.shortens[2 * kind]:
                    self.vote(start, start + 1, kind, weight)
                if word > start and self.shortens[2 * kind + 1]:
                    self.vote(word, word + 1, kind, weight)
        return 0

    cdef int vote(self, int start, int end, int kind, float weight) except -1 nogil:
        cdef uint32_t key = 0
        cdef int word
        for word in range(start, end):
            key = extended(key, self.words[word])
            if not self.numbers.count(key):
                self.numbers[key] = PREFIX
        if self.numbers[key] == PREFIX:
            self.numbers[key] = self.votes.size() // self.n_types
            self.votes.resize(self.votes.size() + self.n_types)
        self.votes[<size_t>self.numbers[key] * self.n_types + kind] += weight
        return 0

    cdef Segment longest_name(self, int start, int limit) noexcept nogil:
        """The longest that starts at a word and cuts no entity, with its best type and votes."""
        cdef Segment match = Segment(start, start + 1, OUTSIDE, 0)
        cdef uint32_t key = 0
        cdef int word, kind, name = PREFIX
        if self.labels[start] != OUTSIDE and not opens(self.labels[start]):
            return match
        for word in range(start, limit):
            key = extended(key, self.words[word])
            if not self.numbers.count(key):
                break
            if self.labels[word] == OUTSIDE or closes(self.labels[word]):
                if self.numbers[key] != PREFIX:
                    match.end, name = word + 1, self.numbers[key]
        if name != PREFIX:
            for kind in range(self.n_types):
                if self.votes[<size_t>name * self.n_types + kind] > match.score:
                    match.label = 1 + kind
                    match.score = self.votes[<size_t>name * self.n_types + kind]
        return match


cdef inline bint opens(int label) noexcept nogil:
    return (label - 1) % N_PLACES in (FIRST, ONLY)


cdef inline bint closes(int label) noexcept nogil:
    return (label - 1) % N_PLACES in (LAST, ONLY)


def consistent_labels(
    hashes, bounds, is_first, labels, margins, shortens, float to_retype, float to_add
):
    """The label that each word's name mostly has in its document, or -1, and a bonus for that.

    They are int32[n_words] and float32[n_words]. `is_first` marks the words that start documents,
    and may be None. `margins` are from 0 to 1. `shortens` is bool[n_types, 2]: whether a name's
    first word, and its last, may stand for it. The bonus is `to_retype` for the words of an entity,
    and up to `to_add` for others.
    """
    cdef Py_ssize_t n = len(hashes), n_sentences = len(bounds) - 1
    cdef const int* starts = checked_bounds(bounds, n)
    cdef const uint8_t* firsts = NULL
    if is_first is not None:
        firsts = flags_of(is_first, n)
    cdef Ballot ballot = Ballot.__new__(Ballot)
    ballot.words, ballot.labels = values_of(hashes, n), ints_of(labels, n)
    ballot.margins = <float*>items(margins, n, sizeof(float))
    ballot.n_types = len(shortens)
    ballot.shortens = flags_of(shortens, 2 * ballot.n_types)
    if not all_within(ballot.labels, n, OUTSIDE, 1 + N_PLACES * ballot.n_types):
        raise ValueError("Expected a known label for each word.")
    hint_array, bonus_array = np.empty(n, np.int32), np.zeros(n, np.float32)
    cdef int* hints = ints_of(hint_array, n)
    cdef float* bonuses = <float*>items(bonus_array, n, sizeof(float))
    cdef Segment match
    cdef int sentence, word, following = 0
    with nogil:
        for sentence in range(n_sentences):
            if sentence == following:
                following += 1
                while following < n_sentences and not (firsts and firsts[starts[following]]):
                    following += 1
                ballot.count(starts[sentence], starts[following])
            match.end = starts[sentence]
            while match.end < starts[sentence + 1]:
                match = ballot.longest_name(match.end, starts[sentence + 1])
                if match.label == OUTSIDE:
                    hints[match.start] = NO_HINT
                    continue
                for word in range(match.start, match.end):
                    hints[word] = word_label(&match, word)
                    if ballot.labels[word] == OUTSIDE:
                        bonuses[word] = to_add * min(match.score, 1)
                    else:
                        bonuses[word] = to_retype
    return hint_array, bonus_array
