"""Candidate pieces of quotations, from marks and dashes.

The rules are generous: every reading of a doubtful mark is offered, and competing readings overlap,
so a schedule takes at most one. Each has a rough prior. The best schedule by priors alone is the
`likely` reading, which lets features tell narration from speech before anything is decided.
"""

from libc.stdint cimport uint64_t
from libcpp.algorithm cimport sort, stable_sort, upper_bound
from libcpp.utility cimport pair

from spacy_esl._util.buffers cimport items
from spacy_esl.decode.intervals cimport schedule
from spacy_esl.tasks.features.punctuation.tokens cimport (
    CAPITALIZED, COLON, COMMA, DASH, ELLIPSIS, LOWERCASE, MARK, NOTHING, NUMBER,
    QUESTION_OR_EXCLAMATION, SEMICOLON, STOP, Token, document_end, has_paragraphs, kind_at,
    n_breaks_between, paragraph_end, paragraph_start,
)

import numpy as np

from spacy_esl.errors import EslError
from spacy_esl.quotation import MARK_PAIRS
from spacy_esl.tasks.features.punctuation.tokens import MARKS

PIECE = np.dtype([("start", "i4"), ("end", "i4"), ("origin", "i4"), ("prior", "f4")])

cdef enum:
    LONGEST = 2500  # Words between two marks.
    N_CLOSERS = 3  # Offered for one opening mark, when the earlier ones are doubtful.
    N_DASH_ENDS = 8  # Punctuation marks at which speech after a dash may end.
    LONGEST_TURN = 200  # Words after a dash, in a document that shows no paragraphs.


cdef struct Family:  # Marks that are mistaken for one another, and so do not nest.
    vector[pair[int, int]] pairs
    uint64_t members  # A bit for each mark.
    uint64_t distinct_openers  # Those that do not close themselves.
    bint may_be_apostrophes


cdef struct Occurrence:  # Of a mark, among those of its family in a document.
    int word
    int mark
    int before, after  # The kinds of its neighbours.
    bint opens, closes  # Spacing may say neither.
    bint starts_paragraph
    bint is_paired
    int n_reopenings  # Up to here, the marks that start a paragraph,
    int n_nestings  # and the others that open.


cdef Family family_named(str name):
    cdef Family family
    pairs = [(MARKS.index(opening), MARKS.index(closing)) for opening, closing in MARK_PAIRS[name]]
    family.pairs, family.members, family.distinct_openers = pairs, 0, 0
    family.may_be_apostrophes = name == "single"
    for opening, closing in pairs:
        family.members |= 1 << opening | 1 << closing
        if (opening, opening) not in pairs:
            family.distinct_openers |= 1 << opening
    return family


# Where two families offer the same words, the first here wins.
cdef vector[Family] FAMILIES
for _name in reversed(MARK_PAIRS):
    FAMILIES.push_back(family_named(_name))


def marked_pieces(Punctuation text not None):
    """The candidate pieces and the likely ones, as arrays of `PIECE`."""
    cdef vector[Piece] candidates, likely
    with nogil:
        find_marked_pieces(text, candidates, likely)
    return as_records(candidates), as_records(likely)


cdef object as_records(const vector[Piece]& pieces):
    records = np.empty(pieces.size(), PIECE)
    cdef Piece* first = <Piece*>items(records, pieces.size(), sizeof(Piece))
    cdef size_t k
    for k in range(pieces.size()):
        first[k] = pieces[k]
    return records


cdef vector[Piece] as_pieces(Punctuation text, records) except *:
    records = np.ascontiguousarray(records, PIECE)
    cdef Piece* first = <Piece*>items(records, len(records), sizeof(Piece))
    cdef vector[Piece] pieces
    cdef Py_ssize_t k
    for k in range(len(records)):
        if not 0 <= first[k].start < first[k].end <= text.n_words:
            raise EslError("Every piece needs some of the words.")
        pieces.push_back(first[k])
    return pieces


