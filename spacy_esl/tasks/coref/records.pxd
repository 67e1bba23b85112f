from libc.stdint cimport uint32_t, uint64_t

cdef enum Kind:
    NOMINAL
    PRONOUN
    NAME


cdef struct Mention:
    # Sets of words, as bits.
    uint64_t content
    uint64_t names
    int start
    int end
    int head
    int ancestors[3]  # The head's parent, grandparent and so on, or -1.
    int sentence
    int document
    int turn  # How often the speaker has changed.
    int quotation  # Odd inside one.
    int voice  # The mention that says its quotation, or -1.
    int echo  # The last one with the same text and, for a pronoun, speaker.
    int hearer  # The mention that says the quotation before.
    # Hashes and codes, with 0 for unknown.
    uint32_t kind
    uint32_t word
    uint32_t text
    uint32_t core
    uint32_t head_word
    uint32_t head_stem
    uint32_t first_word
    uint32_t last_word
    uint32_t next_word
    uint32_t initials
    uint32_t numerals
    uint32_t dep
    uint32_t governor_word
    uint32_t number
    uint32_t gender
    uint32_t person
    uint32_t word_class
    uint32_t speaker
    uint32_t speaker_before  # Of the turn before, who is most likely being answered.
    uint32_t speaker_after
    uint32_t named  # The speaker whose name, or "I", it is.
    uint32_t ego  # For an "I" outside quotations, its known speaker.
    uint32_t caller  # The same for a "you".
    uint32_t is_subject


# What is known of a cluster once some mention has joined it.
cdef struct Entity:
    uint64_t content
    uint64_t names
    uint64_t heads
    uint64_t pronouns
    uint64_t utterances  # Each pronoun with its speaker.
    int first
    int size
    int n_subjects
    uint32_t kinds
    uint32_t pronoun
    uint32_t pronoun_gender
    uint32_t number
    uint32_t gender
    uint32_t word_class
    uint32_t persons
    uint32_t named
    uint32_t ego
    uint32_t caller  # The latest.
    int last_pronoun  # The mention, or -1.
    # The pronouns last used for it by its two latest speakers, the later first.
    uint32_t speakers[2]
    uint32_t spoken[2]


cdef struct Arc:
    int antecedent  # -1 for the root.
    int latest  # The last mention so far of the antecedent's cluster.
    # How many other clusters lie nearer: any, those that agree, and those with the same head.
    unsigned char rank
    unsigned char agreeing_rank
    unsigned char matching_rank


cdef inline uint64_t bit(uint32_t word) noexcept nogil:
    """A word as a set of one. Sets may confuse words, but only one pair in 64."""
    return 1ULL << (word >> 9 & 63)
