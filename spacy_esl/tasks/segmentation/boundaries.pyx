"""Find the boundaries of tokens, from left to right.

Most gaps between characters need no classifier: whitespace splits, and a run of letters does not.
The lexicon records where the corpus does otherwise. A text's boundaries are its `cuts`: a byte for
each offset and one for the end, which is 1 where a token or some whitespace starts or ends.
"""

from cpython.unicode cimport Py_UNICODE_ISSPACE
from libc.stdint cimport uint8_t, uint32_t
from libcpp.vector cimport vector

from spacy_esl.learn.scorer cimport Scorer
from spacy_esl.tasks.features.summaries cimport KeyIndex
from spacy_esl.tasks.features.spelling cimport SEED, extend
from spacy_esl.tasks.segmentation.characters cimport (
    EDGE, EMOJI, PADDING, SPACE, Character, is_blank, read_characters
)
from spacy_esl._util.polling cimport allow_interrupt

import numpy as np

from spacy_esl.errors import EslError

cpdef enum Gap:
    OPEN  # The classifier decides.
    SPLIT
    JOIN

# What `observe` counts. The last two are of gaps that the classifier is not usually asked about.
cpdef enum Observation:
    TOKEN
    CAPITALISED  # After a word, where a capital says something.
    UNCAPITALISED
    LISTED  # Among the language's tokenizer exceptions.
    AS_USUAL
    EXCEPTION

# The bits of a lexicon's entry.
cpdef enum Bits:
    COUNT_BITS = 7
    IS_CAPITALISED = 8
    IS_UNCAPITALISED = 16
    IS_LISTED = 32
    HAS_EXCEPTIONS = 64

cdef enum:
    N_RUNS = 4  # On each side of a gap.
    LONGEST_RUN = 24  # Features look no further, so that time is linear in the text.
    MOST_PIECES = 6  # In a token that is looked up around a gap.
    LONGEST = 8  # Longer runs share a length.
    N_FEATURES = 86
    # Keys of gaps are hashed from these, to keep them apart from tokens' keys.
    BETWEEN_GROUPS = EMOJI + 1
    INSIDE_RUN
    ACROSS_SPACE
    BESIDE_MARK

_SIDES = [*range(-N_RUNS, 0), *range(1, N_RUNS + 1)]
_STRINGS = [*(f"run[{k}]" for k in _SIDES), "before", "after", "previous", "next", "token"]
_MATCHES = ["ending", "starting", "across"]
FEATURES = (
    *[f"{name}[{k}]" for k in _SIDES for name in ("char", "kind")],
    *[f"{string}.{name}" for string in _STRINGS for name in ("text", "shape", "length", "entry")],
    *[f"{word}.{name}" for word in _MATCHES for name in ("length", "entry")],
    "across.offset", "across.listed", "extended.length", "extended.entry",
    "pair[-1]", "pair[0]", "pair[1]", "pair[-1].entry", "pair[0].entry", "pair[1].entry",
    "repeats", "chunk.marks",
)
assert len(FEATURES) == N_FEATURES


cdef struct Match:
    int start
    int length
    uint32_t entry


cdef inline uint32_t hash_span(const Character* text, int start, int end) noexcept nogil:
    cdef uint32_t key = SEED
    cdef int i
    for i in range(start, end):
        key = extend(key, text[i].code)
    return key


cdef inline int run_start(const Character* text, int end) noexcept nogil:
    """The start of the run that ends here. An edge is never passed."""
    cdef int start = end
    while (
        text[start - 1].code != EDGE
        and text[start - 1].group == text[end - 1].group
        and end - start < LONGEST_RUN
    ):
        start -= 1
    return start


cdef inline int run_end(const Character* text, int start) noexcept nogil:
    cdef int end = start
    while (
        text[end].code != EDGE
        and text[end].group == text[start].group
        and end - start < LONGEST_RUN
    ):
        end += 1
    return end


cdef inline int past_blank(const Character* text, int i) noexcept nogil:
    """Where a token starts after a cut before this character."""
    return i + 1 if is_blank(text[i]) else i


cdef inline uint32_t mark_bit(uint32_t code) noexcept nogil:
    """The character's bit in the feature "chunk.marks"."""
    if code == c"@":
        return 1
    if code == c"/":
        return 2
    if code == c"_":
        return 4
    return 8 if code == c"0" else 0


