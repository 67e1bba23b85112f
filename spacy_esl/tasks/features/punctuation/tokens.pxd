cimport cython
from libcpp.vector cimport vector


cpdef enum TokenKind:  # Saved models rely on these numbers.
    LOWERCASE
    CAPITALIZED
    NUMBER
    STOP
    QUESTION_OR_EXCLAMATION
    ELLIPSIS
    COMMA
    COLON
    SEMICOLON
    DASH
    OTHER
    MARK  # A quotation mark. `Punctuation` gives neither of the next two.
    OPENING
    CLOSING
    NOTHING  # Beyond the document.


cdef struct Token:
    unsigned char kind
    unsigned char mark  # The place in `MARKS` of the quotation mark that it holds, or 0.
    # Whether the tokenizer left letters attached on either side of that mark.
    unsigned char has_letters_before, has_letters_after
    unsigned char is_joined  # No space follows.
    int document


@cython.final
cdef class PositionIndex:
    cdef int n_words
    cdef int* n_before  # [n_words + 1]
    cdef int* positions  # [size]

    cdef inline void set(self, int word, bint is_member) noexcept nogil:
        """The index starts empty. To change that, call this for every word in order."""
        self.positions[self.n_before[word]] = word
        self.n_before[word + 1] = self.n_before[word] + (1 if is_member else 0)

    cdef inline int size(self) noexcept nogil:
        return self.n_before[self.n_words]

    cdef inline bint has(self, int word) noexcept nogil:
        return self.n_before[word + 1] > self.n_before[word]

    cdef inline int count(self, int start, int end) noexcept nogil:
        return self.n_before[end] - self.n_before[start]

    cdef inline int member(self, int rank) noexcept nogil:
        """The member with so many before it: -1 below the first, `n_words` beyond the last."""
        if rank < 0:
            return -1
        return self.positions[rank] if rank < self.n_before[self.n_words] else self.n_words

    cdef inline int next(self, int place) noexcept nogil:
        """The first member at or after a place in [0, n_words], else `n_words`."""
        return self.member(self.n_before[place])

    cdef inline int last(self, int place) noexcept nogil:
        """The last member before a place in [0, n_words], else -1."""
        return self.member(self.n_before[place] - 1)


cdef class Punctuation:
    cdef readonly int n_words
    cdef vector[Token] tokens
    cdef readonly vector[int] document_bounds  # In words.
    cdef readonly PositionIndex alphanumerics  # Words with a letter or digit, and no mark.
    cdef readonly PositionIndex stops  # Full stops, question marks and exclamation marks.
    cdef readonly PositionIndex paragraphs  # Their first words.

    cdef void _find_paragraphs(self, int start, int end, const int* breaks) noexcept nogil


cdef inline int document_start(Punctuation text, int word) noexcept nogil:
    return text.document_bounds[text.tokens[word].document]


cdef inline int document_end(Punctuation text, int word) noexcept nogil:
    return text.document_bounds[text.tokens[word].document + 1]


cdef inline int kind_at(Punctuation text, int word, int offset) noexcept nogil:
    """The kind of the word so far from this one, within its document."""
    if document_start(text, word) <= word + offset < document_end(text, word):
        return text.tokens[word + offset].kind
    return NOTHING


cdef inline int paragraph_start(Punctuation text, int word) noexcept nogil:
    return text.paragraphs.last(word + 1)


cdef inline int paragraph_end(Punctuation text, int word) noexcept nogil:
    return text.paragraphs.next(word + 1)


cdef inline int n_breaks_between(Punctuation text, int earlier, int later) noexcept nogil:
    """The number of paragraph breaks between two words."""
    return text.paragraphs.count(earlier + 1, later + 1)


cdef inline bint has_paragraphs(Punctuation text, int word) noexcept nogil:
    """Whether the word's document shows paragraphs at all."""
    return text.paragraphs.count(document_start(text, word), document_end(text, word)) > 1
