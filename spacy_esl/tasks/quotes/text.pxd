cimport cython
from libc.stdint cimport uint32_t
from libcpp.vector cimport vector

from spacy_esl.tasks.features.punctuation.marks cimport Piece
from spacy_esl.tasks.features.punctuation.tokens cimport (
    MARK, PositionIndex, Punctuation, document_start,
)

cdef enum:  # What a token classifier may find a word to be, as in `ROLES`.
    CUE
    SPEAKER
    START
    END
    N_ROLES

cdef enum:
    # A token classifier puts each word in a score bin: its log odds in halves, counted from -10.
    N_BINS = 30
    EVEN_ODDS = 20
    FEATURE_THRESHOLD = 16  # From this bin up, a word counts in the features of others.
    BINS_PER_GRADE = 3
    FAR = 200  # The distance to what is not there.
    RADIX = 32

cdef unsigned char BUCKETS[FAR + 1]


@cython.final
cdef class Text(Punctuation):
    cdef readonly object words
    cdef readonly bint has_tags, has_trees
    cdef readonly bint has_boundaries  # Whether words have been scored as START and END.
    cdef vector[Piece] marked, likely

    # By word.
    cdef readonly vector[int] depths  # The likely pieces around it.
    cdef readonly vector[int] parents  # -1 for roots, and where there are no trees.
    cdef vector[int] first_children, last_children  # Alphanumeric ones, or -1.
    cdef vector[int] opened, closed  # The top of the largest phrase with this edge, or -1.
    cdef vector[unsigned char] bins  # [n_words, N_ROLES]
    cdef list held  # The arrays behind the pointers.
    cdef const uint32_t* lower
    cdef const uint32_t* suffixes
    cdef const uint32_t* lengths
    cdef const uint32_t* pos
    cdef const uint32_t* deps

    cdef readonly PositionIndex openings, closings  # Of likely pieces.
    cdef readonly PositionIndex commas  # With colons, semicolons and dashes.
    cdef readonly PositionIndex sentence_ends  # Stops, and the last words of paragraphs.
    cdef readonly PositionIndex lowercase, uncapitalized, verbs
    cdef readonly PositionIndex narration, narrated_ends  # Words and sentence ends of depth 0.
    cdef readonly PositionIndex cues, speakers, starts  # From FEATURE_THRESHOLD up.
    cdef readonly PositionIndex sure_starts, sure_ends  # From EVEN_ODDS up.

    cdef const uint32_t* hold(self, str attribute) except NULL
    cdef int _read_marks(self) except -1 nogil
    cdef void _index_words(self) noexcept nogil
    cdef int _read_trees(self, const int* heads) except -1 nogil
    cdef int _find_phrases(self, vector[int]& tops, int first, int step) except -1 nogil
    cdef void _index_bins(self, PositionIndex index, int role, int threshold) noexcept nogil


cdef inline int sentence_start(Text text, int place) noexcept nogil:
    """By punctuation alone, like the next."""
    return text.sentence_ends.last(place) + 1


cdef inline int sentence_end(Text text, int place) noexcept nogil:
    return min(text.sentence_ends.next(place) + 1, text.n_words)


cdef inline int last_in_sentence(Text text, PositionIndex among, int word) noexcept nogil:
    """The nearest member before a word in its sentence, or -1."""
    cdef int found = among.last(word)
    return found if found >= sentence_start(text, word) else -1


cdef inline int next_in_sentence(Text text, PositionIndex among, int word) noexcept nogil:
    """The nearest member after a word in its sentence, or -1."""
    cdef int found = among.next(word + 1)
    return found if found < sentence_end(text, word) else -1


cdef inline int ending_of(Text text, int end) noexcept nogil:
    """The kind of the last word before `end`, passing over up to two marks."""
    cdef int last = end - 1, limit = max(end - 3, document_start(text, end - 1))
    while last > limit and text.tokens[last].kind >= MARK:
        last -= 1
    return text.tokens[last].kind


cdef inline int parent_of(Text text, int word) noexcept nogil:
    """A word's head, or -1. The parent of -1 is -1."""
    return text.parents[word] if word >= 0 else -1


cdef inline int bin_of(Text text, int role, int word) noexcept nogil:
    return text.bins[<size_t>word * N_ROLES + role]


cdef inline int grade_of(Text text, int role, int word) noexcept nogil:
    """A coarser score bin."""
    return bin_of(text, role, word) // BINS_PER_GRADE


cdef inline uint32_t word_of(Text text, int word) noexcept nogil:
    """The feature value of a word in lower case. Marks have their kind, however they are set."""
    return text.tokens[word].kind if text.tokens[word].kind >= MARK else text.lower[word]


# Feature values for a word that may be missing: 0 for -1, and else one more than the word's own.

cdef inline uint32_t word_or_none(Text text, int word) noexcept nogil:
    return word_of(text, word) + 1 if word >= 0 else 0


cdef inline uint32_t dep_or_none(Text text, int word) noexcept nogil:
    return text.deps[word] + 1 if word >= 0 else 0


cdef inline uint32_t grade_or_none(Text text, int role, int word) noexcept nogil:
    return grade_of(text, role, word) + 1 if word >= 0 else 0


cdef inline int bucket(int distance) noexcept nogil:
    """A number that grows as the distance's logarithm."""
    return BUCKETS[max(0, min(distance, <int>FAR))]


cdef inline int bucket_if(bint is_found, int distance) noexcept nogil:
    return bucket(distance if is_found else FAR)


cdef inline int combined(int first, int second) noexcept nogil:
    """One value from two, of which the second is under `RADIX`."""
    return first * RADIX + second


cdef inline int combined3(int first, int second, int third) noexcept nogil:
    return combined(combined(first, second), third)


cdef inline int combined4(int first, int second, int third, int fourth) noexcept nogil:
    return combined(combined3(first, second, third), fourth)