cdef inline uint32_t groups_key(const Character* text, int i) noexcept nogil:
    """The key of all gaps between such groups, as this one is with a space or without."""
    cdef bint is_spaced = text[i].code == SPACE
    cdef uint32_t key = extend(extend(SEED, BETWEEN_GROUPS), is_spaced)
    return extend(extend(key, text[i - 1].group), text[i + 1 if is_spaced else i].group)


cdef inline uint32_t space_key(const Character* text, int i) noexcept nogil:
    return extend(hash_span(text, run_start(text, i), run_end(text, i + 1)), ACROSS_SPACE)


cdef inline uint32_t mark_key(const Character& character) noexcept nogil:
    return extend(extend(SEED, BESIDE_MARK), character.code)


cdef inline uint32_t run_key(const Character* text, int start) noexcept nogil:
    return extend(hash_span(text, start, run_end(text, start)), INSIDE_RUN)


cdef inline bint is_inside_run(const Character* text, int i) noexcept nogil:
    return text[i].is_alphanumeric and text[i].group == text[i - 1].group


cdef inline bint is_inner_underscore(const Character* text, int i) noexcept nogil:
    return text[i].code == c"_" and text[i - 1].is_alphanumeric and text[i + 1].is_alphanumeric


cdef inline bint stands_alone(const Character* text, int i, int other) noexcept nogil:
    """Whether this is a mark that a corpus must show inside tokens, or else it is a token."""
    if text[i].code == EMOJI:
        return True
    return text[i].code > 127 and not text[i].is_alphanumeric and text[i].code != text[other].code


