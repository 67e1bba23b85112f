"""The candidate speakers, and the entities that they stand for.

A speaker is one word here. Its whole span is found once it has been chosen.
"""

cimport cython
from libcpp.algorithm cimport lower_bound, sort, unique

from spacy_esl._util.buffers cimport ints_of
from spacy_esl.tasks.features.punctuation.tokens cimport (
    CAPITALIZED, NUMBER, document_end, document_start, kind_at,
)
from spacy_esl.tasks.quotes.rows cimport NO_WORD
from spacy_esl.tasks.quotes.text cimport (
    EVEN_ODDS, FEATURE_THRESHOLD, SPEAKER, bin_of, combined, last_in_sentence, next_in_sentence,
    sentence_end, word_of,
)

import numpy as np

from spacy_esl.errors import EslError

cdef enum:
    CANDIDATE_THRESHOLD = 11  # The lowest score bin of a speaker.
    REACH = 1500  # Words between a piece and its speaker.


def cluster_numbers(words):
    """int32[n_words]: the cluster of the innermost mention around each word, or -1."""
    cdef int k, word, size, n = len(words)
    result = np.full(n, -1, np.int32)
    mentions = words.spans.get("clusters")
    if mentions is None:
        return result
    cdef int* clusters = ints_of(result, n)
    cdef const int* starts = ints_of(mentions.starts, len(mentions))
    cdef const int* ends = ints_of(mentions.ends, len(mentions))
    cdef const int* numbers = ints_of(mentions.values, len(mentions))
    cdef vector[int] sizes
    sizes.assign(n, n + 1)
    for k in range(len(mentions)):
        if starts[k] < 0 or ends[k] > n or not 0 <= numbers[k] < FIRST_NAME:
            raise EslError("Every mention needs to lie among the words, and a cluster's number.")
        size = ends[k] - starts[k]
        for word in range(starts[k], ends[k]):
            if size < sizes[word] or size == sizes[word] and numbers[k] > clusters[word]:
                sizes[word], clusters[word] = size, numbers[k]
    return result


cdef inline int64_t key_of(int entity, int place) noexcept nogil:
    return (<int64_t>entity << 32) + place


@cython.final
cdef class MentionIndex:
    """Some words, by entity. `first` and `last` give an entity's word in [start, end), or -1."""

    cdef int rank(self, int entity, int place) noexcept nogil:
        cdef const int64_t* keys = self.keys.data()
        return lower_bound(keys, keys + self.keys.size(), key_of(entity, place)) - keys

    cdef int count(self, int entity, int start, int end) noexcept nogil:
        return self.rank(entity, end) - self.rank(entity, start)

    cdef int first(self, int entity, int start, int end) noexcept nogil:
        cdef size_t rank = self.rank(entity, start)
        if rank == self.keys.size() or self.keys[rank] >= key_of(entity, end):
            return -1
        return self.keys[rank] - key_of(entity, 0)

    cdef int last(self, int entity, int start, int end) noexcept nogil:
        cdef size_t rank = self.rank(entity, end)
        if rank == 0 or self.keys[rank - 1] < key_of(entity, start):
            return -1
        return self.keys[rank - 1] - key_of(entity, 0)


@cython.final
cdef class SpeakerEntities:
    """Who each word stands for: its cluster if it is in one, and else the last word of its name."""

    def __init__(self, Text text not None, clusters):
        cdef const int* numbers = ints_of(clusters, text.n_words)
        self.in_tags, self.in_speech = MentionIndex(), MentionIndex()
        self.vocatives = MentionIndex()
        with nogil:
            self._name_words(text, numbers)
            self._index_mentions(text)

    cdef int _name_words(self, Text text, const int* clusters) except -1 nogil:
        cdef int word, name = FIRST_NAME
        cdef bint goes_on
        self.by_word.resize(text.n_words)
        self.has_clusters.resize(text.document_bounds.size())
        for word in range(text.n_words - 1, -1, -1):
            goes_on = text.tokens[word].kind == CAPITALIZED == kind_at(text, word, 1)
            if not goes_on or text.paragraphs.has(word + 1):
                name = FIRST_NAME + (word_of(text, word) >> 3)
            self.by_word[word] = clusters[word] if clusters[word] >= 0 else name
            if clusters[word] >= 0:
                self.has_clusters[text.tokens[word].document] = True
        return 0

    cdef int _index_mentions(self, Text text) except -1 nogil:
        cdef int word, first = 0
        cdef int64_t key
        for word in range(text.n_words):
            if text.paragraphs.has(word) or self.by_word[word] != self.by_word[first]:
                first = word
            key = key_of(self.by_word[word], word)
            if text.depths[word] == 0:
                if text.speakers.has(word):
                    self.in_tags.keys.push_back(key)
            elif self.is_in_cluster(word) or text.tokens[word].kind == CAPITALIZED:
                self.in_speech.keys.push_back(key)
                if kind_at(text, first, -1) > NUMBER and kind_at(text, word, 1) > NUMBER:
                    self.vocatives.keys.push_back(key)
        sort(self.in_tags.keys.begin(), self.in_tags.keys.end())
        sort(self.in_speech.keys.begin(), self.in_speech.keys.end())
        sort(self.vocatives.keys.begin(), self.vocatives.keys.end())
        return 0


