from libc.stdint cimport uint32_t
from libcpp.vector cimport vector

from spacy_esl.tasks.features.spelling cimport extend

cdef extern from "<string>" nogil:
    ctypedef uint32_t Letter "char32_t"
    cdef cppclass Letters "std::u32string":
        int size()
        Letter* data()
        Letter& operator[](size_t place)
        void clear()
        void push_back(Letter letter) except +
        void assign(const Letters& other) except +
        void replace(size_t start, size_t length, const Letters& other) except +

cdef extern from "Python.h" nogil:
    # These only read Unicode's tables.
    bint is_upper "Py_UNICODE_ISUPPER"(Letter letter)
    bint is_lower "Py_UNICODE_ISLOWER"(Letter letter)
    Letter to_upper "Py_UNICODE_TOUPPER"(Letter letter)

cdef enum:
    LOWER, TITLE, UPPER, MIXED, N_CASES

cdef enum:
    N_TAGS = 256  # A label is an edit or a case times this, plus a tag.
    FORMS = 1
    LEMMAS = 2
    LONGEST_WORD = 64
    SHORTEST_LEMMA_ENDING = 3
    LONGEST_ENDING = 6  # Unless an edit reaches further.
    LONGEST_LEMMA_ENDING = 7


cpdef bint is_verbatim(str form)
cdef int read_text(str string, Letters& text) except -1
cdef void ending_keys(Letters& text, uint32_t kind, vector[uint32_t]& keys) noexcept nogil
cdef int case_of(Letters& text) noexcept nogil


cdef inline uint32_t spread(uint32_t state) noexcept nogil:
    """The key for a hash. A lexicon finds keys by their top bits."""
    return state * 0x9E3779B1U


cdef inline uint32_t word_key(uint32_t ending_key) noexcept nogil:
    """The key of the word that is just that ending."""
    return spread(extend(ending_key, c" "))


cdef inline uint32_t straightened(Letter letter) noexcept nogil:
    """A curly apostrophe counts as a straight one."""
    return c"'" if letter == 0x2019 else letter
