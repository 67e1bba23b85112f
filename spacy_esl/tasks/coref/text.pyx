"""What coreference needs to know of each word, beyond its own columns."""

cimport cython

from spacy_esl._util.buffers cimport checked_bounds, ints_of, values_of
from spacy_esl.tasks.column cimport Column
from spacy_esl.tasks.coref.last_seen cimport LastSeen
from spacy_esl.tasks.coref.records cimport (
    HAS_DIGIT, HAS_LETTER, IS_CAPITALISED, LONGEST_ACRONYM, Entry, bit, note_repeat,
)
from spacy_esl.tasks.features.punctuation.marks cimport find_marked_pieces
from spacy_esl.tasks.features.punctuation.tokens cimport Punctuation
from spacy_esl.tasks.features.spelling cimport SEED, hash_text

import numpy as np

from spacy_esl.tasks.coref.facts import FREQUENCY_BANDS
from spacy_esl.tasks.features.tree import batch_heads

ANALYSIS = frozenset(["tag", "pos", "morph", "dep"])

cdef uint32_t COMMONEST = len(FREQUENCY_BANDS)
cdef uint32_t PRON = hash_text("PRON"), PROPN = hash_text("PROPN"), THIRD = hash_text("3")
cdef uint32_t YES = hash_text("yes"), PARAGRAPH = hash_text("paragraph"), THE = hash_text("the")


cdef Entry look_up(str form, uint32_t lower, dict frequencies, dict classes) except *:
    """`lower` is the hash of the form in lower case. A class listed with capitals needs them."""
    cdef Entry entry = Entry(frequencies.get(lower, 0), SEED, 0, 0, False, False, 0, 0)
    cdef tuple hashes = classes.get(lower)
    cdef uint32_t as_written = hash_text(form)
    cdef str letters
    if as_written != lower and as_written in classes:
        hashes, entry.is_listed_name = classes[as_written], True
    if hashes is not None:
        entry.listing, entry.word_class, entry.gender = hashes
        entry.is_listed = True
    if form and form[0].isupper() and lower != THE:
        entry.initial = ord(form[0])
        letters = form.replace(".", "")
        if 1 < len(letters) <= LONGEST_ACRONYM and letters.isupper():
            entry.acronym = hash_text(letters)
    return entry


