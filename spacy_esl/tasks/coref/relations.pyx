"""The basic features of a pair of mentions, and of a mention and a partial cluster.

Saved models rely on these values.
"""

from libc.stdint cimport uint64_t
from libc.stdlib cimport abs

from spacy_esl.tasks.coref.records cimport NAME, PRONOUN, bit, rounded, spread

import numpy as np

cdef enum:
    SALIENCE_UNIT = 10

cdef Relations example
cdef Relations[::1] examples = <Relations[:1]>&example
RELATIONS = np.asarray(examples).dtype.names
CLUSTER_FEATURES = tuple([name for name in RELATIONS if name.startswith("cluster_")])

COMPARISONS = ("unknown", "no", "yes")
OVERLAPS = ("unknown", "none", "some", "all of the antecedent's", "all of its own", "all")
ROLES = ("unknown", "speaker", "someone else", "spoke before", "speaks next", "before and next")
# Of the subject that commands the anaphor, as the antecedent's cluster sees it.
BINDERS = (
    "no subject", "has it", "another", "another that fits", "a later one", "has a later one's name",
    "a later pronoun that fits", "a later phrase that fits", "a later name that fits",
)
# What the small numbers mean, for the features whose values are neither counts nor words.
MEANINGS = {
    "same_text": ("no", "in its core", "yes"),
    "same_head": ("no", "holds the antecedent's", "in the antecedent", "same stem", "yes"),
    "same_edges": ("neither", "first", "last", "both"),
    "same_numerals": ("none", "one has some", "no", "yes"),
    "nesting": ("apart", "at the start", "at the end", "within"),
    "same_hearer": ("no", "before", "after", "yes"),
    "cluster_has_word": ("no", "from another speaker", "from this speaker"),
    "voices": (
        "unknown", "other speakers", "one speaker", "antecedent speaks", "anaphor speaks",
        "antecedent spoke before", "anaphor spoke before", "one quotation",
    ),
    **dict.fromkeys(("addresses", "addressed", "names_speaker", "names_hearer"), ROLES),
    "binding": (
        "none", "antecedent binds", "antecedent binds from above", "anaphor binds",
        "anaphor binds from above", "one subject binds both",
    ),
    "parallel": ("no", "relation", "governor", "relation and governor"),
    "similar_heads": ("no", "loosely", "closely"),
    "same_category": COMPARISONS,
    "cluster_has_governor": ("no", "yes"),
    **dict.fromkeys(("cluster_binds", "cluster_binds_above"), BINDERS),
    "cluster_named": ROLES,
    "cluster_has_echo": COMPARISONS,
    **dict.fromkeys(("shared_words", "shared_names"), OVERLAPS),
    **dict.fromkeys(("cluster_shared_words", "cluster_shared_names"), OVERLAPS),
    **dict.fromkeys(("same_number", "same_gender", "same_person", "same_class"), COMPARISONS),
    **dict.fromkeys(("same_governor", "cluster_speaks", "cluster_hears"), COMPARISONS),
    **dict.fromkeys(("same_word", "same_dep", "same_speaker", "acronym"), ("no", "yes")),
    **dict.fromkeys(("cluster_ends_here", "cluster_has_head"), ("no", "yes")),
}


cdef inline uint32_t two_bits(bint low, bint high) noexcept nogil:
    return (1 if low else 0) | (2 if high else 0)


cdef inline uint32_t compare(uint32_t ours, uint32_t theirs) noexcept nogil:
    """One of `COMPARISONS`."""
    if ours == 0 or theirs == 0:
        return 0
    return 2 if ours == theirs else 1


cdef inline uint32_t overlap(uint64_t ours, uint64_t theirs) noexcept nogil:
    """One of `OVERLAPS`."""
    if ours == 0 or theirs == 0:
        return 0
    if ours & theirs == 0:
        return 1
    return 2 + two_bits(theirs & ~ours == 0, ours & ~theirs == 0)


cdef inline uint32_t same_head(const Mention* a, const Mention* b) noexcept nogil:
    if a.head_word == b.head_word:
        return 4
    if a.head_stem == b.head_stem:
        return 3
    return 2 if bit(a.head_word) & b.content else bit(b.head_word) & a.content != 0


