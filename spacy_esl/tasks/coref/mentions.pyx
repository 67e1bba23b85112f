"""Describe each mention once, for all the pairs that it will be in."""

from libc.stdint cimport uint32_t

cimport cython

from spacy_esl._util.buffers cimport ints_of
from spacy_esl.tasks.coref.last_seen cimport LastSeen
from spacy_esl.tasks.coref.records cimport (
    HAS_DIGIT, LONGEST_ACRONYM, NAME, NOMINAL, PRONOUN, Entry, Span, Word, is_among, note_repeat,
    spread,
)
from spacy_esl.tasks.coref.referents cimport add_referents
from spacy_esl.tasks.coref.roles cimport add_roles
from spacy_esl.tasks.coref.speakers cimport add_speakers
from spacy_esl.tasks.coref.spans cimport measure_all
from spacy_esl.tasks.features.spelling cimport SEED, extend, hash_text

import numpy as np

from spacy_esl.tasks.words import Lookup

# The first three are the kinds of mention.
LABELS = ("NOMINAL", "PRONOUN", "NAME", "POSSESSIVE", "")

cdef enum:
    POSSESSIVE = 3
    UNLABELLED = 4

cdef uint32_t PRON = hash_text("PRON"), DET = hash_text("DET"), CONJ = hash_text("conj")
cdef uint32_t FIRST = hash_text("1"), SECOND = hash_text("2"), THIRD = hash_text("3")
cdef uint32_t PLURAL = hash_text("Plur")

cdef Mention example
MENTION = np.asarray(<Mention[:1]>&example).dtype

_is_subject = Lookup(lambda dep: dep.startswith("nsubj"))


@cython.final
cdef class Mentions:
    """The `spans` of a text that are offered for linking, valued by the detector's scores."""

    def __init__(self, CorefText text not None, spans):
        self.text, self.spans = text, spans
        cdef vector[uint32_t] pronouns
        cdef vector[Span] measured
        cdef int i
        measure_all(measured, text, spans)
        cdef const int* scores = ints_of(spans.values, measured.size())
        if measured.empty():
            return
        if not text.is_tagged:
            pronouns = text.facts.pronouns
        self.records.resize(measured.size())
        with nogil:
            for i in range(<int>measured.size()):
                self.records[i].score = scores[i]
                add_place(&self.records[i], text, &measured[i])
                self.records[i].kind = kind_of(text, &measured[i], pronouns)
                add_words(&self.records[i], text)
            add_depths(self)
        add_grammar(self)
        add_speakers(self.records, text)
        add_repeats(self)
        if measured.size() > 1:  # Only arcs need these.
            count_heads(self)
            add_referents(self.records, text)
            add_roles(self.records, text)

    def __len__(self):
        return self.records.size()

    def to_array(self):
        """A structured array[n_mentions], with the fields of `Mention` in records.pxd."""
        result = np.empty(self.records.size(), dtype=MENTION)
        cdef Mention[::1] copies = result
        cdef Py_ssize_t i
        for i in range(copies.shape[0]):
            copies[i] = self.records[i]
        return result

    @property
    def documents(self):
        """int32[n_mentions]"""
        return self.to_array()["document"].copy()

    @property
    def labels(self):
        """int32[n_mentions], into `LABELS`. Without tags, the kinds are too rough to show."""
        result = np.empty(self.records.size(), np.int32)
        cdef int* labels = ints_of(result, self.records.size())
        cdef size_t i
        for i in range(self.records.size()):
            if not self.text.is_tagged:
                labels[i] = UNLABELLED
            elif self.records[i].is_possessive:
                labels[i] = POSSESSIVE
            else:
                labels[i] = self.records[i].kind
        return result


cdef void add_place(Mention* mention, CorefText text, const Span* span) noexcept nogil:
    cdef const Word* words = text.records.data()
    mention.start, mention.end = span.start, span.end
    mention.head, mention.last_child = span.head, span.last_child
    mention.text, mention.core = span.text, span.core
    mention.content, mention.names = span.content, span.names
    mention.sentence, mention.document = words[span.start].sentence, words[span.start].document
    mention.quotation = words[span.start].quotation
    cdef int step, above = span.head
    for step in range(3):
        if above >= 0:
            above = words[above].parent
        mention.ancestors[step] = above


cdef uint32_t kind_of(
    CorefText text, const Span* span, const vector[uint32_t]& pronouns
) noexcept nogil:
    cdef uint32_t pos = text.pos[span.head]
    if text.is_tagged and span.end - span.start == 1 and (pos == PRON or pos == DET):
        return PRONOUN
    if is_among(span.text, pronouns):
        return PRONOUN
    return NAME if text.records[span.head].is_name else NOMINAL


cdef void add_words(Mention* mention, CorefText text) noexcept nogil:
    cdef int word, governor = mention.ancestors[0]
    mention.head_word = text.lower[mention.head]
    mention.first_word = text.lower[mention.start]
    mention.last_word = text.lower[mention.end - 1]
    mention.next_word = text.lower[mention.end] if mention.end < text.n_words else 0
    mention.governor_word = text.lower[governor] if governor >= 0 else 0
    for word in range(mention.start, mention.end):
        if text.marks[word] & HAS_DIGIT:
            mention.numerals += text.lower[word]
    if mention.kind == NAME:
        mention.initials = initials(text, mention)
    # A pronoun's text, or else the kind with any function word that opens the mention.
    if mention.kind == PRONOUN:
        mention.word = mention.text
    elif text.records[mention.start].content or mention.start == mention.head:
        mention.word = mention.kind
    else:
        mention.word = spread(mention.first_word) + mention.kind


