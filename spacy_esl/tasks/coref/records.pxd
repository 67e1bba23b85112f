"""The plain data of coreference's compiled loops, and the bins that its features share."""

from libc.math cimport floorf
from libc.stdint cimport uint32_t, uint64_t
from libcpp.vector cimport vector

cdef enum Kind:
    NOMINAL
    PRONOUN
    NAME

# Each kind of anaphor may have a model of its own to rank its arcs.
cdef enum Ranker:
    OF_NOMINALS
    OF_PRONOUNS
    OF_NAMES
    OF_PARTICIPANTS  # "I", "we" and "you".
    N_RANKERS

cdef enum Animacy:
    UNKNOWN
    PERSON
    GROUP
    THING

cdef enum:
    N_BINDERS = 2
    GREATEST = 50  # Of the numbers that `rounded` gives.
    # The detector's scores are in hundredths of the initial learning rate for each template.
    # Features see them in bins.
    BIN_WIDTH = 20
    LOWEST_BIN = -400
    HIGHEST_BIN = 160
    LONGEST_ACRONYM = 6
    # Bits of the attributes "case" and "marks".
    IS_CAPITALISED = 1
    HAS_LETTER = 1
    HAS_DIGIT = 2
    ONLY_PUNCTUATION = 8


# How many words back, and how many on, something next occurs in its document. See `note_repeat`.
cdef struct Repeats:
    uint32_t before
    uint32_t after


# What a form's spelling and the model's word lists say of it. Hashes are 0 for unknown.
cdef struct Entry:
    uint32_t frequency
    uint32_t listing  # The hash of the whole, such as "person:Fem", even if it is empty.
    uint32_t word_class
    uint32_t gender
    bint is_listed
    bint is_listed_name  # It is listed with its capitals.
    uint32_t initial  # The character that it gives to an acronym, or 0.
    uint32_t acronym  # The hash of its letters, if it is one.


cdef struct Word:
    uint64_t content  # Its `bit` if it is a content word, or else 0.
    Entry entry
    Repeats repeats
    int parent  # -1 for a root, and where there is no parse.
    int n_children
    int sentence
    int document
    int quotation  # How many times one has opened or closed by this word: odd inside one.
    int next_pronoun  # The next in the third person, up to the following sentence, or -1.
    bint is_name
    bint starts_paragraph


# A run of words, and how it sits in the tree.
cdef struct Span:
    uint64_t content  # A set of its content words, as bits.
    uint64_t names  # Likewise, of the words in it that are names, up to the head's own.
    uint32_t text
    uint32_t core  # Its content words up to the head, and the rest of a name.
    int start
    int end
    int head
    int n_roots  # Words whose parents lie outside.
    int n_cut  # Words outside whose parents lie inside.
    # Dependents of the head, and the phrases beside it that hang from within. -1 if there is none.
    int first_child
    int last_child
    int cut_before
    int cut_after


cdef struct Mention:
    # Sets of words, as bits.
    uint64_t content
    uint64_t names
    int start
    int end
    int head
    int ancestors[3]  # The head's parent, grandparent and so on, or -1.
    int last_child  # Of the head, or -1.
    int score  # The detector's.
    int depth  # How many mentions it lies in, up to 2.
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
    uint32_t is_possessive
    uint32_t speaks  # Whether it is some mention's `voice`.
    Repeats core_repeats
    uint32_t ranker
    int n_alike  # The mentions of its document that have its head word.
    # What it refers to, by the word list, the guessed classes and any entity types.
    uint32_t category  # A class of the list.
    uint32_t guess  # The whole class that was guessed for its head.
    uint32_t sex
    uint32_t title_sex  # Of a name, if the list gives it by a title or a first name.
    uint32_t animacy
    uint32_t forename
    uint32_t surname  # Or the only word of a name.
    uint32_t head_clusters[2]  # Medium and fine.
    # Where it stands in its sentence.
    int height  # Arcs from the root, up to 5.
    int prominence  # What it adds to its cluster's salience.
    int binders[N_BINDERS]  # The subjects that command it, nearest first, as mentions or -1.
    uint32_t binder_path  # The relations on the way up to the first one's predicate.
    uint32_t paths[3]  # The relations on the way up to each of its `ancestors`.
    uint32_t preposition
    # The kinds of argument that its governor has, and that its head has, as bits.
    uint32_t frame
    uint32_t own_frame
    uint32_t governor_stem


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
    uint32_t category
    uint32_t sex
    uint32_t title_sex
    uint32_t animacy
    uint32_t forename
    uint32_t surname
    uint64_t governors
    int salience  # As of its last mention. It halves with each sentence.
    int last_subject  # The mention, or -1.
    int last_phrase  # The last that is no pronoun, or -1.


cdef struct Arc:
    int antecedent  # -1 for the root.
    int latest  # The last mention so far of the antecedent's cluster.
    # How many other clusters lie nearer: any, those that agree, and those with the same head.
    unsigned char rank
    unsigned char agreeing_rank
    unsigned char matching_rank
    # Of the other clusters that fit the anaphor: how many lie nearer, how many have a nearer
    # subject or a nearer pronoun, and how many are more salient.
    unsigned char fitting_rank
    unsigned char subject_rank
    unsigned char pronoun_rank
    unsigned char salience_rank


cdef inline uint64_t bit(uint32_t word) noexcept nogil:
    """A word as a set of one. Sets may confuse words, but only one pair in 64."""
    return 1ULL << (word >> 9 & 63)


cdef inline bint clash(uint32_t ours, uint32_t theirs) noexcept nogil:
    return ours != theirs and ours != 0 and theirs != 0


cdef inline uint32_t rounded(int n) noexcept nogil:
    """The greatest of 0, 1, 2, 3, 4, 5, 7, 10, 15, 22, 33 and 50 that is no more than `n`."""
    if n < 7:
        return max(0, min(n, 5))
    if n < 22:
        return 7 if n < 10 else 10 if n < 15 else 15
    return 22 if n < 33 else 33 if n < GREATEST else <int>GREATEST


cdef inline int score_bin(float score) noexcept nogil:
    """The lower edge of the bin that holds one of the detector's scores."""
    cdef int whole = <int>floorf(max(<float>LOWEST_BIN, min(score, <float>HIGHEST_BIN)))
    return whole - (whole - <int>LOWEST_BIN) % <int>BIN_WIDTH


cdef inline void note_repeat(Repeats* earlier, Repeats* later, int gap) noexcept nogil:
    """Tell two occurrences of the words between them, rounded down to 1, 20, 80 or 400."""
    if gap == 0 or gap >= 2000:  # Or a book's words would all count as repeated.
        return
    earlier.after = later.before = 1 if gap < 20 else 20 if gap < 80 else 80 if gap < 400 else 400


cdef inline uint32_t spread(uint32_t number) noexcept nogil:
    """Knuth's multiplicative hash, which is 0 only for 0."""
    return number * 2654435761U


cdef inline bint is_among(uint32_t value, const vector[uint32_t]& few) noexcept nogil:
    cdef size_t k
    for k in range(few.size()):
        if few[k] == value:
            return True
    return False
