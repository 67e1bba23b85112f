from libcpp.vector cimport vector

from spacy_esl.tasks.features.punctuation.tokens cimport Punctuation


cpdef enum Origin:  # Saved models rely on these numbers.
    PAIRED
    MISMATCHED
    UNCLOSED
    UNOPENED
    DASHED  # From a dash up to the next one, or to the paragraph's end.
    DASHED_CUT  # From a dash up to earlier punctuation.
    LEARNED  # Proposed by a model.


cdef struct Piece:  # A run of words. A quotation has one, or several if it is interrupted.
    int start
    int end
    int origin
    float prior


cdef inline bint comes_before(const Piece& first, const Piece& second) noexcept nogil:
    return first.start < second.start or first.start == second.start and first.end < second.end


# Between vectors and NumPy arrays of `PIECE`.
cdef object as_records(const vector[Piece]& pieces)
cdef vector[Piece] as_pieces(Punctuation text, records) except *
# Fills two empty vectors, each in the order of `comes_before`.
cdef int find_marked_pieces(
    Punctuation text, vector[Piece]& candidates, vector[Piece]& likely
) except -1 nogil
# Sorts by `comes_before`. Of pieces over the same words, the first is kept.
cdef int sort_distinct(vector[Piece]& pieces) except -1 nogil
# Sets `chosen` to the places, in order, of the heaviest pieces of which no two overlap.
cdef int schedule_pieces(
    const vector[Piece]& pieces, const vector[float]& weights, vector[int]& chosen
) except -1 nogil