cdef inline bint may_speak(Text text, int word) noexcept nogil:
    return bin_of(text, SPEAKER, word) >= CANDIDATE_THRESHOLD and text.alphanumerics.has(word)


cdef int own_cue(Text text, int word) noexcept nogil:
    """A speaker's parent if that is a cue, or else the nearest in its sentence, or -1."""
    cdef int parent = text.parents[word]
    if parent >= 0 and text.cues.has(parent):
        return parent
    cdef int before = last_in_sentence(text, text.cues, word)
    cdef int after = next_in_sentence(text, text.cues, word)
    if before >= 0 and text.depths[before] != text.depths[word]:
        before = -1
    if after < 0 or text.depths[after] != text.depths[word]:
        return before
    return after if before < 0 or after - word <= word - before else before


cdef int add_nearest(
    Text text, PositionIndex among, int start, int end, int n_before, int n_after,
    vector[int]& words,
) except -1 nogil:
    cdef int k, word
    for k in range(n_before):
        word = among.member(among.count(0, start) - 1 - k)
        if word >= max(document_start(text, start), start - REACH):
            words.push_back(word)
    for k in range(n_after):
        word = among.member(among.count(0, end) + k)
        if word < min(document_end(text, start), end + REACH):
            words.push_back(word)
    return 0


@cython.final
cdef class Speakers:
    """The words that may be speakers. Of neighbours, such as a name's words, only the best is.

    `clusters` is as `cluster_numbers` gives them.
    """

    def __init__(self, Text text not None, clusters):
        cdef int n = text.n_words
        self.text, self.dialogue = text, Dialogue(text)
        self.entities = SpeakerEntities(text, clusters)
        self.all, self.narrated = PositionIndex(n), PositionIndex(n)
        self.probable, self.sure = PositionIndex(n), PositionIndex(n)
        with nogil:
            self._index()
            self._describe()

    cdef int offer(self, int start, int end, vector[int]& words) except -1 nogil:
        """Append the candidate speakers of a piece in order, and then NO_WORD."""
        cdef size_t first = words.size()
        add_nearest(self.text, self.all, start, end, 2, 1, words)
        add_nearest(self.text, self.narrated, start, end, 6, 3, words)
        add_nearest(self.text, self.probable, start, end, 5, 3, words)
        sort(words.begin() + first, words.end())
        words.erase(unique(words.begin() + first, words.end()), words.end())
        words.push_back(NO_WORD)
        return 0

    cdef void _index(self) noexcept nogil:
        cdef int word, score_bin, best = -1, run_end = 0
        cdef bint is_narrated
        for word in range(self.text.n_words):
            if word >= run_end and may_speak(self.text, word):
                best, run_end = word, word + 1
                while continues_run(self.text, run_end):
                    if bin_of(self.text, SPEAKER, run_end) >= bin_of(self.text, SPEAKER, best):
                        best = run_end
                    run_end += 1
            score_bin = bin_of(self.text, SPEAKER, word)
            is_narrated = word == best and self.text.depths[word] == 0
            self.all.set(word, word == best)
            self.narrated.set(word, is_narrated)
            self.probable.set(word, is_narrated and score_bin >= FEATURE_THRESHOLD)
            self.sure.set(word, is_narrated and score_bin >= EVEN_ODDS)

    cdef int _describe(self) except -1 nogil:
        cdef int k, word, best, shortfall, end, first = 0
        cdef Speaker speaker
        while first < self.all.size():
            end, best = self.all.count(0, sentence_end(self.text, self.all.member(first))), 0
            for k in range(first, end):
                best = max(best, bin_of(self.text, SPEAKER, self.all.member(k)))
            for k in range(first, end):
                word = self.all.member(k)
                shortfall = (best - bin_of(self.text, SPEAKER, word) + 1) // 2
                speaker.standing = combined(min(shortfall, 4), min(k - first, 2))
                speaker.cue, speaker.tie = own_cue(self.text, word), self.dialogue.tie_of(word)
                self.records.push_back(speaker)
            first = end
        return 0


cdef inline bint continues_run(Text text, int word) noexcept nogil:
    """Whether a word may be a speaker, and is of one kind and paragraph with the word before."""
    if word == text.n_words or text.paragraphs.has(word):
        return False
    return may_speak(text, word) and text.tokens[word].kind == text.tokens[word - 1].kind