cdef inline uint32_t nesting(const Mention* a, const Mention* b) noexcept nogil:
    if a.start >= b.end:
        return 0
    return 1 if a.start == b.start else 2 if a.end == b.end else 3


cdef inline uint32_t syntax(const Mention* a, const Mention* b) noexcept nogil:
    """The words on each head's path to where the paths meet, as two digits.

    It is 1 if they meet higher up, and 0 in different sentences.
    """
    if a.sentence != b.sentence:
        return 0
    cdef int up, down, word
    for up in range(4):
        word = a.ancestors[up - 1] if up else a.head
        if word < 0:
            break
        for down in range(4):
            if word == (b.ancestors[down - 1] if down else b.head):
                return 10 * (up + 1) + down + 1
    return 1


cdef inline uint32_t voices(
    const Mention* mentions, const Entity* entities, int anaphor, int antecedent
) noexcept nogil:
    cdef const Mention* a = mentions + anaphor
    cdef const Mention* b = mentions + antecedent
    if a.voice == antecedent or b.voice == anaphor:
        return 3 if a.voice == antecedent else 4
    if a.hearer == antecedent or b.hearer == anaphor:
        return 5 if a.hearer == antecedent else 6
    if a.quotation == b.quotation and a.quotation & 1:
        return 7
    if a.voice < 0 or b.voice < 0:
        return 0
    if max(a.voice, b.voice) < anaphor:
        return 2 if entities[a.voice].first == entities[b.voice].first else 1
    return 2 if mentions[a.voice].head_word == mentions[b.voice].head_word else 1


cdef inline uint32_t role(const Mention* mention, uint32_t speaker) noexcept nogil:
    """One of `ROLES`."""
    if speaker == 0:
        return 0
    if speaker == mention.speaker:
        return 1
    return 2 + two_bits(speaker == mention.speaker_before, speaker == mention.speaker_after)


cdef inline uint32_t holds(
    const Entity* entity, const Entity* entities, int anaphor, int mention
) noexcept nogil:
    """One of `COMPARISONS`. A mention after the anaphor is in no cluster yet."""
    if not 0 <= mention < anaphor:
        return 0
    return 2 if entities[mention].first == entity.first else 1


cdef inline uint32_t same_name(
    const Mention* a, uint32_t forename, uint32_t surname
) noexcept nogil:
    """Digits for the surnames, the forenames, and one's surname with the other's forename."""
    if a.surname == 0 or surname == 0:
        return 0
    cdef uint32_t crossed = 2 if a.surname == forename or a.forename == surname else 0
    return 100 * compare(a.surname, surname) + 10 * compare(a.forename, forename) + crossed


cdef inline uint32_t similar_heads(const Mention* a, const Mention* b) noexcept nogil:
    if compare(a.head_clusters[1], b.head_clusters[1]) == 2:
        return 2
    return 1 if compare(a.head_clusters[0], b.head_clusters[0]) == 2 else 0


cdef inline uint32_t path(const Mention* a, const Mention* b, uint32_t steps) noexcept nogil:
    """A hash of the relations between two heads, whose `syntax` is `steps`."""
    if steps < 10:
        return steps
    cdef int up = steps // 10 - 1, down = steps % 10 - 1
    return spread(a.paths[up - 1] if up else 0) + (b.paths[down - 1] if down else 0)


cdef inline uint32_t binding(const Mention* mentions, int anaphor, int antecedent) noexcept nogil:
    cdef const Mention* a = mentions + anaphor
    cdef const Mention* b = mentions + antecedent
    if a.binders[0] == antecedent or a.binders[1] == antecedent:
        return 1 if a.binders[0] == antecedent else 2
    if b.binders[0] == anaphor or b.binders[1] == anaphor:
        return 3 if b.binders[0] == anaphor else 4
    return 5 if a.binders[0] == b.binders[0] >= 0 else 0


