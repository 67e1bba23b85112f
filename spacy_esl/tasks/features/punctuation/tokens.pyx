"""The typography of documents: kinds of token, spacing and paragraphs, in any language.

Sentence boundaries play no part. Splitters often err around quotations, and many corpora have none.
"""

cimport cython
from libc.stdlib cimport calloc, free

from spacy_esl._util.buffers cimport checked_bounds, ints_of

import re

import numpy as np

from spacy_esl.quotation import DASHES, MARK_PAIRS, SINGLE_MARK, WIDE_MARK
from spacy_esl.tasks.words import LINE, NO, PARAGRAPH, YES, Lookup

MARKS = ["", *dict.fromkeys(mark for pairs in MARK_PAIRS.values() for p in pairs for mark in p)]

cdef enum:
    LINE_BREAK = 1
    BLANK_LINE = 2
    FEWEST_STOPS = 12  # To tell that a document has a sentence on each line.

# Line breaks are no paragraphs where this share of them comes in mid-sentence,
cdef double WRAPPED = 0.3
cdef double SENTENCE_A_LINE = 0.9  # nor where this share of the sentences ends a line.

_BREAKS, _JOINED, _FIRST = {LINE: LINE_BREAK, PARAGRAPH: BLANK_LINE}, {NO: 1}, {YES: 1}
_PATTERNS = [
    (<int>ELLIPSIS, re.compile(r"\.{2,}|…+")),
    (<int>STOP, re.compile(r"[.。।۔։።]")),
    (<int>QUESTION_OR_EXCLAMATION, re.compile(r"[?!？！؟]+")),
    (<int>COMMA, re.compile(r"[,，、،]")),
    (<int>COLON, re.compile(r"[:：]")),
    (<int>SEMICOLON, re.compile(r"[;；؛]")),
    (<int>DASH, re.compile(f"[{DASHES}]+")),
]
_WIDE_MARK, _SINGLE_MARK = re.compile(WIDE_MARK), re.compile(SINGLE_MARK)


cdef int kind_of_word(Py_UCS4 first):
    if first.isdigit():
        return NUMBER
    return CAPITALIZED if first.isupper() else LOWERCASE


def _describe(str form):
    """A form's kind, mark, has_letters_before and has_letters_after, in a byte each."""
    if form.isalnum():
        return kind_of_word(form[0])
    letters = [place for place, character in enumerate(form) if character.isalnum()]
    found = _WIDE_MARK.search(form)
    if not found and not letters:  # Within a word, a single mark is an apostrophe.
        found = _SINGLE_MARK.search(form)
    if found:
        before = bool(letters) and letters[0] < found.start()
        after = form[found.end() : found.end() + 1].isalnum()
        return <int>MARK | MARKS.index(found[0]) << 8 | before << 16 | after << 24
    if letters:
        return kind_of_word(form[letters[0]])
    for kind, pattern in _PATTERNS:
        if pattern.fullmatch(form):
            return kind
    return <int>OTHER


_DESCRIPTIONS = Lookup(_describe)


@cython.final
cdef class PositionIndex:
    """A subset of the words, which counts its members and finds the nearest in constant time."""

    def __cinit__(self, int n_words):
        self.n_words = n_words
        self.n_before = <int*>calloc(2 * <size_t>n_words + 1, sizeof(int))
        if self.n_before == NULL:
            raise MemoryError
        self.positions = self.n_before + n_words + 1

    def __dealloc__(self):
        free(self.n_before)

    def ranks(self):
        """int32[n_words + 1]: the number of members before each place."""
        return np.frombuffer((<char*>self.n_before)[: (self.n_words + 1) * sizeof(int)], np.int32)

    def flags(self):
        """bool[n_words]: which words are members."""
        return np.diff(self.ranks()) > 0


cdef class Punctuation:
    """Reads the columns "form", "space", "document" and, if `reads_breaks`, "break"."""

    def __init__(self, words, bint reads_breaks=True):
        cdef int n = len(words)
        cdef int n_sentences = len(words.bounds) - 1
        cdef const int* sentence_bounds = checked_bounds(words.bounds, n)
        columns = (
            _DESCRIPTIONS(words["form"]),
            words["space"].lookup(_JOINED, 0),
            words["document"].lookup(_FIRST, 0),
            words["break"].lookup(_BREAKS, 0) if reads_breaks else np.zeros(n, np.int32),
        )
        cdef const int* codes = ints_of(columns[0], n)
        cdef const int* is_joined = ints_of(columns[1], n)
        cdef const int* is_first = ints_of(columns[2], n)
        cdef const int* breaks = ints_of(columns[3], n)
        self.n_words = n
        self.tokens.resize(n)
        self.alphanumerics, self.stops = PositionIndex(n), PositionIndex(n)
        self.paragraphs = PositionIndex(n)
        cdef int sentence, document, word, code, start, end
        cdef Token* token
        for sentence in range(n_sentences):
            if sentence == 0 or is_first[sentence_bounds[sentence]]:
                self.document_bounds.push_back(sentence_bounds[sentence])
        self.document_bounds.push_back(n)
        for document in range(<int>self.document_bounds.size() - 1):
            start, end = self.document_bounds[document], self.document_bounds[document + 1]
            for word in range(start, end):
                token, code = &self.tokens[word], codes[word]
                token.kind, token.mark = code & 255, code >> 8 & 255
                token.has_letters_before, token.has_letters_after = code >> 16 & 1, code >> 24
                token.is_joined, token.document = is_joined[word], document
                self.alphanumerics.set(word, token.kind <= NUMBER)
                self.stops.set(word, token.kind == STOP or token.kind == QUESTION_OR_EXCLAMATION)
            self._find_paragraphs(start, end, breaks)

    cdef void _find_paragraphs(self, int start, int end, const int* breaks) noexcept nogil:
        cdef int word, n_lines = 0, n_ended = 0, n_stops = self.stops.count(start, end)
        for word in range(start + 1, end):
            if breaks[word] == LINE_BREAK:
                n_lines += 1
                if self.tokens[word - 1].kind not in (LOWERCASE, CAPITALIZED, COMMA):
                    n_ended += 1
        cdef bint is_wrapped = n_lines - n_ended > WRAPPED * n_lines
        cdef bint is_split = n_stops >= FEWEST_STOPS and n_ended > SENTENCE_A_LINE * n_stops
        cdef int least_break = BLANK_LINE if is_wrapped or is_split else LINE_BREAK
        for word in range(start, end):
            self.paragraphs.set(word, word == start or breaks[word] >= least_break)
