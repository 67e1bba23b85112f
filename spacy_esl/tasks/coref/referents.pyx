"""What a mention refers to: a person or a thing, of which sex, and by which name."""

from libc.stdint cimport uint32_t

from spacy_esl.tasks.coref.guesses cimport Guesses, WordClass
from spacy_esl.tasks.coref.records cimport (
    GROUP, NAME, OF_NAMES, OF_NOMINALS, OF_PARTICIPANTS, OF_PRONOUNS, PERSON, PRONOUN,
    THING, UNKNOWN, Animacy, Entry, Ranker, Word, is_among,
)
from spacy_esl.tasks.features.spelling cimport SEED, hash_text

from spacy_esl.tasks.word_clusters.table import FINE, MEDIUM

ENTITY_COLUMN = "entity"  # The type of the entity that a word is in, if any.

cdef uint32_t PERSONS = hash_text("person"), GROUPS = hash_text("group")
cdef uint32_t REGIONS = hash_text("region"), ANIMALS = hash_text("animal")
cdef uint32_t THINGS = hash_text("thing"), NEUTER = hash_text("Neut"), NOUN = hash_text("NOUN")
cdef vector[uint32_t] PERSON_TYPES = [hash_text("PERSON"), hash_text("PER")]
cdef vector[uint32_t] GROUP_TYPES = [hash_text("ORG"), hash_text("NORP")]
cdef vector[uint32_t] REGION_TYPES = [hash_text("GPE"), hash_text("LOC")]


cdef int add_referents(vector[Mention]& mentions, CorefText text) except -1:
    """Fill in what the records of a text's mentions say of their referents."""
    cdef Guesses guesses = text.lists.guesses
    cdef vector[uint32_t] participants = [*text.facts.egos, *text.facts.callers]
    cdef const uint32_t* forms = text.attribute("form")
    cdef const uint32_t* entity_types = NULL
    cdef const uint32_t* medium = NULL
    cdef const uint32_t* fine = NULL
    if ENTITY_COLUMN in text.words.columns:
        entity_types = text.attribute(ENTITY_COLUMN)
    if FINE in text.words.numbers:
        medium, fine = text.attribute(MEDIUM), text.attribute(FINE)
    cdef Mention* mention
    cdef size_t i
    with nogil:
        for i in range(mentions.size()):
            mention = &mentions[i]
            mention.ranker = ranker_of(mention, participants)
            if mention.kind == PRONOUN:
                describe_pronoun(mention)
                continue
            if mention.kind == NAME:
                describe_name(
                    mention,
                    text,
                    guesses.find(forms[mention.head]),
                    entity_types[mention.head] if entity_types else SEED,
                )
            else:
                describe_nominal(mention, text, guesses)
            mention.animacy = animacy_of(mention.category)
            if fine:
                mention.head_clusters[:] = [medium[mention.head], fine[mention.head]]
    return 0


cdef Ranker ranker_of(const Mention* mention, const vector[uint32_t]& participants) noexcept nogil:
    if mention.kind != PRONOUN:
        return OF_NAMES if mention.kind == NAME else OF_NOMINALS
    if mention.person == 1 or mention.person == 2 or is_among(mention.text, participants):
        return OF_PARTICIPANTS
    return OF_PRONOUNS


cdef Animacy animacy_of(uint32_t category) noexcept nogil:
    if category == 0 or category == ANIMALS:
        return UNKNOWN
    return PERSON if category == PERSONS else GROUP if category == GROUPS else THING


cdef void describe_pronoun(Mention* mention) noexcept nogil:
    """Gender is taken for sex. Where it is not, nouns have it too, so they still agree."""
    mention.sex = mention.gender
    if mention.gender == NEUTER:
        mention.animacy = THING
    elif mention.gender or mention.ranker == OF_PARTICIPANTS:
        mention.animacy = PERSON


cdef void describe_nominal(Mention* mention, CorefText text, Guesses guesses) noexcept nogil:
    cdef WordClass guess = guesses.find(text.lower[mention.head])
    mention.guess = guess.listing
    if mention.word_class:
        mention.category, mention.sex = mention.word_class, mention.gender
    elif guess.listing:
        mention.category, mention.sex = guess.category, mention.gender or guess.gender
    else:
        mention.sex = mention.gender
        if text.pos[mention.head] == NOUN and not guesses.keys.empty():
            mention.category = THINGS


cdef inline bint is_title(const Entry* entry) noexcept nogil:
    return entry.word_class == PERSONS and not entry.is_listed_name


cdef uint32_t category_of(uint32_t entity_type) noexcept nogil:
    if entity_type == SEED:
        return 0
    if is_among(entity_type, PERSON_TYPES):
        return PERSONS
    if is_among(entity_type, GROUP_TYPES):
        return GROUPS
    return REGIONS if is_among(entity_type, REGION_TYPES) else THINGS


cdef void describe_name(
    Mention* mention, CorefText text, WordClass guess, uint32_t entity_type
) noexcept nogil:
    """The name is the run of proper nouns around the head, less the titles before its last."""
    cdef const Word* words = text.records.data()
    cdef int word, first = mention.head, last = mention.head
    while first > mention.start and words[first - 1].is_name:
        first -= 1
    while last + 1 < mention.end and words[last + 1].is_name:
        last += 1
    cdef bint has_title = False
    # The detector may have left out a title, but a common noun outside the mention is none.
    cdef bint looks_back = first > mention.start or first > 0 and words[first - 1].is_name
    for word in range(first - 1 if looks_back else first, min(mention.head + 1, last)):
        if is_title(&words[word].entry):
            first, has_title = word + 1, True
            mention.title_sex = mention.title_sex or words[word].entry.gender
    mention.surname = text.lower[last]
    mention.forename = text.lower[first] if first < last else 0

    cdef const Entry* entry = &words[first].entry
    cdef bint is_forename = entry.is_listed_name and entry.word_class == PERSONS
    mention.guess = guess.listing
    if mention.title_sex:
        mention.category = PERSONS
    else:
        mention.category = category_of(entity_type) or guess.category or mention.word_class
    if not mention.category and (has_title or is_forename):
        mention.category = PERSONS
    if mention.category != PERSONS:
        mention.sex = 0 if mention.word_class == PERSONS else mention.gender
        return
    if is_forename and first < last:  # Alone, it may be a surname.
        mention.title_sex = mention.title_sex or entry.gender
    mention.sex = mention.title_sex or mention.gender or guess.gender