cdef inline uint32_t binds(
    const Mention* mentions, const Entity* entities, int anaphor, const Entity* entity, int binder
) noexcept nogil:
    """One of `BINDERS`. A later one is as in "In her book, Lowe says"."""
    cdef const Mention* a = mentions + anaphor
    if binder < 0:
        return 0
    if binder < anaphor and entities[binder].first == entity.first:
        return 1
    if binder < anaphor:
        return 3 if fits(a, entities + binder) else 2
    cdef const Mention* b = mentions + binder
    if clash(a.number, b.number) or clash(a.sex, b.sex) or clash(a.animacy, b.animacy):
        return 4
    if b.kind == PRONOUN:
        return 6
    if entity.heads & bit(b.head_word) or entity.names & b.names:
        return 5
    return 8 if b.kind == NAME else 7


cdef inline uint32_t sentences_since(
    const Mention* mentions, int anaphor, int other
) noexcept nogil:
    """One more than the sentences back to another mention, or 0 if there is none."""
    return 1 + rounded(mentions[anaphor].sentence - mentions[other].sentence) if other >= 0 else 0


cdef inline uint32_t count_up_to_three(uint64_t words) noexcept nogil:
    cdef uint32_t count = 0
    while words and count < 3:
        words &= words - 1
        count += 1
    return count


cdef void relate_referents(
    Relations* found, const Mention* a, const Mention* b, const Entity* entity
) noexcept nogil:
    found.fit = (
        100 * compare(a.number, b.number) + 10 * compare(a.sex, b.sex)
        + compare(a.animacy, b.animacy)
    )
    found.same_category = compare(a.category, b.category)
    found.same_name = same_name(a, b.forename, b.surname)
    found.similar_heads = similar_heads(a, b)
    found.cluster_fit = (
        100 * compare(a.number, entity.number) + 10 * compare(a.sex, entity.sex)
        + compare(a.animacy, entity.animacy)
    )
    found.cluster_category = entity.category
    found.cluster_sex = entity.sex
    found.cluster_same_name = same_name(a, entity.forename, entity.surname)
    found.cluster_new_words = count_up_to_three(a.content & ~entity.content)


