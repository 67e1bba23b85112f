"""Candidate pieces: the marked ones, and those that the token classifiers suggest."""

from libcpp.algorithm cimport binary_search, sort
from libcpp.utility cimport pair

from spacy_esl.tasks.features.punctuation.marks cimport (
    LEARNED, MISMATCHED, as_pieces, as_records, sort_distinct,
)
from spacy_esl.tasks.features.punctuation.tokens cimport document_end, document_start, paragraph_end
from spacy_esl.tasks.quotes.pieces cimport IN_MARKED, IN_UNMARKED
from spacy_esl.tasks.quotes.text cimport END, START, bin_of

import numpy as np

cdef enum:
    BOUNDARY_THRESHOLD = 13  # The lowest score bin of a start or an end,
    SUM_THRESHOLD = 29  # and of the two together.
    N_ENDS = 4  # Tried for each start.
    LONGEST_LEARNED = 150  # Words.


def candidate_pieces(Text text not None):
    """All the candidates, by start and then by end."""
    cdef vector[Piece] candidates
    with nogil:
        find_candidates(text, candidates)
    return as_records(candidates)


def inside(Text text not None, candidates, around):
    """The numbers of the marked candidates within the pieces `around`, and each one's `Outer`."""
    cdef vector[int] numbers, outers
    find_inside(as_pieces(text, candidates), as_pieces(text, around), numbers, outers)
    return np.array(numbers, np.int32), np.array(outers, np.int32)


cdef int find_candidates(Text text, vector[Piece]& candidates) except -1 nogil:
    cdef vector[pair[int, int]] likely_cores
    cdef pair[int, int] core
    cdef Piece piece
    cdef int first, last, n_tried
    candidates.assign(text.marked.begin(), text.marked.end())
    if not text.has_boundaries:
        return 0
    for piece in text.likely:
        likely_cores.push_back(core_of(text, piece))
    sort(likely_cores.begin(), likely_cores.end())
    for first in range(text.n_words):
        if bin_of(text, START, first) < BOUNDARY_THRESHOLD:
            continue
        n_tried = 0
        for last in range(first, min(paragraph_end(text, first), first + LONGEST_LEARNED)):
            if bin_of(text, END, last) < BOUNDARY_THRESHOLD:
                continue
            if bin_of(text, START, first) + bin_of(text, END, last) >= SUM_THRESHOLD:
                piece = with_whole_marks(text, first, last + 1)
                core = core_of(text, piece)
                if core.first < core.second:
                    if not binary_search(likely_cores.begin(), likely_cores.end(), core):
                        candidates.push_back(piece)
            n_tried += 1
            if n_tried == N_ENDS:
                break
    return sort_distinct(candidates)


cdef inline pair[int, int] core_of(Text text, Piece piece) noexcept nogil:
    """A key that is equal for pieces that differ only in the punctuation at their edges."""
    cdef pair[int, int] core
    core.first = text.alphanumerics.count(0, piece.start)
    core.second = text.alphanumerics.count(0, piece.end)
    return core


cdef Piece with_whole_marks(Text text, int start, int end) noexcept nogil:
    """The piece, with any mark that only punctuation keeps out and whose partner is in."""
    cdef int n_open = text.openings.count(start, end) - text.closings.count(start, end)
    cdef int closing = text.closings.next(end), opening = text.openings.last(start)
    if n_open > 0 and closing < min(text.alphanumerics.next(end), document_end(text, start)):
        end = closing + 1
    if n_open < 0 and opening >= document_start(text, start):
        if opening > text.alphanumerics.last(start):
            start = opening
    return Piece(start, end, LEARNED, 0)


cdef int find_inside(
    const vector[Piece]& candidates, const vector[Piece]& around, vector[int]& numbers,
    vector[int]& outers,
) except -1 nogil:
    """Both lists of pieces are in order, and those `around` do not overlap."""
    cdef size_t k, place = 0
    numbers.clear()
    outers.clear()
    if around.empty():
        return 0
    for k in range(candidates.size()):
        while place + 1 < around.size() and around[place + 1].start <= candidates[k].start:
            place += 1
        if candidates[k].origin <= MISMATCHED and is_inside(candidates[k], around[place]):
            numbers.push_back(k)
            outers.push_back(IN_UNMARKED if around[place].origin == LEARNED else IN_MARKED)
    return 0


cdef inline bint is_inside(Piece inner, Piece outer) noexcept nogil:
    """Whether one piece is smaller than another, and lies between any marks that it has."""
    cdef int start = outer.start if outer.origin == LEARNED else outer.start + 1
    cdef int end = outer.end - 1 if outer.origin <= MISMATCHED else outer.end
    if inner.end - inner.start >= outer.end - outer.start:
        return False
    return start <= inner.start and inner.end <= end