cdef class BoundaryFinder:
    """A lexicon, as a sorted array of keys and an entry for each, with the scorer of open gaps."""

    cdef KeyIndex index
    cdef vector[uint8_t] entries
    cdef readonly Scorer scorer
    cdef vector[int] columns  # The place among FEATURES of each of the scorer's.
    cdef bint joins_spaces

    def __init__(self, keys, entries, bint joins_spaces, Scorer scorer=None):
        if len(keys) != len(entries):
            raise EslError("Every key needs an entry.")
        self.index, self.entries = KeyIndex(keys), [*entries.tolist(), 0]
        self.joins_spaces, self.scorer = joins_spaces, scorer
        if scorer is not None:
            if scorer.n_labels != 2 or scorer.width > N_FEATURES:
                raise EslError("A tokenizer's model has two labels, and no feature twice.")
            self.columns = [FEATURES.index(name) for name in scorer.features]

    def find_cuts(self, str text not None, bytes presets=None):
        """The text's cuts. `presets` has a Gap for each offset and the end."""
        if self.scorer is None:
            raise EslError("This tokenizer has no model.")
        cdef vector[Character] characters
        cdef vector[uint8_t] gaps
        self.read(text, presets, characters, gaps)
        result = whitespace_cuts(text)
        cdef uint8_t* cuts = result
        cdef uint32_t[N_FEATURES] values, row
        cdef float[2] scores
        cdef int i, k, token = PADDING
        cdef bint is_cut
        with nogil:
            for i in range(PADDING, <int>characters.size() - PADDING):
                allow_interrupt(i)
                if gaps[i] == JOIN and characters[i].code != SPACE:
                    continue
                is_cut = gaps[i] == SPLIT
                if gaps[i] == OPEN:
                    self.fill(values, characters.data(), gaps.data(), i, token)
                    for k in range(self.scorer.width):
                        row[k] = values[self.columns[k]]
                    self.scorer.score_all(row, scores)
                    is_cut = scores[1] > scores[0]
                if is_cut:
                    cuts[characters[i].offset] = 1
                    token = past_blank(characters.data(), i)
                elif characters[i].code == SPACE:
                    for k in range(characters[i].offset, characters[i + 1].offset + 1):
                        cuts[k] = 0
        return result

    def examples(self, str text not None, const uint8_t[::1] cuts not None, bytes presets=None):
        """The open gaps' rows, uint32[n_gaps, N_FEATURES], and whether each is cut."""
        check_offsets(text, cuts.shape[0])
        cdef vector[Character] characters
        cdef vector[uint8_t] gaps
        self.read(text, presets, characters, gaps)
        cdef int i, n = 0, token = PADDING
        for i in range(<int>gaps.size()):
            if gaps[i] == OPEN:
                n += 1
        cdef uint32_t[:, ::1] rows = np.empty((n, N_FEATURES), dtype=np.uint32)
        cdef int[::1] labels = np.empty(n, dtype=np.int32)
        n = 0
        with nogil:
            for i in range(PADDING, <int>characters.size() - PADDING):
                allow_interrupt(i)
                if gaps[i] == OPEN:
                    self.fill(&rows[n, 0], characters.data(), gaps.data(), i, token)
                    labels[n] = cuts[characters[i].offset]
                    n += 1
                if gaps[i] == SPLIT or gaps[i] == OPEN and cuts[characters[i].offset]:
                    token = past_blank(characters.data(), i)
        return np.asarray(rows), np.asarray(labels)

    cdef inline uint32_t look_up(self, uint32_t key) noexcept nogil:
        return self.entries[self.index.place(key)]

    cdef inline bint has_exceptions(self, uint32_t key) noexcept nogil:
        return self.look_up(key) & HAS_EXCEPTIONS

    cdef int read(
        self, str text, bytes presets, vector[Character]& characters, vector[uint8_t]& gaps
    ) except -1:
        """Fill `characters`, and `gaps` with the Gap before each."""
        cdef const uint8_t* preset = NULL
        if presets is not None:
            check_offsets(text, len(presets))
            preset = presets
        read_characters(text, characters)
        gaps.assign(characters.size(), SPLIT)
        with nogil:
            self.find_gaps(characters.data(), characters.size(), preset, gaps.data())
        return 0

    cdef void find_gaps(
        self, const Character* text, int n, const uint8_t* presets, uint8_t* gaps
    ) noexcept nogil:
        cdef int i, start = 0
        cdef uint32_t run = 0, group = 0
        cdef bint is_open = False, was_split = False
        for i in range(PADDING, n - PADDING):
            if is_inside_run(text, i):
                if not is_open and not was_split and presets == NULL:
                    gaps[i] = JOIN
                    continue
            elif is_inside_run(text, i + 1):
                start, run = i, run_key(text, i)
                was_split = self.has_exceptions(run)
                if text[i].group != group:
                    group, is_open = text[i].group, self.has_exceptions(groups_key(text, i + 1))
            if text[i].code == EDGE:
                gaps[i] = SPLIT
            elif text[i].is_glued or is_blank(text[i - 1]):  # A space is one gap, before it.
                gaps[i] = JOIN
            elif presets != NULL and presets[text[i].offset] != OPEN:
                gaps[i] = presets[text[i].offset]
            elif text[i].code == SPACE:
                gaps[i] = OPEN if self.may_join_space(text, i) else SPLIT
            elif is_inside_run(text, i):
                if is_open or was_split and self.has_exceptions(extend(run, i - start)):
                    gaps[i] = OPEN
                else:
                    gaps[i] = JOIN
            elif is_inner_underscore(text, i) or is_inner_underscore(text, i - 1):
                gaps[i] = JOIN
            elif self.is_token(text, i, i - 1) or self.is_token(text, i - 1, i):
                gaps[i] = SPLIT
            else:
                gaps[i] = OPEN

    cdef inline bint may_join_space(self, const Character* text, int i) noexcept nogil:
        return self.joins_spaces and (
            self.has_exceptions(groups_key(text, i)) or self.has_exceptions(space_key(text, i))
        )

    cdef inline bint is_token(self, const Character* text, int i, int other) noexcept nogil:
        return stands_alone(text, i, other) and not self.has_exceptions(mark_key(text[i]))

    cdef void fill(
        self, uint32_t* row, const Character* text, const uint8_t* gaps, int i, int token
    ) noexcept nogil:
        """Write the FEATURES of the gap before a character, in a token that starts at `token`."""
        cdef int k, start = i, end = i
        cdef int[2 * N_RUNS + 1] bounds
        for k in range(2 * N_RUNS):
            row[0], row[1] = text[i + k - N_RUNS].code, text[i + k - N_RUNS].kind
            row += 2

        bounds[N_RUNS] = i
        for k in range(N_RUNS):
            bounds[N_RUNS - k - 1] = run_start(text, bounds[N_RUNS - k])
            bounds[N_RUNS + k + 1] = run_end(text, bounds[N_RUNS + k])
        for k in range(2 * N_RUNS):
            row = self.describe(row, text, bounds[k], bounds[k + 1])
        while not is_blank(text[start - 1]) and i - start < LONGEST_RUN:
            start -= 1
        while not is_blank(text[end]) and end - i < LONGEST_RUN:
            end += 1
        row = self.describe(row, text, start, i)
        row = self.describe(row, text, i, end)
        k = start - 1 if text[start - 1].code == SPACE else start
        row = self.describe(row, text, run_start(text, k), k)
        k = end + 1 if text[end].code == SPACE else end
        row = self.describe(row, text, k, run_end(text, k))
        row = self.describe(row, text, max(token, i - LONGEST_RUN), i)

        row = self.match_tokens(row, text, gaps, i, token)
        for k in range(3):
            row[k] = hash_span(text, i + k - 2, i + k)
            row[k + 3] = self.look_up(row[k]) & COUNT_BITS
        row[6] = 1 if text[i - 1].code == text[i].code else 0
        if text[i - 2].code == text[i].code:
            row[6] += 2
        row[7] = 0
        for k in range(start, end):
            row[7] |= mark_bit(text[k].code)

    cdef inline uint32_t* describe(
        self, uint32_t* row, const Character* text, int start, int end
    ) noexcept nogil:
        """Write a string's text, shape, length and entry. Returns the place after them."""
        cdef uint32_t kind, previous = 0, shape = SEED
        cdef int i
        for i in range(start, end):
            kind = text[i].kind if text[i].is_alphanumeric else text[i].code
            if kind != previous:
                shape = extend(shape, kind)
            previous = kind
        row[0], row[1], row[2] = hash_span(text, start, end), shape, min(end - start, <int>LONGEST)
        row[3] = self.look_up(row[0])
        return row + 4

    cdef inline uint32_t* match_tokens(
        self, uint32_t* row, const Character* text, const uint8_t* gaps, int i, int token
    ) noexcept nogil:
        """Describe the longest known tokens that end at a gap, start there and cross it, and the
        longest that carries on the token so far. Returns the place after them."""
        cdef Match ending = Match(0, 0, 0)
        cdef Match starting = ending, across = ending, extended = ending, found
        cdef int gap, start, end, n_pieces, n_starts = 0
        cdef uint32_t key, listed = 0
        for gap in range(i, i - LONGEST_RUN, -1):
            if gaps[gap] == JOIN:
                continue
            start = past_blank(text, gap)
            key, n_pieces = SEED, 0
            for end in range(start + 1, start + LONGEST_RUN):
                key = extend(key, text[end - 1].code)
                if gaps[end] == JOIN:
                    continue
                found = Match(start, end - start, self.look_up(key) if end >= i else 0)
                if found.entry & (COUNT_BITS | IS_LISTED):
                    if gap == i:
                        starting = found
                    elif end == i:
                        ending = found
                    else:
                        listed |= found.entry & IS_LISTED
                        across = found if found.length > across.length else across
                        extended = found if start == token else extended
                n_pieces += 1
                if gaps[end] == SPLIT or n_pieces == MOST_PIECES:
                    break
            n_starts += 1
            if gaps[gap] == SPLIT or n_starts == MOST_PIECES:
                break
        row[0], row[1] = min(ending.length, <int>LONGEST), ending.entry
        row[2], row[3] = min(starting.length, <int>LONGEST), starting.entry
        row[4], row[5] = min(across.length, <int>LONGEST), across.entry
        row[6], row[7] = i - across.start if across.length else 0, listed
        row[8], row[9] = min(extended.length, <int>LONGEST), extended.entry
        return row + 10


