"""What is decided once the pieces are chosen: which belong together, and how far spans extend.

To add a feature, write its function and define it. A name that saved models use never changes.
"""

from libc.stdint cimport uint32_t
from libcpp.algorithm cimport sort, upper_bound

from spacy_esl._util.buffers cimport all_within, values_of
from spacy_esl.tasks.features.punctuation.marks cimport as_pieces
from spacy_esl.tasks.features.punctuation.tokens cimport (
    COMMA, LOWERCASE, NOTHING, NUMBER, OTHER, STOP, document_end, has_paragraphs, kind_at,
)
from spacy_esl.tasks.quotes.pieces cimport TOP, PieceFeature, SpanContext, context_of, piece_feature
from spacy_esl.tasks.quotes.rows cimport (
    NO_WORD, RowWriter, YesOrNo, empty_rows, score_both, writer_for,
)
from spacy_esl.tasks.quotes.text cimport (
    CUE, bucket, combined, combined3, sentence_end, sentence_start,
)

import numpy as np

from spacy_esl.errors import EslError
from spacy_esl.tasks.quotes.pieces import SHARED_FEATURES
from spacy_esl.tasks.quotes.rows import FeatureTable
from spacy_esl.tasks.quotes.text import ROLES

cdef enum:
    LONGEST_GAP = 60  # Words between two pieces of one quotation.
    # Words that a span may have before and after its main one.
    BEFORE_CUE = 3
    AFTER_CUE = 4
    BEFORE_SPEAKER = 8
    AFTER_SPEAKER = 20


cdef struct Join:
    SpanContext earlier, later
    int low, high  # The words between them.


ctypedef uint32_t (*JoinFeature)(Text text, const Join* join) noexcept nogil


cdef uint32_t gap(Text text, const Join* join) noexcept nogil:
    return bucket(join.high - join.low)


cdef uint32_t apart(Text text, const Join* join) noexcept nogil:
    cdef int n_breaks = min(text.paragraphs.count(join.low, join.high + 1), 2)
    return combined3(n_breaks, stops_between(text, join), has_paragraphs(text, join.high))


cdef uint32_t origins(Text text, const Join* join) noexcept nogil:
    return combined(join.earlier.origin, join.later.origin)


cdef uint32_t stops_between(Text text, const Join* join) noexcept nogil:
    return min(text.stops.count(join.low, join.high), 3)


cdef uint32_t commas_between(Text text, const Join* join) noexcept nogil:
    return min(text.commas.count(join.low, join.high), 3)


cdef uint32_t cues_between(Text text, const Join* join) noexcept nogil:
    return min(text.cues.count(join.low, join.high), 3)


cdef uint32_t speakers_between(Text text, const Join* join) noexcept nogil:
    return min(text.speakers.count(join.low, join.high), 3)


cdef uint32_t resumes(Text text, const Join* join) noexcept nogil:
    """Whether just the earlier piece's tag lies between, and how the later one stands to it.

    It may be a sentence with no tag of its own, the rest of a sentence, or neither.
    """
    cdef const SpanContext* later = &join.later
    cdef bint is_tag = (
        0 <= join.earlier.cue_after < join.high <= join.earlier.tag_end
        and not text.paragraphs.has(join.high)
    )
    cdef int how = 0
    if later.tag_start == later.start and later.cue_after < 0:
        how = 1 if later.ending != COMMA and later.after != LOWERCASE else 0
    elif later.tag_start == later.start and later.ending == STOP:
        how = 1
    elif later.before == COMMA:
        how = 2 if text.cues.count(join.low, join.high) == 1 else 3
    return combined(is_tag, how)


cdef struct JoinDefinition:  # It has one of the functions.
    JoinFeature of_join
    PieceFeature of_earlier, of_later

cdef vector[JoinDefinition] JOIN_DEFINITIONS
JOIN_FEATURES = FeatureTable("before.", "after.")


cdef define_join(str name, JoinFeature function):
    JOIN_FEATURES.add(name)
    JOIN_DEFINITIONS.push_back(JoinDefinition(function, NULL, NULL))


define_join("gap", gap)
define_join("apart", apart)
define_join("origins", origins)
define_join("n_stops", stops_between)
define_join("n_commas", commas_between)
define_join("n_cues", cues_between)
define_join("n_speakers", speakers_between)
define_join("resumes", resumes)
for _name in SHARED_FEATURES:
    JOIN_FEATURES.add(f"earlier_{_name}")
    JOIN_DEFINITIONS.push_back(JoinDefinition(NULL, piece_feature(_name), NULL))
for _name in SHARED_FEATURES:
    JOIN_FEATURES.add(f"later_{_name}")
    JOIN_DEFINITIONS.push_back(JoinDefinition(NULL, NULL, piece_feature(_name)))


