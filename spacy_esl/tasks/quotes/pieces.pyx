"""Basic features of a candidate piece.

To add one, write its function and `define` it. A name that saved models use never changes meaning.
"""

from libcpp.algorithm cimport binary_search

from spacy_esl.tasks.features.punctuation.marks cimport comes_before
from spacy_esl.tasks.features.punctuation.tokens cimport (
    STOP, PositionIndex, document_end, document_start, kind_at, n_breaks_between, paragraph_end,
)
from spacy_esl.tasks.quotes.text cimport (
    CUE, END, FAR, SPEAKER, START, bin_of, bucket, bucket_if, combined, combined3, combined4,
    ending_of, grade_or_none, sentence_end, sentence_start, word_or_none,
)

from spacy_esl.tasks.quotes.rows import FeatureTable


cdef SpanContext context_of(Text text, Piece piece, int outer) noexcept nogil:
    cdef SpanContext context
    cdef int start = piece.start, end = piece.end
    context.start, context.end, context.origin = start, end, piece.origin
    context.prior, context.outer = piece.prior, outer
    context.depth = text.depths[start] - text.openings.count(start, start + 1)
    context.ending = ending_of(text, end)
    context.before, context.after = kind_at(text, start, -1), kind_at(text, end - 1, 1)
    context.tag_start = sentence_start(text, start)
    context.tag_end = min(sentence_end(text, end), paragraph_end(text, end - 1))
    context.cue_before = in_tag_before(text.cues, &context)
    context.cue_after = in_tag_after(text.cues, &context)
    cdef int first = min(text.alphanumerics.next(start), end - 1)
    cdef int last = max(text.alphanumerics.last(end), start)
    context.opened = text.opened[first] if text.opened[first] >= 0 else first
    context.closed = text.closed[last] if text.closed[last] >= 0 else last
    return context


cdef inline int in_tag_before(PositionIndex among, const SpanContext* piece) noexcept nogil:
    """The nearest member in the tag before a piece, or -1."""
    cdef int found = among.last(piece.start)
    return found if found >= piece.tag_start else -1


cdef inline int in_tag_after(PositionIndex among, const SpanContext* piece) noexcept nogil:
    """The nearest member in the tag after a piece, or -1."""
    cdef int found = among.next(piece.end)
    return found if found < piece.tag_end else -1


cdef inline int previous_closing(Text text, const SpanContext* piece) noexcept nogil:
    """The last closing mark before a piece in its document, or -1."""
    cdef int found = text.closings.last(piece.start)
    return found if found >= document_start(text, piece.start) else -1


cdef uint32_t origin(Text text, const SpanContext* piece) noexcept nogil:
    return piece.origin


cdef uint32_t depth(Text text, const SpanContext* piece) noexcept nogil:
    return min(piece.depth, 2)


cdef uint32_t length(Text text, const SpanContext* piece) noexcept nogil:
    return bucket(text.alphanumerics.count(piece.start, piece.end))


cdef uint32_t ending(Text text, const SpanContext* piece) noexcept nogil:
    return piece.ending


cdef uint32_t left(Text text, const SpanContext* piece) noexcept nogil:
    return combined(piece.before, text.paragraphs.has(piece.start))


cdef uint32_t right(Text text, const SpanContext* piece) noexcept nogil:
    return combined3(piece.ending, piece.after, piece.tag_end == piece.end)


cdef uint32_t to_cue_before(Text text, const SpanContext* piece) noexcept nogil:
    return bucket_if(piece.cue_before >= 0, piece.start - 1 - piece.cue_before)


cdef uint32_t to_cue_after(Text text, const SpanContext* piece) noexcept nogil:
    return bucket_if(piece.cue_after >= 0, piece.cue_after - piece.end)


cdef uint32_t cue_before(Text text, const SpanContext* piece) noexcept nogil:
    return grade_or_none(text, CUE, piece.cue_before)


cdef uint32_t cue_after(Text text, const SpanContext* piece) noexcept nogil:
    return grade_or_none(text, CUE, piece.cue_after)


cdef uint32_t speaker_before(Text text, const SpanContext* piece) noexcept nogil:
    return grade_or_none(text, SPEAKER, in_tag_before(text.speakers, piece))


cdef uint32_t speaker_after(Text text, const SpanContext* piece) noexcept nogil:
    return grade_or_none(text, SPEAKER, in_tag_after(text.speakers, piece))


