"""Turns in a conversation, by the likely reading of the marks."""

cimport cython
from libc.stdlib cimport abs

from spacy_esl.tasks.features.punctuation.marks cimport DASHED, UNCLOSED, Piece
from spacy_esl.tasks.features.punctuation.tokens cimport (
    COMMA, NUMBER, STOP, document_end, document_start, has_paragraphs, kind_at, paragraph_end,
    paragraph_start,
)
from spacy_esl.tasks.quotes.text cimport combined, ending_of

cdef enum:
    SHORTEST_PLAIN = 6  # Fewer words between marks, with no punctuation, are not taken for a turn.


cdef bint is_speech(Text text, Piece piece) noexcept nogil:
    return (
        ending_of(text, piece.end) > NUMBER
        or piece.end - piece.start - 2 >= SHORTEST_PLAIN
        or kind_at(text, piece.end - 1, 1) == COMMA
        or piece.origin >= DASHED
    )


@cython.final
cdef class Dialogue:
    """The outermost likely pieces that look like speech, numbered from 1."""

    def __init__(self, Text text not None):
        cdef Piece piece
        cdef int word, number = 1
        self.text, self.starts = text, PositionIndex(text.n_words)
        self.speeches.push_back(Speech(-1, 0, 0, 0, NEW_SCENE, 1, 0, 1))
        self.turns.assign(2, Turn(-1, 0))
        for piece in text.likely:
            if text.depths[piece.start] == 1 and is_speech(text, piece):
                self._add(piece.start, piece.end, piece.origin, ending_of(text, piece.end))
        self._add(text.n_words, text.n_words, 0, 0)
        for word in range(text.n_words):
            self.starts.set(word, word == self.speeches[number].start)
            if word == self.speeches[number].start:
                number += 1

    cdef int _add(self, int start, int end, int origin, int ending) except -1 nogil:
        cdef Speech speech = self.speeches.back()
        speech.gap = self._gap(&speech, start) if start < end else NEW_SCENE
        speech.start, speech.end, speech.origin, speech.ending = start, end, origin, ending
        if speech.gap >= TAG:
            speech.turn += 1
            self.turns.push_back(Turn(start, end))
        if speech.gap == TAG or speech.gap == NARRATION:
            speech.n_doubts += 1
        if speech.gap == NEW_SCENE:
            speech.scene += 1
        self.turns[speech.turn].end = end
        self.speeches.push_back(speech)
        return 0

    cdef int _gap(self, const Speech* previous, int start) noexcept nogil:
        cdef int end = min(previous.end, start)
        cdef int n_breaks = self.text.paragraphs.count(end, start + 1)
        cdef int n_stops = self.text.stops.count(end, start)
        if n_breaks > 1 or document_start(self.text, start) >= end:
            return NEW_SCENE
        if self.text.alphanumerics.count(end, start) == 0:
            return INTERRUPTION if previous.origin == UNCLOSED else NEW_TURN
        if n_breaks:
            return NEW_TURN
        if n_stops == 0:
            return INTERRUPTION
        if has_paragraphs(self.text, start):
            return SAME_PARAGRAPH
        return TAG if n_stops == 1 else NARRATION

    cdef Tie tie_of(self, int word) noexcept nogil:
        """The speech that a word of narration goes with, and how closely."""
        cdef int before = self.last_begun(word), follows = 0, precedes = 0
        cdef int end = min(self.speeches[before].end, word), start = self.speeches[before + 1].start
        cdef bint has_before = end > document_start(self.text, word)
        if has_before and paragraph_start(self.text, word) < end:
            follows = 3 - min(self.text.stops.count(end, word), 2)
            if follows == 3 and self.speeches[before].ending != STOP:
                follows = 4
        if start < min(document_end(self.text, word), paragraph_end(self.text, word)):
            precedes = 3 - min(self.text.stops.count(word, start), 2)
        cdef bint is_forward = not has_before or precedes >= max(follows, 1)
        return Tie(before + 1 if is_forward else before, combined(follows, precedes))

    cdef int steps(self, int ours, int theirs) noexcept nogil:
        """How many turns apart two speeches are, beyond four only by parity, and how doubtfully."""
        cdef const Speech* first = &self.speeches[ours]
        cdef const Speech* second = &self.speeches[theirs]
        cdef int n_turns = abs(first.turn - second.turn)
        cdef int n_doubts = min(abs(first.n_doubts - second.n_doubts), 2)
        if n_turns > 4:
            n_turns = 6 - n_turns % 2
        return combined(n_turns, n_doubts if first.scene == second.scene else 3)
