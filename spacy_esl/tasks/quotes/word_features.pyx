"""Basic features of a word, which any model may name with a role and an offset.

To add one, write its function, `define` it, and list it in `feature_sets`. A name that saved models
use never changes its meaning. A "name" is a run of capitalized words.
"""

from libc.stdlib cimport abs
from libcpp.vector cimport vector

from spacy_esl.tasks.features.punctuation.tokens cimport document_end, paragraph_end
from spacy_esl.tasks.quotes.text cimport (
    CUE, END, SPEAKER, START, bucket, bucket_if, dep_or_none, grade_of, grade_or_none,
    last_in_sentence, next_in_sentence, sentence_end, sentence_start, word_of, word_or_none,
)


cdef inline int distance_to(int word, int other) noexcept nogil:
    return bucket_if(other >= 0, abs(other - word))


cdef inline int clause_end(Text text, int word) noexcept nogil:
    """The next comma or the like, or else the sentence's last word."""
    return min(text.commas.next(word), sentence_end(text, word) - 1)


cdef uint32_t word_itself(Text text, int word) noexcept nogil:
    return word_of(text, word)


cdef uint32_t kind(Text text, int word) noexcept nogil:
    return text.tokens[word].kind


cdef uint32_t quoted(Text text, int word) noexcept nogil:
    return min(text.depths[word], 2)


cdef uint32_t paragraph_edge(Text text, int word) noexcept nogil:
    cdef uint32_t edge = 1 if text.paragraphs.has(word) else 0
    return edge + 2 if paragraph_end(text, word) == word + 1 else edge


cdef uint32_t since_sentence_start(Text text, int word) noexcept nogil:
    return bucket(word - sentence_start(text, word))


cdef uint32_t until_sentence_end(Text text, int word) noexcept nogil:
    return bucket(sentence_end(text, word) - 1 - word)


cdef uint32_t since_closing(Text text, int word) noexcept nogil:
    return distance_to(word, last_in_sentence(text, text.closings, word))


cdef uint32_t until_opening(Text text, int word) noexcept nogil:
    """To one in its sentence, or just after it."""
    cdef int opening = text.openings.next(word)
    cdef int limit = min(sentence_end(text, word) + 1, document_end(text, word))
    return bucket_if(opening < limit, opening - word)


cdef uint32_t until_comma(Text text, int word) noexcept nogil:
    return bucket(clause_end(text, word) - word)


cdef uint32_t comma(Text text, int word) noexcept nogil:
    return text.tokens[clause_end(text, word)].kind


cdef uint32_t before_name(Text text, int word) noexcept nogil:
    return word_or_none(text, last_in_sentence(text, text.uncapitalized, word))


cdef uint32_t after_name(Text text, int word) noexcept nogil:
    return word_or_none(text, next_in_sentence(text, text.uncapitalized, word))


cdef uint32_t ending_before_name(Text text, int word) noexcept nogil:
    cdef int before = text.uncapitalized.last(word)
    return text.suffixes[before - 1] + 1 if before > sentence_start(text, word) else 0


cdef uint32_t ending_after_name(Text text, int word) noexcept nogil:
    cdef int after = next_in_sentence(text, text.uncapitalized, word)
    return text.suffixes[after] + 1 if after >= 0 else 0


cdef uint32_t name_since_sentence_start(Text text, int word) noexcept nogil:
    return bucket(text.uncapitalized.last(word) + 1 - sentence_start(text, word))


cdef uint32_t parent(Text text, int word) noexcept nogil:
    return word_or_none(text, text.parents[word])


cdef uint32_t parent_dep(Text text, int word) noexcept nogil:
    return dep_or_none(text, text.parents[word])


cdef uint32_t first_child(Text text, int word) noexcept nogil:
    return text.deps[text.first_children[word]] if text.first_children[word] >= 0 else 0


cdef uint32_t last_child(Text text, int word) noexcept nogil:
    return text.deps[text.last_children[word]] if text.last_children[word] >= 0 else 0


cdef uint32_t opens(Text text, int word) noexcept nogil:
    return dep_or_none(text, text.opened[word])


