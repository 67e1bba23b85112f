from libc.stdint cimport uint32_t

from spacy_esl.tasks.coref.records cimport GROUP, PERSON, PRONOUN, Arc, Entity, Mention, clash


# The basic features of an arc, beyond those of each mention alone.
cdef struct Relations:
    uint32_t link  # The same for all arcs but the root's.
    uint32_t sentences_apart
    uint32_t mentions_apart
    uint32_t words_apart
    uint32_t clusters_apart
    uint32_t agreeing_apart
    uint32_t head_rank
    uint32_t same_text
    uint32_t same_head
    uint32_t same_edges
    uint32_t same_word
    uint32_t same_numerals
    uint32_t shared_words
    uint32_t shared_names
    uint32_t acronym
    uint32_t nesting
    uint32_t between
    uint32_t syntax
    uint32_t same_dep
    uint32_t same_governor
    uint32_t same_number
    uint32_t same_gender
    uint32_t same_person
    uint32_t same_class
    uint32_t agreement
    uint32_t same_speaker
    uint32_t turns_apart
    uint32_t addresses
    uint32_t addressed
    uint32_t same_hearer
    uint32_t names_speaker
    uint32_t names_hearer
    uint32_t dialogue
    uint32_t quotations_apart
    uint32_t voices
    uint32_t fit
    uint32_t same_category
    uint32_t same_name
    uint32_t similar_heads
    uint32_t path
    uint32_t binding
    uint32_t parallel
    # Of the antecedent's cluster, as far as it has been built.
    uint32_t cluster_size
    uint32_t cluster_kinds
    uint32_t cluster_first_word
    uint32_t cluster_pronoun
    uint32_t cluster_number
    uint32_t cluster_gender
    uint32_t cluster_class
    uint32_t cluster_persons
    uint32_t cluster_subjects
    uint32_t cluster_ends_here
    uint32_t cluster_sentences_apart
    uint32_t cluster_last_word
    uint32_t cluster_last_dep
    uint32_t cluster_syntax
    uint32_t cluster_has_head
    uint32_t cluster_shared_words
    uint32_t cluster_shared_names
    uint32_t cluster_agreement
    uint32_t cluster_speaks
    uint32_t cluster_hears
    uint32_t cluster_named
    uint32_t cluster_has_word
    uint32_t cluster_has_echo
    uint32_t cluster_own_word
    uint32_t cluster_others_word
    uint32_t cluster_fit
    uint32_t cluster_category
    uint32_t cluster_sex
    uint32_t cluster_same_name
    uint32_t cluster_new_words
    uint32_t cluster_has_governor
    uint32_t cluster_binds
    uint32_t cluster_binds_above
    uint32_t cluster_salience
    uint32_t cluster_subject_apart
    uint32_t cluster_pronoun_apart
    uint32_t cluster_phrase_apart
    uint32_t cluster_fitting_rank
    uint32_t cluster_subject_rank
    uint32_t cluster_pronoun_rank
    uint32_t cluster_salience_rank


cdef inline bint fits(const Mention* a, const Entity* entity) noexcept nogil:
    """Whether nothing that is known of a cluster speaks against a mention's joining it."""
    if clash(a.sex, entity.sex):
        return False
    if a.animacy == GROUP or entity.animacy == GROUP:  # It may be "it", "they" or "we".
        return not (a.animacy == PERSON and a.sex or entity.animacy == PERSON and entity.sex)
    if entity.kinds == 1 << PRONOUN and a.person == 3 and not entity.persons & 0b1001:
        return False
    return not clash(a.number, entity.number) and not clash(a.animacy, entity.animacy)


cdef inline int salience(const Mention* a, const Mention* last, const Entity* entity
                         ) noexcept nogil:
    """A cluster's salience as of mention `a`, after Lappin and Leass."""
    return entity.salience >> min(a.sentence - last.sentence, 16)


cdef void relate(
    Relations* found, const Mention* mentions, const Entity* entities, int anaphor, const Arc* arc
) noexcept nogil