cdef int check_offsets(str text, Py_ssize_t n) except -1:
    if n != len(text) + 1:
        raise EslError(f"A text of {len(text)} characters has {len(text) + 1} offsets, not {n}.")
    return 0


cdef bytearray whitespace_cuts(str text):
    result = bytearray(len(text) + 1)
    cdef uint8_t* cuts = result
    cdef Py_ssize_t i
    cdef bint is_space, was_space = False
    for i in range(len(text)):
        is_space = Py_UNICODE_ISSPACE(text[i])
        cuts[i], was_space = is_space != was_space, is_space
    cuts[0] = cuts[len(text)] = 1
    return result


def observe(str text not None, const uint8_t[::1] cuts not None, BoundaryFinder known=None):
    """What a lexicon counts in a tokenized text: keys, uint32[n], and Observations, int32[n].

    Single words' exceptions are counted only beside a `known` lexicon, which says where they need
    not be: a script that is written without spaces is split everywhere.
    """
    check_offsets(text, cuts.shape[0])
    cdef vector[Character] characters
    read_characters(text, characters)
    cdef const Character* each = characters.data()
    cdef int i, k, run = 0, token = PADDING
    cdef bint is_cut
    cdef list found = []
    for i in range(PADDING, <int>characters.size() - PADDING + 1):
        if each[i].is_alphanumeric and not is_inside_run(each, i):
            run = i
        if is_blank(each[i - 1]) or each[i].is_glued:
            if token == i and each[i].code == EDGE:
                token += 1
            continue
        is_cut = each[i].code == EDGE or cuts[each[i].offset]
        if each[i].code == SPACE:
            found += groups_key(each, i), AS_USUAL if is_cut else EXCEPTION
            if not is_cut and known is not None and not known.has_exceptions(groups_key(each, i)):
                found += space_key(each, i), EXCEPTION
        elif is_inside_run(each, i):
            found += groups_key(each, i), EXCEPTION if is_cut else AS_USUAL
            if is_cut and known is not None and not known.has_exceptions(groups_key(each, i)):
                found += run_key(each, run), EXCEPTION
                found += extend(run_key(each, run), i - run), EXCEPTION
        elif each[i].code != EDGE:
            for k in range(2):
                if stands_alone(each, i - k, i + k - 1):
                    found += mark_key(each[i - k]), AS_USUAL if is_cut else EXCEPTION
        if is_cut:
            key = hash_span(each, token, i)
            found += key, TOKEN
            if each[token - 1].code == SPACE and each[token - 2].is_alphanumeric:
                found += key, CAPITALISED if each[token].is_upper else UNCAPITALISED
            token = past_blank(each, i)
    pairs = np.array(found, dtype=np.uint32).reshape(-1, 2)
    return pairs[:, 0].copy(), pairs[:, 1].astype(np.int32)