@cython.final
cdef class CorefText:
    """Some documents' words, in the light of a model's `WordLists`.

    `attributes` has what a feature may name of a word besides its spelling and columns, each
    as uint32[n_words].
    """

    def __init__(self, words, lists):
        facts = lists.facts
        # Tags that the model was not trained with would only mislead it.
        if unread := ANALYSIS.difference(facts.reads):
            words = words.without(unread)
        self.words, self.facts, self.lists, self.n_words = words, facts, lists, len(words)
        self.is_tagged = words.has("pos")
        self.is_parsed = words.heads is not None and words.has("dep")
        self.arrays = []
        self.lower = self.attribute("lower")
        self.case = self.attribute("case")
        self.marks = self.attribute("marks")
        self.pos = self.attribute("pos")
        self.dep = self.attribute("dep")
        self.person = self.attribute("morph:Person")
        self.records.resize(self.n_words)
        self._read_sentences()
        self._read_forms(lists.frequencies, lists.classes)
        self._read_trees()
        self._read_quotations()
        self._find_repeats()
        with nogil:
            self._classify_words()
            self._find_pronouns()
        self.attributes = compute_attributes(self)

    cdef const uint32_t* attribute(self, str name) except NULL:
        """The values of `Words.attribute`, which last as long as this text."""
        values = self.words.attribute(name)
        self.arrays.append(values)
        return values_of(values, self.n_words)

    cdef int _read_sentences(self) except -1:
        cdef const int* bounds = checked_bounds(self.words.bounds, self.n_words)
        cdef const uint32_t* documents = self.attribute("document")
        cdef const uint32_t* breaks = self.attribute("break")
        cdef int sentence, word, document = 0, n_sentences = len(self.words.bounds) - 1
        with nogil:
            for sentence in range(n_sentences):
                if sentence > 0 and documents[bounds[sentence]] == YES:
                    document += 1
                for word in range(bounds[sentence], bounds[sentence + 1]):
                    self.records[word].sentence, self.records[word].document = sentence, document
                    self.records[word].starts_paragraph = breaks[word] == PARAGRAPH
        return 0

    cdef int _read_forms(self, dict frequencies, dict classes) except -1:
        cdef Column forms = self.words["form"]
        cdef const int* ids = forms.checked_ids()
        cdef vector[int] firsts  # The first word with each form.
        cdef int word
        firsts.assign(len(forms.strings), -1)
        for word in range(self.n_words):
            if firsts[ids[word]] >= 0:
                self.records[word].entry = self.records[firsts[ids[word]]].entry
                continue
            firsts[ids[word]] = word
            form = forms.strings[ids[word]]
            self.records[word].entry = look_up(form, self.lower[word], frequencies, classes)
        return 0

    cdef int _read_trees(self) except -1:
        cdef int word
        for word in range(self.n_words):
            self.records[word].parent = -1
        if not self.is_parsed:
            return 0
        heads = batch_heads(self.words)
        cdef const int* parents = ints_of(heads, self.n_words)
        for word in range(self.n_words):
            if parents[word] < self.n_words:
                self.records[word].parent = parents[word]
                self.records[parents[word]].n_children += 1
        return 0

    cdef int _read_quotations(self) except -1:
        cdef Punctuation punctuation = Punctuation(self.words, reads_breaks=False)
        cdef vector[Piece] candidates, likely
        cdef Piece piece
        cdef int word, reach = 0
        with nogil:
            find_marked_pieces(punctuation, candidates, likely)
            for piece in likely:
                if piece.start >= reach:
                    self.quotations.push_back(piece)
                    self.records[piece.start].quotation += 1
                    if piece.end < self.n_words:
                        self.records[piece.end].quotation += 1
                reach = max(reach, piece.end)
            for word in range(1, self.n_words):
                self.records[word].quotation += self.records[word - 1].quotation
        return 0

    cdef int _find_repeats(self) except -1:
        cdef LastSeen seen = LastSeen()
        cdef Word* words = self.records.data()
        cdef int word, earlier
        with nogil:
            for word in range(self.n_words):
                earlier = seen.swap(self.lower[word], words[word].document, word)
                if earlier >= 0:
                    note_repeat(&words[earlier].repeats, &words[word].repeats, word - earlier)
        return 0

    cdef void _classify_words(self) noexcept nogil:
        cdef Word* word
        cdef bint is_common
        cdef int i
        for i in range(self.n_words):
            word = &self.records[i]
            is_common = word.entry.frequency >= COMMONEST
            if self.marks[i] & (HAS_LETTER | HAS_DIGIT) and not is_common:
                word.content = bit(self.lower[i])
            if self.is_tagged:
                word.is_name = self.pos[i] == PROPN
            elif self.case[i] & IS_CAPITALISED:
                if i == 0 or self.records[i - 1].sentence != word.sentence:
                    word.is_name = word.entry.frequency == 0
                else:
                    word.is_name = not is_common

    cdef void _find_pronouns(self) noexcept nogil:
        cdef Word* word
        cdef int i, pronoun = -1
        for i in range(self.n_words - 1, -1, -1):
            word = &self.records[i]
            if pronoun >= 0 and (
                self.records[pronoun].sentence > word.sentence + 1
                or self.records[pronoun].document != word.document
            ):
                pronoun = -1
            word.next_pronoun = pronoun
            if self.pos[i] == PRON and self.person[i] == THIRD:
                pronoun = i


# The attributes of words. Saved models rely on these values. A new one is a function here, and a
# call of `define`.

ctypedef uint32_t (*Attribute)(CorefText text, int word) noexcept nogil

cdef list attribute_names = []
cdef vector[Attribute] attribute_functions


cdef define(str name, Attribute function):
    attribute_names.append(name)
    attribute_functions.push_back(function)


cdef dict compute_attributes(CorefText text):
    cdef size_t k, word, n_words = text.n_words
    table = np.empty((attribute_functions.size(), n_words), np.uint32)
    cdef uint32_t* values = values_of(table, attribute_functions.size() * n_words)
    with nogil:
        for k in range(attribute_functions.size()):
            for word in range(n_words):
                values[k * n_words + word] = attribute_functions[k](text, word)
    return {name: table[k] for k, name in enumerate(attribute_names)}


cdef uint32_t word_class(CorefText text, int word) noexcept nogil:
    return text.records[word].entry.listing


cdef uint32_t frequency(CorefText text, int word) noexcept nogil:
    return text.records[word].entry.frequency


cdef uint32_t seen_before(CorefText text, int word) noexcept nogil:
    return text.records[word].repeats.before


cdef uint32_t seen_after(CorefText text, int word) noexcept nogil:
    return text.records[word].repeats.after


cdef uint32_t quoted(CorefText text, int word) noexcept nogil:
    return text.records[word].quotation & 1


cdef uint32_t parent_offset(CorefText text, int word) noexcept nogil:
    """From -4 to 4, with 0 for a root."""
    cdef int parent = text.records[word].parent
    return 0 if parent < 0 else max(-4, min(parent - word, 4))


define("class", word_class)
define("frequency", frequency)
define("seen_before", seen_before)
define("seen_after", seen_after)
define("quoted", quoted)
define("parent", parent_offset)