cdef int find_marked_pieces(
    Punctuation text, vector[Piece]& candidates, vector[Piece]& likely
) except -1 nogil:
    cdef vector[Piece] offered
    cdef uint64_t present
    cdef size_t k
    cdef int document, word, start, end
    for document in range(<int>text.document_bounds.size() - 1):
        start, end = text.document_bounds[document], text.document_bounds[document + 1]
        present = 0
        for word in range(start, end):
            present |= 1ULL << text.tokens[word].mark
        for k in range(FAMILIES.size()):
            if FAMILIES[k].members & present:
                offer_family(text, &FAMILIES[k], start, end, offered)
                take_readings(text, offered, candidates, likely)
        offer_dashed(text, start, end, offered)
        take_readings(text, offered, candidates, likely)
    sort_distinct(candidates)
    return sort_distinct(likely)


cdef int take_readings(
    Punctuation text, vector[Piece]& offered, vector[Piece]& candidates, vector[Piece]& likely
) except -1 nogil:
    """Empty `offered` into the candidates, and add its best schedule to the likely pieces."""
    cdef vector[Piece] kept
    cdef vector[float] priors
    cdef vector[int] chosen
    cdef Piece piece
    cdef int k
    if offered.empty():
        return 0
    sort_distinct(offered)
    for piece in offered:
        if text.alphanumerics.count(piece.start, piece.end):
            kept.push_back(piece)
            priors.push_back(piece.prior)
            candidates.push_back(piece)
    schedule_pieces(kept, priors, chosen)
    for k in chosen:
        likely.push_back(kept[k])
    offered.clear()
    return 0


cdef int sort_distinct(vector[Piece]& pieces) except -1 nogil:
    cdef size_t k, n_kept = 0
    stable_sort(pieces.begin(), pieces.end(), comes_before)
    for k in range(pieces.size()):
        if n_kept == 0 or comes_before(pieces[n_kept - 1], pieces[k]):
            pieces[n_kept] = pieces[k]
            n_kept += 1
    pieces.resize(n_kept)
    return 0


cdef int schedule_pieces(
    const vector[Piece]& pieces, const vector[float]& weights, vector[int]& chosen
) except -1 nogil:
    cdef int k, n = pieces.size()
    cdef vector[pair[int, int]] by_end
    cdef vector[int] starts, ends
    cdef vector[float] ordered_weights
    cdef vector[unsigned char] is_chosen
    for k in range(n):
        by_end.push_back(pair[int, int](pieces[k].end, k))
    sort(by_end.begin(), by_end.end())
    for k in range(n):
        starts.push_back(pieces[by_end[k].second].start)
        ends.push_back(by_end[k].first)
        ordered_weights.push_back(weights[by_end[k].second])
    is_chosen.resize(n)
    schedule(n, starts.data(), ends.data(), ordered_weights.data(), is_chosen.data())
    chosen.clear()
    for k in range(n):
        if is_chosen[k]:
            chosen.push_back(by_end[k].second)
    return 0


cdef inline bint ends_clause(int kind) noexcept nogil:
    return kind in (STOP, QUESTION_OR_EXCLAMATION, ELLIPSIS, COMMA, SEMICOLON, DASH)


cdef inline bint follows_clause(const Occurrence* mark) noexcept nogil:
    return ends_clause(mark.before) or mark.before == MARK


cdef int offer_family(
    Punctuation text, Family* family, int start, int end, vector[Piece]& offered
) except -1 nogil:
    """Offer every reading of one family's marks in a document, the best founded first."""
    cdef vector[Occurrence] marks
    cdef Occurrence mark
    cdef pair[int, int] ends
    cdef int word, k, n_reopenings = 0, n_nestings = 0
    for word in range(start, end):
        if family.members >> text.tokens[word].mark & 1:
            mark = occurrence_at(text, word)
            if mark.starts_paragraph:
                n_reopenings += 1
            elif mark.opens:
                n_nestings += 1
            mark.n_reopenings, mark.n_nestings = n_reopenings, n_nestings
            marks.push_back(mark)
    for ends in family.pairs:
        offer_paired(text, family, marks, ends.first, ends.second, offered)
    for k in range(<int>marks.size() - 1):
        if marks[k].opens and not marks[k].is_paired and not marks[k + 1].opens:
            if marks[k + 1].word - marks[k].word <= LONGEST:
                offered.push_back(between(text, family, &marks[k], &marks[k + 1], MISMATCHED, 1))
                marks[k + 1].is_paired = True
    for k in range(<int>marks.size()):
        offer_unclosed(text, family, marks, k, offered)
    if not family.may_be_apostrophes:
        for k in range(<int>marks.size()):
            offer_unopened(text, marks, k, offered)
    return 0