cdef inline bint may_join(Text text, Piece earlier, Piece later) noexcept nogil:
    if not 0 <= later.start - earlier.end <= LONGEST_GAP:
        return False
    return later.start < document_end(text, earlier.end - 1)


cdef void fill_join(RowWriter writer, uint32_t* row, Piece earlier, Piece later) noexcept nogil:
    cdef Join join
    cdef const JoinDefinition* definition
    cdef int place
    join.earlier = context_of(writer.text, earlier, TOP)
    join.later = context_of(writer.text, later, TOP)
    join.low, join.high = earlier.end, later.start
    writer.fill(row, 0, earlier.end - 1)
    writer.fill(row, 1, later.start)
    for place in range(writer.plan.first_own, writer.plan.width):
        definition = &JOIN_DEFINITIONS[writer.plan.codes[place - writer.plan.first_own]]
        if definition.of_join != NULL:
            row[place] = definition.of_join(writer.text, &join)
        elif definition.of_earlier != NULL:
            row[place] = definition.of_earlier(writer.text, &join.earlier)
        else:
            row[place] = definition.of_later(writer.text, &join.later)


def join_rows(Text text not None, features, records):
    """The numbers of the pieces that may go on from the one before, and a row for each."""
    cdef vector[Piece] pieces = as_pieces(text, records)
    cdef RowWriter writer = RowWriter(text, JOIN_FEATURES, features)
    cdef vector[int] seconds
    cdef size_t k
    for k in range(1, pieces.size()):
        if may_join(text, pieces[k - 1], pieces[k]):
            seconds.push_back(k)
    result = empty_rows(writer, seconds.size())
    cdef uint32_t* rows = values_of(result, result.size)
    for k in range(seconds.size()):
        fill_join(writer, rows + k * writer.plan.width, pieces[seconds[k] - 1], pieces[seconds[k]])
    return np.array(seconds, np.int32), result


cdef vector[char] predict_joins(Text text, Scorer scorer, const vector[Piece]& pieces) except *:
    cdef vector[char] is_joined
    cdef YesOrNo scores
    cdef size_t k
    is_joined.resize(pieces.size())
    if scorer is None or pieces.size() < 2:
        return is_joined
    cdef RowWriter writer = writer_for(text, JOIN_FEATURES, scorer, 2)
    with nogil:
        for k in range(1, pieces.size()):
            if may_join(text, pieces[k - 1], pieces[k]):
                fill_join(writer, writer.row.data(), pieces[k - 1], pieces[k])
                scores = score_both(scorer, writer.row.data())
                is_joined[k] = scores.yes > scores.no
    return is_joined


cdef struct Edge:  # A candidate for the first or the last word of a span.
    int word
    bint is_last
    int head  # The span's main word.
    int start, end  # The words from the one to the other.


ctypedef uint32_t (*EdgeFeature)(Text text, const Edge* edge) noexcept nogil


cdef uint32_t side(Text text, const Edge* edge) noexcept nogil:
    return edge.is_last


cdef uint32_t distance(Text text, const Edge* edge) noexcept nogil:
    return combined(edge.is_last, bucket(edge.end - edge.start - 1))


cdef uint32_t n_commas(Text text, const Edge* edge) noexcept nogil:
    return combined(edge.is_last, min(text.commas.count(edge.start, edge.end), 3))


cdef uint32_t n_lowercase(Text text, const Edge* edge) noexcept nogil:
    cdef int n = text.lowercase.count(edge.start, edge.end)
    return combined(edge.is_last, min(n - text.lowercase.count(edge.head, edge.head + 1), 3))


cdef uint32_t n_cues(Text text, const Edge* edge) noexcept nogil:
    return min(text.cues.count(edge.start, edge.end), 2)


cdef uint32_t has_marks(Text text, const Edge* edge) noexcept nogil:
    return text.openings.count(edge.start, edge.end) + text.closings.count(edge.start, edge.end) > 0


cdef uint32_t phrase(Text text, const Edge* edge) noexcept nogil:
    cdef int top = text.closed[edge.word] if edge.is_last else text.opened[edge.word]
    return combined3(edge.is_last, top == edge.head, edge.start <= top < edge.end)


cdef vector[EdgeFeature] EDGE_FUNCTIONS
EDGE_FEATURES = FeatureTable("head.", "edge.", "beyond.")


cdef define_edge(str name, EdgeFeature function, str needs=""):
    EDGE_FEATURES.add(name, needs)
    EDGE_FUNCTIONS.push_back(function)


define_edge("side", side)
define_edge("distance", distance)
define_edge("n_commas", n_commas)
define_edge("n_small", n_lowercase)
define_edge("n_cues", n_cues)
define_edge("n_marks", has_marks)
define_edge("phrase", phrase, needs="trees")


