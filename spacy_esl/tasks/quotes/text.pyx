"""All that is known of some documents' words before any quotation is chosen."""

cimport cython
from libcpp.algorithm cimport binary_search

from spacy_esl._util.buffers cimport all_within, ints_of, values_of
from spacy_esl.tasks.features.punctuation.marks cimport MISMATCHED, as_records, find_marked_pieces
from spacy_esl.tasks.features.punctuation.tokens cimport (
    CAPITALIZED, CLOSING, COMMA, DASH, LOWERCASE, OPENING,
)

from bisect import bisect_right

from spacy_esl.errors import EslError
from spacy_esl.tasks.features.spelling import hash_strings
from spacy_esl.tasks.features.tree import batch_heads

# The main word of a cue and of a speaker, and the first and last of a piece that has no marks.
ROLES = ("cue", "speaker", "start", "end")
BUCKET_STARTS = (1, 2, 3, 4, 5, 7, 10, 15, 25, 50, 100, FAR)
COMBINED_RADIX = RADIX

for _distance in range(FAR + 1):
    BUCKETS[_distance] = bisect_right(BUCKET_STARTS, _distance)

cdef uint32_t VERB, AUX
VERB, AUX = hash_strings(["VERB", "AUX"]).tolist()


@cython.final
cdef class Text(Punctuation):
    """Punctuation, the likely reading of the marks, trees, and the token classifiers' scores."""

    def __init__(self, words):
        Punctuation.__init__(self, words)
        cdef int n = self.n_words
        self.words, self.held = words, []
        self.has_tags, self.has_trees = words.has("pos"), words.has("dep")
        self.lower, self.suffixes = self.hold("lower"), self.hold("suffix2")
        self.lengths, self.pos, self.deps = self.hold("length"), self.hold("pos"), self.hold("dep")
        self.openings, self.closings = PositionIndex(n), PositionIndex(n)
        self.commas, self.sentence_ends = PositionIndex(n), PositionIndex(n)
        self.lowercase, self.uncapitalized = PositionIndex(n), PositionIndex(n)
        self.narration, self.narrated_ends = PositionIndex(n), PositionIndex(n)
        self.verbs, self.cues, self.speakers = PositionIndex(n), PositionIndex(n), PositionIndex(n)
        self.starts, self.sure_starts = PositionIndex(n), PositionIndex(n)
        self.sure_ends = PositionIndex(n)
        self.bins.resize(<size_t>n * N_ROLES)
        cdef const int* heads = NULL
        if self.has_trees and words.heads is not None:
            head_array = batch_heads(words)
            heads = ints_of(head_array, n)
        with nogil:
            self._read_marks()
            self._index_words()
            self._read_trees(heads)

    @property
    def marked_pieces(self):
        return as_records(self.marked)

    @property
    def likely_pieces(self):
        return as_records(self.likely)

    def ending(self, int end):
        """The kind of the last word before `end`, passing over up to two marks."""
        if not 0 < end <= self.n_words:
            raise EslError(f"No word ends at {end}.")
        return ending_of(self, end)

    def set_bins(self, str role, bins, never=None):
        """Take in a token classifier's score bins, int32[n_words].

        `never` has the sorted hashes of any words that cannot play the role.
        """
        cdef int word, number = ROLES.index(role)
        cdef const int* given = ints_of(bins, self.n_words)
        if not all_within(given, self.n_words, 0, N_BINS):
            raise EslError(f"Score bins are numbered from 0 to {N_BINS - 1}.")
        cdef const uint32_t* first = NULL
        cdef const uint32_t* end = NULL
        cdef bint is_barred
        if never is not None:
            first = values_of(never, len(never))
            end = first + len(never)
        for word in range(self.n_words):
            is_barred = given[word] > 0 and binary_search(first, end, self.lower[word])
            self.bins[<size_t>word * N_ROLES + number] = 0 if is_barred else given[word]
        if number == CUE:
            self._index_bins(self.cues, CUE, FEATURE_THRESHOLD)
        elif number == SPEAKER:
            self._index_bins(self.speakers, SPEAKER, FEATURE_THRESHOLD)
        elif number == START:
            self._index_bins(self.starts, START, FEATURE_THRESHOLD)
            self._index_bins(self.sure_starts, START, EVEN_ODDS)
        else:
            self._index_bins(self.sure_ends, END, EVEN_ODDS)
            self.has_boundaries = True

    cdef const uint32_t* hold(self, str attribute) except NULL:
        values = self.words.attribute(attribute)
        self.held.append(values)
        return values_of(values, self.n_words)

    cdef int _read_marks(self) except -1 nogil:
        cdef Piece piece
        cdef int word
        find_marked_pieces(self, self.marked, self.likely)
        self.depths.resize(self.n_words)
        for piece in self.likely:
            self.tokens[piece.start].kind = OPENING
            for word in range(piece.start, piece.end):
                self.depths[word] += 1
        for piece in self.likely:
            if piece.origin <= MISMATCHED:
                self.tokens[piece.end - 1].kind = CLOSING
        return 0

    cdef void _index_words(self) noexcept nogil:
        cdef int word, kind
        cdef bint is_end
        for word in range(self.n_words):
            kind = self.tokens[word].kind
            is_end = self.stops.has(word) or word + 1 == self.n_words
            is_end = is_end or self.paragraphs.has(word + 1)
            self.openings.set(word, kind == OPENING)
            self.closings.set(word, kind == CLOSING)
            self.commas.set(word, COMMA <= kind <= DASH)
            self.sentence_ends.set(word, is_end)
            self.lowercase.set(word, kind == LOWERCASE)
            self.uncapitalized.set(word, kind != CAPITALIZED)
            self.verbs.set(word, self.pos[word] == VERB or self.pos[word] == AUX)
            self.narration.set(word, self.depths[word] == 0 and self.alphanumerics.has(word))
            self.narrated_ends.set(word, self.depths[word] == 0 and is_end)

    cdef int _read_trees(self, const int* heads) except -1 nogil:
        """`heads` is as `batch_heads` gives them, or NULL."""
        cdef int word, parent, n = self.n_words
        self.parents.assign(n, -1)
        self.first_children.assign(n, -1)
        self.last_children.assign(n, -1)
        for word in range(n if heads != NULL else 0):
            parent = heads[word]
            if parent == n:
                continue
            self.parents[word] = parent
            if self.alphanumerics.has(word):
                self.last_children[parent] = word
                if self.first_children[parent] < 0:
                    self.first_children[parent] = word
        self._find_phrases(self.opened, 0, 1)
        return self._find_phrases(self.closed, n - 1, -1)

    cdef int _find_phrases(self, vector[int]& tops, int first, int step) except -1 nogil:
        """Coming from one side, the first alphanumeric to reach a node is its phrase's edge."""
        cdef vector[char] is_reached
        cdef int k, word, above
        is_reached.resize(self.n_words)
        tops.assign(self.n_words, -1)
        for k in range(self.n_words):
            word = first + step * k
            above = word if self.alphanumerics.has(word) else -1
            while above >= 0 and not is_reached[above]:
                is_reached[above] = True
                tops[word] = above
                above = self.parents[above]
        return 0

    cdef void _index_bins(self, PositionIndex index, int role, int threshold) noexcept nogil:
        cdef int word
        for word in range(self.n_words):
            index.set(word, bin_of(self, role, word) >= threshold)