cdef void relate_roles(
    Relations* found, const Mention* mentions, const Entity* entities, int anaphor, const Arc* arc
) noexcept nogil:
    cdef const Mention* a = mentions + anaphor
    cdef const Mention* b = mentions + arc.antecedent
    cdef const Entity* entity = entities + arc.latest
    found.path = path(a, b, found.syntax)
    found.binding = binding(mentions, anaphor, arc.antecedent)
    found.parallel = two_bits(a.dep == b.dep, compare(a.governor_stem, b.governor_stem) == 2)
    found.cluster_has_governor = entity.governors & bit(a.governor_stem) != 0
    found.cluster_binds = binds(mentions, entities, anaphor, entity, a.binders[0])
    found.cluster_binds_above = binds(mentions, entities, anaphor, entity, a.binders[1])
    found.cluster_salience = rounded(salience(a, mentions + arc.latest, entity) // SALIENCE_UNIT)
    found.cluster_subject_apart = sentences_since(mentions, anaphor, entity.last_subject)
    found.cluster_pronoun_apart = sentences_since(mentions, anaphor, entity.last_pronoun)
    found.cluster_phrase_apart = sentences_since(mentions, anaphor, entity.last_phrase)
    found.cluster_fitting_rank = rounded(arc.fitting_rank)
    found.cluster_subject_rank = rounded(arc.subject_rank)
    found.cluster_pronoun_rank = rounded(arc.pronoun_rank)
    found.cluster_salience_rank = rounded(arc.salience_rank)


cdef void relate(
    Relations* found, const Mention* mentions, const Entity* entities, int anaphor, const Arc* arc
) noexcept nogil:
    cdef const Mention* a = mentions + anaphor
    cdef const Mention* b = mentions + arc.antecedent
    found.link = 1
    found.sentences_apart = rounded(a.sentence - b.sentence)
    found.mentions_apart = rounded(anaphor - arc.antecedent)
    found.words_apart = rounded(a.start - b.end + 1)
    found.clusters_apart = rounded(arc.rank)
    found.agreeing_apart = rounded(arc.agreeing_rank)
    found.head_rank = arc.matching_rank

    found.same_text = 2 if a.text == b.text else a.core == b.core
    found.same_head = same_head(a, b)
    found.same_edges = two_bits(a.first_word == b.first_word, a.last_word == b.last_word)
    found.same_word = a.word == b.word
    if a.numerals and b.numerals:
        found.same_numerals = 3 if a.numerals == b.numerals else 2
    else:
        found.same_numerals = 1 if a.numerals or b.numerals else 0
    found.shared_words = overlap(a.content, b.content)
    found.shared_names = overlap(a.names, b.names)
    found.acronym = 0 != a.initials == b.initials and a.core != b.core

    found.nesting = nesting(a, b)
    found.between = b.next_word if a.start == b.end + 1 else a.start == b.end
    found.syntax = syntax(a, b)
    found.same_dep = a.dep == b.dep
    found.same_governor = compare(a.governor_word, b.governor_word)

    found.same_number = compare(a.number, b.number)
    found.same_gender = compare(a.gender, b.gender)
    found.same_person = compare(a.person, b.person)
    found.same_class = compare(a.word_class, b.word_class)
    found.agreement = 100 * found.same_number + 10 * found.same_gender + found.same_person

    # Speakers who are not known count as one, so that a model trained with them can do without.
    found.same_speaker = a.speaker == b.speaker
    found.turns_apart = min(abs(a.turn - b.turn), 3) if a.speaker and b.speaker else 4
    found.addresses = role(a, b.speaker)
    found.addressed = role(b, a.speaker)
    found.same_hearer = two_bits(
        a.speaker_before == b.speaker_before, a.speaker_after == b.speaker_after
    )
    found.names_speaker = role(a, b.named)
    found.names_hearer = role(b, a.named)
    found.dialogue = 0  # For two pronouns: which they are, and whether one speaker says both.
    if a.kind == PRONOUN and b.kind == PRONOUN:
        found.dialogue = (a.word * 31 + b.word) * 31 + found.same_speaker
    found.quotations_apart = 10 * min(a.quotation - b.quotation, 7) + (a.quotation & 1)
    found.voices = voices(mentions, entities, anaphor, arc.antecedent)

    cdef const Mention* last = mentions + arc.latest
    cdef const Entity* entity = entities + arc.latest
    found.cluster_size = rounded(entity.size)
    found.cluster_kinds = entity.kinds
    found.cluster_first_word = mentions[entity.first].word
    found.cluster_pronoun = entity.pronoun
    found.cluster_number = entity.number
    found.cluster_gender = entity.gender
    found.cluster_class = entity.word_class
    found.cluster_persons = entity.persons
    found.cluster_subjects = min(entity.n_subjects, 3)
    found.cluster_ends_here = arc.antecedent == arc.latest
    found.cluster_sentences_apart = rounded(a.sentence - last.sentence)
    found.cluster_last_word = last.word
    found.cluster_last_dep = last.dep
    found.cluster_syntax = 2 if nesting(a, last) else syntax(a, last)
    found.cluster_has_head = entity.heads & bit(a.head_word) != 0
    found.cluster_shared_words = overlap(a.content, entity.content)
    found.cluster_shared_names = overlap(a.names, entity.names)
    found.cluster_agreement = (
        100 * compare(a.number, entity.number)
        + 10 * compare(a.gender, entity.gender)
        + compare(a.word_class, entity.word_class)
    )
    found.cluster_speaks = holds(entity, entities, anaphor, a.voice)
    found.cluster_hears = holds(entity, entities, anaphor, a.hearer)
    found.cluster_named = role(a, entity.named)
    found.cluster_has_word = 0
    if entity.pronouns & bit(a.word):
        found.cluster_has_word = 2 if entity.utterances & bit(a.word ^ a.speaker) else 1
    found.cluster_has_echo = holds(entity, entities, anaphor, a.echo)
    cdef int own = 0 if entity.speakers[0] == a.speaker else 1
    found.cluster_own_word = entity.spoken[own] if entity.speakers[own] == a.speaker else 0
    found.cluster_others_word = entity.spoken[1 - own]
    relate_referents(found, a, b, entity)
    relate_roles(found, mentions, entities, anaphor, arc)