cdef void fill_edge(RowWriter writer, uint32_t* row, const Edge* edge) noexcept nogil:
    cdef int step = 1 if edge.is_last else -1
    cdef bint has_beyond = kind_at(writer.text, edge.word, step) != NOTHING
    cdef size_t k
    writer.fill(row, 0, edge.head)
    writer.fill(row, 1, edge.word)
    writer.fill(row, 2, edge.word + step if has_beyond else NO_WORD)
    for k in range(writer.plan.codes.size()):
        row[writer.plan.first_own + k] = EDGE_FUNCTIONS[writer.plan.codes[k]](writer.text, edge)


cdef int offer_edges(
    Text text, int role, int head, const vector[int]& borders, vector[Edge]& edges
) except -1 nogil:
    """Append the candidates for a span's first word, and then for its last, from the head outwards.

    Spans stay within their sentences, and cross none of the sorted `borders`.
    """
    cdef const int* first = borders.data()
    cdef const int* following = upper_bound(first, first + borders.size(), head)
    cdef int n_before = BEFORE_CUE if role == CUE else BEFORE_SPEAKER
    cdef int n_after = AFTER_CUE if role == CUE else AFTER_SPEAKER
    cdef int word, low = max((following - 1)[0], head - n_before, sentence_start(text, head))
    cdef int high = min(following[0], head + n_after + 1, sentence_end(text, head))
    for word in range(head, low - 1, -1):
        if word == head or may_be_edge(text, word):
            edges.push_back(Edge(word, False, head, word, head + 1))
    for word in range(head, high):
        if word == head or may_be_edge(text, word):
            edges.push_back(Edge(word, True, head, head, word + 1))
    return 0


cdef inline bint may_be_edge(Text text, int word) noexcept nogil:
    return text.tokens[word].kind <= NUMBER or text.tokens[word].kind == OTHER


def edge_rows(Text text not None, features, str role, vector[int] heads, vector[int] borders):
    """The choices of a first word and then a last word for each head, as runs of candidates.

    Returns the bounds of the runs, int32[2 * n_heads + 1], and the candidates' words and rows.
    """
    if not all_within(heads.data(), heads.size(), 0, text.n_words):
        raise EslError("Every span needs a main word.")
    cdef RowWriter writer = RowWriter(text, EDGE_FEATURES, features)
    cdef vector[Edge] edges
    cdef int head
    cdef size_t k
    sort_borders(text, borders)
    for head in heads:
        offer_edges(text, ROLES.index(role), head, borders, edges)
    result = empty_rows(writer, edges.size())
    cdef uint32_t* rows = values_of(result, result.size)
    for k in range(edges.size()):
        fill_edge(writer, rows + k * writer.plan.width, &edges[k])
    bounds = [k for k in range(edges.size()) if edges[k].word == edges[k].head] + [edges.size()]
    words = [edges[k].word for k in range(edges.size())]
    return np.array(bounds, np.int32), np.array(words, np.int32), result


cdef int sort_borders(Text text, vector[int]& borders) except -1 nogil:
    borders.push_back(0)
    borders.push_back(text.n_words)
    sort(borders.begin(), borders.end())
    return 0


cdef vector[Span] predict_spans(
    Text text, Scorer scorer, int role, const vector[int]& heads, const vector[Piece]& pieces
) except *:
    cdef vector[Span] spans
    cdef vector[Edge] edges
    cdef vector[int] borders
    cdef size_t k
    for k in range(heads.size()):
        spans.push_back(Span(heads[k], heads[k] + 1))
    if scorer is None:
        return spans
    cdef RowWriter writer = writer_for(text, EDGE_FEATURES, scorer, 1)
    with nogil:
        for k in range(pieces.size()):
            borders.push_back(pieces[k].start)
            borders.push_back(pieces[k].end)
        sort_borders(text, borders)
        for k in range(heads.size()):
            if heads[k] != NO_WORD:
                edges.clear()
                offer_edges(text, role, heads[k], borders, edges)
                spans[k].start = best_edge(writer, scorer, edges, False)
                spans[k].end = best_edge(writer, scorer, edges, True) + 1
    return spans


cdef int best_edge(
    RowWriter writer, Scorer scorer, const vector[Edge]& edges, bint is_last
) noexcept nogil:
    """The best word on one side. Of equals, the furthest."""
    cdef float score, best_score = 0
    cdef int best = NO_WORD
    cdef size_t k
    for k in range(edges.size()):
        if edges[k].is_last == is_last:
            fill_edge(writer, writer.row.data(), &edges[k])
            score = scorer.score_one(writer.row.data())
            if best == NO_WORD or score >= best_score:
                best, best_score = edges[k].word, score
    return best