cdef uint32_t closes(Text text, int word) noexcept nogil:
    return dep_or_none(text, text.closed[word])


cdef uint32_t as_cue(Text text, int word) noexcept nogil:
    return grade_of(text, CUE, word)


cdef uint32_t as_speaker(Text text, int word) noexcept nogil:
    return grade_of(text, SPEAKER, word)


cdef uint32_t as_start(Text text, int word) noexcept nogil:
    return grade_of(text, START, word)


cdef uint32_t as_end(Text text, int word) noexcept nogil:
    return grade_of(text, END, word)


cdef uint32_t since_cue(Text text, int word) noexcept nogil:
    return distance_to(word, last_in_sentence(text, text.cues, word))


cdef uint32_t until_cue(Text text, int word) noexcept nogil:
    return distance_to(word, next_in_sentence(text, text.cues, word))


cdef uint32_t last_cue(Text text, int word) noexcept nogil:
    return word_or_none(text, last_in_sentence(text, text.cues, word))


cdef uint32_t next_cue(Text text, int word) noexcept nogil:
    return word_or_none(text, next_in_sentence(text, text.cues, word))


cdef uint32_t last_as_cue(Text text, int word) noexcept nogil:
    return grade_or_none(text, CUE, last_in_sentence(text, text.cues, word))


cdef uint32_t next_as_cue(Text text, int word) noexcept nogil:
    return grade_or_none(text, CUE, next_in_sentence(text, text.cues, word))


cdef uint32_t parent_as_cue(Text text, int word) noexcept nogil:
    return grade_or_none(text, CUE, text.parents[word])


cdef uint32_t opens_under(Text text, int word) noexcept nogil:
    return parent_as_cue(text, text.opened[word]) + 1 if text.opened[word] >= 0 else 0


cdef uint32_t closes_under(Text text, int word) noexcept nogil:
    return parent_as_cue(text, text.closed[word]) + 1 if text.closed[word] >= 0 else 0


cdef uint32_t since_speaker(Text text, int word) noexcept nogil:
    return distance_to(word, last_in_sentence(text, text.speakers, word))


cdef uint32_t until_speaker(Text text, int word) noexcept nogil:
    return distance_to(word, next_in_sentence(text, text.speakers, word))


cdef uint32_t since_start(Text text, int word) noexcept nogil:
    return distance_to(word, last_in_sentence(text, text.starts, word))


cdef uint32_t last_as_start(Text text, int word) noexcept nogil:
    return grade_or_none(text, START, last_in_sentence(text, text.starts, word))


cdef vector[WordFeature] FUNCTIONS
cdef dict CODES = {}


cdef define(str name, WordFeature function):
    CODES[name] = FUNCTIONS.size()
    FUNCTIONS.push_back(function)


cdef WordFeature word_feature(str name) noexcept:
    if name not in CODES:
        return NULL
    return FUNCTIONS[CODES[name]]


define("word", word_itself)
define("kind", kind)
define("quoted", quoted)
define("edge", paragraph_edge)
define("since_halt", since_sentence_start)
define("until_halt", until_sentence_end)
define("since_closing", since_closing)
define("until_opening", until_opening)
define("until_comma", until_comma)
define("comma", comma)
define("before_name", before_name)
define("after_name", after_name)
define("ending_before_name", ending_before_name)
define("ending_after_name", ending_after_name)
define("name_since_halt", name_since_sentence_start)
define("parent", parent)
define("parent_dep", parent_dep)
define("first_child", first_child)
define("last_child", last_child)
define("opens", opens)
define("closes", closes)
define("as_cue", as_cue)
define("as_speaker", as_speaker)
define("as_start", as_start)
define("as_end", as_end)
define("since_cue", since_cue)
define("until_cue", until_cue)
define("last_cue", last_cue)
define("next_cue", next_cue)
define("last_as_cue", last_as_cue)
define("next_as_cue", next_as_cue)
define("parent_as_cue", parent_as_cue)
define("opens_under", opens_under)
define("closes_under", closes_under)
define("since_speaker", since_speaker)
define("until_speaker", until_speaker)
define("since_start", since_start)
define("last_as_start", last_as_start)