cdef uint32_t initials(CorefText text, const Mention* name) noexcept nogil:
    """The hash of its capitalised words' first letters, or of an acronym itself, or 0."""
    cdef const Entry* entry
    cdef uint32_t letters = SEED, acronym = 0
    cdef int word, n_letters = 0
    for word in range(name.start, min(name.end, name.start + 2 * LONGEST_ACRONYM)):
        entry = &text.records[word].entry
        if entry.initial:
            letters, acronym = extend(letters, entry.initial), entry.acronym
            n_letters += 1
    if n_letters == 1:
        return acronym
    return letters if 1 < n_letters <= LONGEST_ACRONYM else 0


cdef void add_depths(Mentions mentions) noexcept nogil:
    cdef Mention* mention
    cdef int i, furthest = 0, second = 0  # The two greatest ends so far.
    for i in range(<int>mentions.records.size()):
        mention = &mentions.records[i]
        mention.depth = 2 if second > mention.start else 1 if furthest > mention.start else 0
        second = max(second, min(furthest, mention.end))
        furthest = max(furthest, mention.end)


cdef inline uint32_t known(uint32_t value) noexcept nogil:
    return 0 if value == SEED else value


cdef inline const Entry* entry_of(CorefText text, const Mention* mention) noexcept nogil:
    """That of its head. A name may go on after its head, or begin with a title."""
    cdef const Entry* entry = &text.records[mention.head].entry
    if not entry.is_listed and mention.kind == NAME and mention.head > mention.start:
        return &text.records[mention.head - 1].entry
    return entry


cdef int add_grammar(Mentions mentions) except -1:
    cdef CorefText text = mentions.text
    cdef const uint32_t* stems = text.attribute("prefix4")
    cdef const uint32_t* genders = text.attribute("morph:Gender")
    cdef const uint32_t* numbers = text.attribute("morph:Number")
    cdef const uint32_t* possessives = text.attribute("morph:Poss")
    subjects = _is_subject(text.words["dep"])
    cdef const int* is_subject = ints_of(subjects, text.n_words)
    cdef Mention* mention
    cdef uint32_t person
    cdef int i, head
    with nogil:
        for i in range(<int>mentions.records.size()):
            mention = &mentions.records[i]
            head, person = mention.head, text.person[mention.head]
            mention.head_stem = stems[head]
            mention.dep, mention.is_subject = text.dep[head], is_subject[head]
            mention.word_class = entry_of(text, mention).word_class
            mention.gender = known(genders[head]) or entry_of(text, mention).gender
            mention.number = known(numbers[head])
            if mention.last_child >= 0 and text.dep[mention.last_child] == CONJ:
                mention.number = PLURAL
            mention.person = (
                1 if person == FIRST else 2 if person == SECOND else 3 if person == THIRD else 0
            )
            mention.is_possessive = mention.kind == PRONOUN and possessives[head] != SEED
    return 0


cdef inline uint32_t utterance(const Mention* mention) noexcept nogil:
    """A hash of its text and, for a pronoun, of who says it."""
    return mention.text + mention.speaker if mention.kind == PRONOUN else mention.text


cdef inline uint32_t name_at(CorefText text, const Mention* mention, int offset) noexcept nogil:
    """The word so far after the head, or else the last, if it is a name."""
    cdef int word = min(mention.head + offset, mention.end - 1)
    return text.lower[word] if text.records[word].is_name else 0


cdef void list_keys(uint32_t* keys, CorefText text, const Mention* mention) noexcept nogil:
    """The sieves that reach any way back: mentions that share a key may be linked. 0 is no key."""
    keys[0] = utterance(mention)
    keys[1] = mention.head_word
    if mention.kind == PRONOUN:
        keys[2] = spread(mention.person * (mention.speaker + 1))
    else:
        keys[2] = mention.head_stem + 1
    keys[3] = name_at(text, mention, 1)
    if text.is_parsed:
        keys[4] = name_at(text, mention, 2)
    else:
        keys[4] = mention.first_word if text.records[mention.start].content else 0
    keys[5] = mention.initials
    keys[6] = mention.core + 1
    cdef int key, earlier
    for key in range(3, 5):  # Those words may be the head again.
        for earlier in range(key):
            if keys[key] == keys[earlier]:
                keys[key] = 0


cdef int add_repeats(Mentions mentions) except -1:
    cdef LastSeen utterances = LastSeen(), cores = LastSeen(), seen_keys = LastSeen()
    cdef Mention* records = mentions.records.data()
    cdef Mention* mention
    cdef uint32_t keys[N_KEYS]
    cdef int i, key, place, earlier
    mentions.alike.assign(mentions.records.size() * N_KEYS, -1)
    with nogil:
        for i in range(<int>mentions.records.size()):
            mention = &records[i]
            mention.echo = utterances.swap(utterance(mention), mention.document, i)
            earlier = cores.swap(mention.core, mention.document, i)
            if earlier >= 0:
                note_repeat(
                    &records[earlier].core_repeats,
                    &mention.core_repeats,
                    mention.start - records[earlier].start,
                )
            list_keys(keys, mentions.text, mention)
            for key in range(N_KEYS):
                if keys[key]:
                    place = i * N_KEYS + key
                    mentions.alike[place] = seen_keys.swap(keys[key], mention.document, place)
    return 0


cdef int count_heads(Mentions mentions) except -1:
    cdef LastSeen heads = LastSeen()
    cdef Mention* records = mentions.records.data()
    cdef vector[int] previous
    cdef int i, n = mentions.records.size()
    with nogil:
        previous.resize(n)
        for i in range(n):
            previous[i] = heads.swap(records[i].head_word, records[i].document, i)
            records[i].n_alike = records[previous[i]].n_alike + 1 if previous[i] >= 0 else 1
        for i in range(n - 1, -1, -1):
            if previous[i] >= 0:
                records[previous[i]].n_alike = records[i].n_alike
    return 0