cdef uint32_t tags(Text text, const SpanContext* piece) noexcept nogil:
    """Its ending, and which tags have a speaker. The later one may have a cue close by too."""
    cdef int after = 0
    if in_tag_after(text.speakers, piece) >= 0:
        after = 2 if to_cue_after(text, piece) < 5 else 1
    return combined3(piece.ending, in_tag_before(text.speakers, piece) >= 0, after)


cdef uint32_t outer(Text text, const SpanContext* piece) noexcept nogil:
    return piece.outer


cdef uint32_t is_likely(Text text, const SpanContext* piece) noexcept nogil:
    cdef Piece key = Piece(piece.start, piece.end, 0, 0)
    return binary_search(text.likely.begin(), text.likely.end(), key, comes_before)


cdef uint32_t prior(Text text, const SpanContext* piece) noexcept nogil:
    cdef float scaled = 2 * piece.prior + 8
    return max(0, min(<int>scaled, 20))


cdef uint32_t shape(Text text, const SpanContext* piece) noexcept nogil:
    return combined(kind_at(text, piece.start, 1), piece.ending)


cdef uint32_t capitals(Text text, const SpanContext* piece) noexcept nogil:
    """The share of its words, in quarters, that are capitalized."""
    cdef int n = piece.end - piece.start - text.uncapitalized.count(piece.start, piece.end)
    return 4 * n // max(text.alphanumerics.count(piece.start, piece.end), 1)


cdef uint32_t unquoted(Text text, const SpanContext* piece) noexcept nogil:
    """The share of its words, in quarters rounded up, that are in no likely piece."""
    cdef int n_words = text.alphanumerics.count(piece.start, piece.end)
    return (4 * text.narration.count(piece.start, piece.end) + n_words - 1) // max(n_words, 1)


cdef uint32_t n_stops(Text text, const SpanContext* piece) noexcept nogil:
    return min(text.stops.count(piece.start, max(piece.end - 2, piece.start)), 3)


cdef uint32_t n_commas(Text text, const SpanContext* piece) noexcept nogil:
    return min(text.commas.count(piece.start, piece.end - 1), 3)


cdef uint32_t n_paragraphs(Text text, const SpanContext* piece) noexcept nogil:
    return min(n_breaks_between(text, piece.start, piece.end - 1), 3)


cdef uint32_t n_marks(Text text, const SpanContext* piece) noexcept nogil:
    return combined(
        min(text.openings.count(piece.start, piece.end), 3),
        min(text.closings.count(piece.start, piece.end), 3),
    )


cdef uint32_t n_cues(Text text, const SpanContext* piece) noexcept nogil:
    return min(text.cues.count(piece.start, piece.end), 2)


cdef uint32_t n_speakers(Text text, const SpanContext* piece) noexcept nogil:
    return min(text.speakers.count(piece.start, piece.end), 2)


cdef uint32_t cue_word_before(Text text, const SpanContext* piece) noexcept nogil:
    return word_or_none(text, piece.cue_before)


cdef uint32_t cue_word_after(Text text, const SpanContext* piece) noexcept nogil:
    return word_or_none(text, piece.cue_after)


cdef uint32_t to_previous(Text text, const SpanContext* piece) noexcept nogil:
    cdef int closing = previous_closing(text, piece)
    return bucket_if(closing >= 0, piece.start - closing - 1)


cdef uint32_t to_next(Text text, const SpanContext* piece) noexcept nogil:
    cdef int opening = text.openings.next(piece.end)
    return bucket_if(opening < document_end(text, piece.start), opening - piece.end)


cdef uint32_t since_previous(Text text, const SpanContext* piece) noexcept nogil:
    cdef int closing = previous_closing(text, piece)
    if closing < 0:
        return 0
    return combined3(
        min(text.sentence_ends.count(closing, piece.start), 2),
        min(n_breaks_between(text, closing, piece.start), 2),
        min(text.cues.count(closing, piece.start), 2),
    )


cdef uint32_t previous_ending(Text text, const SpanContext* piece) noexcept nogil:
    cdef int closing = previous_closing(text, piece)
    return ending_of(text, closing + 1) if closing >= 0 else 0


cdef uint32_t openings_nearby(Text text, const SpanContext* piece) noexcept nogil:
    cdef int start = max(piece.start - FAR, document_start(text, piece.start))
    cdef int end = min(piece.end + FAR, document_end(text, piece.start))
    return bucket(text.openings.count(start, end))


