cimport cython
from libc.stdint cimport int64_t
from libcpp.vector cimport vector

from spacy_esl.tasks.features.punctuation.tokens cimport PositionIndex
from spacy_esl.tasks.quotes.dialogue cimport Dialogue, Tie
from spacy_esl.tasks.quotes.text cimport Text

cdef enum:
    FIRST_NAME = 1 << 29  # Entities from here up are names, and those below are clusters.


cdef struct Speaker:
    int cue  # Its own, or -1.
    int standing  # How far it falls short of the best in its sentence, and how many come before it.
    Tie tie


@cython.final
cdef class MentionIndex:
    cdef vector[int64_t] keys  # Sorted: the entity in the high half, and the word in the low.

    cdef int rank(self, int entity, int place) noexcept nogil
    cdef int count(self, int entity, int start, int end) noexcept nogil
    cdef int first(self, int entity, int start, int end) noexcept nogil
    cdef int last(self, int entity, int start, int end) noexcept nogil


@cython.final
cdef class SpeakerEntities:
    cdef readonly vector[int] by_word
    cdef vector[char] has_clusters  # By document.
    cdef MentionIndex in_tags  # Probable speakers in narration.
    cdef MentionIndex in_speech
    cdef MentionIndex vocatives  # Those in speech that have punctuation on both sides.

    cdef inline bint is_in_cluster(self, int word) noexcept nogil:
        return self.by_word[word] < FIRST_NAME

    cdef int _name_words(self, Text text, const int* clusters) except -1 nogil
    cdef int _index_mentions(self, Text text) except -1 nogil


@cython.final
cdef class Speakers:
    cdef readonly Text text
    cdef Dialogue dialogue
    cdef readonly SpeakerEntities entities
    cdef PositionIndex all
    cdef PositionIndex narrated  # Those outside the likely pieces.
    cdef PositionIndex probable, sure  # Of these, from FEATURE_THRESHOLD and from EVEN_ODDS up.
    cdef vector[Speaker] records  # One for each of `all`.

    cdef inline const Speaker* at(self, int word) noexcept nogil:
        return &self.records[self.all.count(0, word)]

    cdef int offer(self, int start, int end, vector[int]& words) except -1 nogil
    cdef void _index(self) noexcept nogil
    cdef int _describe(self) except -1 nogil