cdef Occurrence occurrence_at(Punctuation text, int word) noexcept nogil:
    """A mark with the way that it faces, as told by spacing and then by paragraphs."""
    cdef Token token = text.tokens[word]
    cdef int before = kind_at(text, word, -1), after = kind_at(text, word, 1)
    cdef bint joined_before = before != NOTHING and text.tokens[word - 1].is_joined
    cdef bint word_before = token.has_letters_before or joined_before and before <= NUMBER
    cdef bint word_after = token.has_letters_after or token.is_joined and after <= NUMBER
    if joined_before and before == COMMA and after == LOWERCASE:
        word_after = False  # A space was left out before the tag, as in `Monday,"said`.
    cdef bint leads_on = token.is_joined and after not in (STOP, COMMA, SEMICOLON)
    cdef bint opens = (word_after or leads_on and not joined_before) and not word_before
    cdef bint closes = (word_before or joined_before and not leads_on) and not word_after
    if token.has_letters_before and token.has_letters_after:
        opens = True
    cdef Occurrence mark
    mark.word, mark.mark, mark.before, mark.after = word, token.mark, before, after
    mark.starts_paragraph, mark.is_paired = text.paragraphs.has(word), False
    mark.opens = opens or mark.starts_paragraph and not closes
    mark.closes = closes or paragraph_end(text, word) == word + 1 and not opens
    mark.n_reopenings = mark.n_nestings = 0
    return mark


cdef inline int n_nested(const Occurrence* first, const Occurrence* last) noexcept nogil:
    """The marks that open between these two, other than at the start of a paragraph."""
    return (last - 1).n_nestings - first.n_nestings


cdef int offer_paired(
    Punctuation text, Family* family, vector[Occurrence]& marks, int opening, int closing,
    vector[Piece]& offered,
) except -1 nogil:
    cdef vector[int] closers
    cdef Occurrence* first
    cdef Occurrence* last
    cdef int k, nearest, n_skipped
    cdef bint is_doubtful
    for k in range(<int>marks.size()):
        if marks[k].mark == closing and not marks[k].opens:
            closers.push_back(k)
    for k in range(<int>marks.size()):
        first = &marks[k]
        if first.mark != opening or first.closes:
            continue
        nearest = upper_bound(closers.begin(), closers.end(), k) - closers.begin()
        for n_skipped in range(min(<int>N_CLOSERS, <int>closers.size() - nearest)):
            last = &marks[closers[nearest + n_skipped]]
            if last.word - first.word > LONGEST:
                break
            offered.push_back(between(text, family, first, last, PAIRED, n_skipped))
            last.is_paired = True
            if last == first + 1:
                first.is_paired = True
            # The closer may stand for inches, or be an apostrophe.
            is_doubtful = last.before == NUMBER or (
                family.may_be_apostrophes and last.before < NUMBER
            )
            if not is_doubtful and n_nested(first, last) <= n_skipped:
                break
    return 0


cdef Piece between(
    Punctuation text, const Family* family, const Occurrence* first, const Occurrence* last,
    int origin, int n_skipped,
) noexcept nogil:
    """The piece from one mark to another, with its prior."""
    cdef int n_inner = n_nested(first, last)
    cdef int n_reopened = (last - 1).n_reopenings - first.n_reopenings
    cdef double prior = 2.5
    if not first.opens and not last.closes:
        prior = 2
        if follows_clause(first) and first.after != CAPITALIZED:  # As narration does.
            prior -= 0.6
        if family.may_be_apostrophes:
            prior -= 2.5
    prior += (0.8 if follows_clause(last) else 0.0) + 0.5 * n_reopened - 0.3 * n_skipped
    prior += 2 * n_skipped if n_inner == n_skipped else -n_inner
    prior -= 1.5 * max(n_breaks_between(text, first.word, last.word) - n_reopened, 0)
    return Piece(first.word, last.word + 1, origin, prior)