cdef uint32_t tag_length_after(Text text, const SpanContext* piece) noexcept nogil:
    return bucket(piece.tag_end - piece.end)


cdef uint32_t tag_length_before(Text text, const SpanContext* piece) noexcept nogil:
    return bucket(piece.start - piece.tag_start)


cdef uint32_t starts_inside(Text text, const SpanContext* piece) noexcept nogil:
    return min(text.sure_starts.count(piece.start + 1, piece.end), 2)


cdef uint32_t ends_inside(Text text, const SpanContext* piece) noexcept nogil:
    return min(text.sure_ends.count(piece.start, piece.end - 1), 2)


cdef uint32_t starts_before(Text text, const SpanContext* piece) noexcept nogil:
    return min(text.sure_starts.count(piece.tag_start, piece.start), 2)


cdef uint32_t ends_after(Text text, const SpanContext* piece) noexcept nogil:
    return 0 if piece.ending == STOP else min(text.sure_ends.count(piece.end, piece.tag_end), 2)


cdef uint32_t boundaries(Text text, const SpanContext* piece) noexcept nogil:
    return (bin_of(text, START, piece.start) + bin_of(text, END, piece.end - 1)) // 4


cdef uint32_t n_verbs(Text text, const SpanContext* piece) noexcept nogil:
    return min(text.verbs.count(piece.start, piece.end), 2)


cdef uint32_t is_phrase(Text text, const SpanContext* piece) noexcept nogil:
    return combined3(
        piece.opened == piece.closed, piece.opened >= piece.end, piece.closed < piece.start
    )


cdef uint32_t hangs_from(Text text, const SpanContext* piece) noexcept nogil:
    cdef int above = text.parents[piece.opened]
    cdef bint is_cue = above >= 0 and (above == piece.cue_before or above == piece.cue_after)
    return combined4(above < 0, above < piece.start, above >= piece.end, is_cue)


cdef vector[PieceFeature] FUNCTIONS
cdef dict CODES = {}
PIECE_FEATURES = FeatureTable("first.", "last.")


cdef define(str name, PieceFeature function, str needs=""):
    PIECE_FEATURES.add(name, needs)
    CODES[name] = FUNCTIONS.size()
    FUNCTIONS.push_back(function)


cdef PieceFeature piece_feature(str name) except NULL:
    return FUNCTIONS[CODES[name]]


cdef void fill_piece(RowWriter writer, uint32_t* row, const SpanContext* piece) noexcept nogil:
    cdef size_t k
    writer.fill(row, 0, piece.start)
    writer.fill(row, 1, piece.end - 1)
    for k in range(writer.plan.codes.size()):
        row[writer.plan.first_own + k] = FUNCTIONS[writer.plan.codes[k]](writer.text, piece)


define("origin", origin)
define("depth", depth)
define("length", length)
define("ending", ending)
define("left", left)
define("right", right)
define("to_cue_before", to_cue_before)
define("to_cue_after", to_cue_after)
define("cue_before", cue_before)
define("cue_after", cue_after)
define("speaker_before", speaker_before)
define("speaker_after", speaker_after)
define("tags", tags)
SHARED_FEATURES = tuple(CODES)  # Pairs and joins have those above too.
define("outer", outer)
define("is_likely", is_likely)
define("prior", prior)
define("shape", shape)
define("capitals", capitals)
define("unquoted", unquoted)
define("n_stops", n_stops)
define("n_commas", n_commas)
define("n_paragraphs", n_paragraphs)
define("n_marks", n_marks)
define("n_cues", n_cues)
define("n_speakers", n_speakers)
define("cue_word_before", cue_word_before)
define("cue_word_after", cue_word_after)
define("to_previous", to_previous)
define("to_next", to_next)
define("since_previous", since_previous)
define("previous_ending", previous_ending)
define("dialogue", openings_nearby)
define("to_halt", tag_length_after)
define("since_halt", tag_length_before)
define("starts_inside", starts_inside, needs="boundaries")
define("ends_inside", ends_inside, needs="boundaries")
define("starts_before", starts_before, needs="boundaries")
define("ends_after", ends_after, needs="boundaries")
define("boundaries", boundaries, needs="boundaries")
define("n_verbs", n_verbs, needs="tags")
define("is_phrase", is_phrase, needs="trees")
define("hangs_from", hangs_from, needs="trees")