cdef inline bint ends_string(Py_UCS4 letter) noexcept:
    """Whether it is whitespace, or of a script that touches a name without being part of it."""
    cdef int point = letter
    cdef bint is_south_east_asian = 0xE00 <= point < 0x10A0 or 0x1780 <= point < 0x1800
    return Py_UNICODE_ISSPACE(letter) or is_south_east_asian or point >= 0x2E80


def joined_strings(str text not None):
    """The offset and text of each string between spaces that may hold an address, file name or
    number: one of `.@/\\` lies before a letter or a digit, or an "e" or "x" after a digit."""
    cdef list strings = []
    cdef Py_UCS4 letter, previous = " "
    cdef bint is_joined
    cdef Py_ssize_t start, end = 0, i, n = len(text)
    for i in range(n):
        letter = text[i]
        is_joined = (
            previous in ".@/\\" and letter.isalnum() or "0" <= previous <= "9" and letter in "eEx"
        )
        if is_joined and i >= end and not ends_string(letter):
            start = end = i
            while start and not ends_string(text[start - 1]):
                start -= 1
            while end < n and not ends_string(text[end]):
                end += 1
            strings.append((start, text[start:end]))
        previous = letter
    return strings


def cut_text(str text not None, bytearray cuts not None):
    """The tokens between the cuts, and whether a space follows each, as spaCy's Doc takes them."""
    check_offsets(text, len(cuts))
    cdef const uint8_t* is_cut = cuts
    cdef list words = [], spaces = []
    cdef Py_ssize_t end, start = 0
    for end in range(1, len(text) + 1):
        if is_cut[end] or end == len(text):
            if start and text[start] == " " and not text[start - 1].isspace():
                spaces[len(spaces) - 1] = True
                start += 1
            if start < end:
                words.append(text[start:end])
                spaces.append(False)
            start = end
    return words, spaces