cdef int offer_unclosed(
    Punctuation text, const Family* family, vector[Occurrence]& marks, int k, vector[Piece]& offered
) except -1 nogil:
    """Speech runs on to its paragraph's end or the next opening mark, or just its sentence."""
    cdef Occurrence mark = marks[k]
    cdef bint is_last = k + 1 == <int>marks.size()
    cdef int following = document_end(text, mark.word) if is_last else marks[k + 1].word
    cdef int end = min(paragraph_end(text, mark.word), following)
    cdef bint lacks_end = is_last or end < following or marks[k + 1].opens
    # Where spacing says nothing, a mark that comes twice running has opened twice.
    cdef bint repeats = (
        not is_last
        and family.distinct_openers >> mark.mark & 1
        and marks[k + 1].mark == mark.mark
        and mark.before > NUMBER
    )
    if not (lacks_end and mark.opens or repeats and not mark.closes):
        return 0
    end = min(end, mark.word + LONGEST)
    cdef bint is_likely = end == text.n_words or text.paragraphs.has(end)
    if family.may_be_apostrophes and not mark.starts_paragraph:
        is_likely = False
    offered.push_back(Piece(mark.word, end, UNCLOSED, 0.4 if is_likely else 0.0))
    offered.push_back(Piece(mark.word, min(text.stops.next(mark.word) + 1, end), UNCLOSED, 0))
    return 0


cdef int offer_unopened(
    Punctuation text, vector[Occurrence]& marks, int k, vector[Piece]& offered
) except -1 nogil:
    """Speech began with its paragraph or after the previous mark, or just with its sentence."""
    cdef int word = marks[k].word, start = max(paragraph_start(text, word), word - LONGEST)
    if marks[k].is_paired or marks[k].opens or marks[k].before == NUMBER:
        return 0
    if k > 0:
        start = max(start, marks[k - 1].word + 1)
    offered.push_back(Piece(start, word + 1, UNOPENED, 0))
    start = max(start, text.stops.last(max(word - 1, 0)) + 1)
    offered.push_back(Piece(start, word + 1, UNOPENED, 0))
    return 0


cdef int offer_dashed(Punctuation text, int start, int end, vector[Piece]& offered) except -1 nogil:
    """A dash opens speech at the start of a paragraph or sentence, or resumes it further on."""
    cdef int word, head, n_earlier = 0
    for word in range(start, end):
        if text.tokens[word].kind != DASH:
            continue
        head = paragraph_start(text, word)
        if text.tokens[head].kind == DASH:
            n_earlier = 0 if word == head else n_earlier + 1
            offer_after_dash(text, word, n_earlier % 2 == 0, offered)
        elif kind_at(text, word, -1) in (STOP, QUESTION_OR_EXCLAMATION, COLON):
            if kind_at(text, word, 1) == CAPITALIZED:
                offer_after_dash(text, word, False, offered)
    return 0


cdef int offer_after_dash(
    Punctuation text, int dash, bint is_turn, vector[Piece]& offered
) except -1 nogil:
    cdef int head = paragraph_start(text, dash)
    cdef int limit = min(paragraph_end(text, dash), dash + LONGEST)
    cdef int word, end = dash + 1, n_cuts = 0
    cdef bint is_laid_out = has_paragraphs(text, dash), is_likely
    while end < limit and text.tokens[end].kind != DASH:
        end += 1
    is_likely = is_turn and (is_laid_out or limit - head < LONGEST_TURN)
    offered.push_back(Piece(dash, end, DASHED, 1 if is_likely else 0))
    if dash == head:
        offered.push_back(Piece(dash, limit, DASHED, 0))
    for word in range(dash + 1, end - 1):
        if ends_clause(text.tokens[word].kind) and n_cuts < N_DASH_ENDS:
            n_cuts += 1
            # Where paragraphs are not shown, the first sentence at least is likely to be speech.
            is_likely = not is_laid_out and word == text.stops.next(dash)
            offered.push_back(Piece(dash, word + 1, DASHED_CUT, 0.5 if is_likely else 0.0))
    return 0
