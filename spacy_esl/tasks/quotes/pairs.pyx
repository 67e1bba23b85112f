"""Basic features of a piece paired with a candidate speaker.

To add one, write its function and `define` it. A name that saved models use never changes meaning.
"""

from libc.stdlib cimport abs
from libcpp.vector cimport vector

from spacy_esl.tasks.features.punctuation.tokens cimport (
    LOWERCASE, NOTHING, PositionIndex, document_end, document_start,
)
from spacy_esl.tasks.quotes.dialogue cimport NEW_SCENE, Speech
from spacy_esl.tasks.quotes.pieces cimport PieceFeature, piece_feature
from spacy_esl.tasks.quotes.rows cimport NO_WORD
from spacy_esl.tasks.quotes.speakers cimport MentionIndex, Speaker
from spacy_esl.tasks.quotes.text cimport (
    CUE, SPEAKER, Text, bin_of, bucket, combined, combined3, combined4, grade_or_none, parent_of,
    word_of, word_or_none,
)

from spacy_esl.tasks.quotes.pieces import SHARED_FEATURES
from spacy_esl.tasks.quotes.rows import FeatureTable

cdef enum:
    HORIZON = 600  # Words on either side of a piece, over which a speaker's mentions count.

cdef uint32_t NO_VALUE = 0xFFFFFFFFU


cdef struct Pair:
    const SpanContext* piece
    int speech  # The piece's number in the dialogue.
    int earliest, limit  # Its horizon.
    const Speaker* speaker
    int word, entity  # The speaker's.
    bint is_after
    int low, high  # The words between the two.
    int last_tag, next_tag  # The entity's nearest mentions as a speaker, or -1.


ctypedef uint32_t (*PairFeature)(Text text, Speakers speakers, const Pair* pair) noexcept nogil


cdef Pair pair_of(Text text, Speakers speakers, const SpanContext* piece, int word) noexcept nogil:
    """The pair of a piece and a candidate speaker. For NO_WORD, only the piece's fields are set."""
    cdef Pair pair
    pair.piece, pair.speech = piece, speakers.dialogue.last_begun(piece.end - 1)
    pair.earliest = max(document_start(text, piece.start), piece.start - HORIZON)
    pair.limit = min(document_end(text, piece.start), piece.end + HORIZON)
    if word == NO_WORD:
        return pair
    pair.speaker, pair.word, pair.entity = speakers.at(word), word, speakers.entities.by_word[word]
    pair.is_after = word >= piece.end
    pair.low = piece.end if pair.is_after else word + 1
    pair.high = word if pair.is_after else piece.start
    pair.last_tag = speakers.entities.in_tags.last(pair.entity, pair.earliest, piece.start)
    pair.next_tag = speakers.entities.in_tags.first(pair.entity, piece.end, pair.limit)
    return pair


cdef inline int between(PositionIndex among, const Pair* pair, int most) noexcept nogil:
    return min(among.count(pair.low, pair.high), most)


cdef inline int n_breaks(Text text, const Pair* pair) noexcept nogil:
    return min(text.paragraphs.count(pair.low, pair.high + 1), 3)


cdef inline int turns_to(Speakers speakers, const Pair* pair, int word) noexcept nogil:
    """The dialogue's steps from the piece to the speech that a word goes with, from 1, or 0."""
    if word < 0:
        return 0
    return speakers.dialogue.steps(pair.speech, speakers.dialogue.tie_of(word).speech) + 1


cdef int in_turn(Speakers speakers, MentionIndex among, const Pair* pair, int step) noexcept nogil:
    """The speaker's first mention in the piece, or in the turn before or after it, or -1."""
    cdef int start = pair.piece.start, end = pair.piece.end, turn
    if step:
        turn = speakers.dialogue.speeches[pair.speech].turn + step
        start, end = speakers.dialogue.turns[turn].start, speakers.dialogue.turns[turn].end
    return among.first(pair.entity, max(start, pair.earliest), min(end, pair.limit))


cdef inline uint32_t how_named(Text text, int word) noexcept nogil:
    """A pronoun says which person this is, and a name only that it is someone else."""
    if word < 0:
        return 0
    if text.tokens[word].kind == LOWERCASE or text.lengths[word] < 4:
        return word_of(text, word)
    return 1


cdef uint32_t gap_before(Text text, Speakers speakers, const Pair* pair) noexcept nogil:
    cdef Speech* speech = &speakers.dialogue.speeches[pair.speech]
    return NEW_SCENE if speech.start < document_start(text, pair.piece.start) else speech.gap


cdef uint32_t gap_after(Text text, Speakers speakers, const Pair* pair) noexcept nogil:
    return speakers.dialogue.speeches[pair.speech + 1].gap


cdef uint32_t side(Text text, Speakers speakers, const Pair* pair) noexcept nogil:
    return pair.is_after


cdef uint32_t distance(Text text, Speakers speakers, const Pair* pair) noexcept nogil:
    return combined(pair.is_after, bucket(pair.high - pair.low))


cdef uint32_t link(Text text, Speakers speakers, const Pair* pair) noexcept nogil:
    """The punctuation that joins the piece to the speaker's side of their sentence."""
    if between(text.sentence_ends, pair, 1) or n_breaks(text, pair):
        return combined(pair.is_after, NOTHING)
    return combined(pair.is_after, pair.piece.ending if pair.is_after else pair.piece.before)


cdef uint32_t apart(Text text, Speakers speakers, const Pair* pair) noexcept nogil:
    cdef int n_ends = between(text.narrated_ends, pair, 3)
    return combined4(pair.is_after, n_ends, n_breaks(text, pair), between(text.openings, pair, 3))


cdef uint32_t sentences(Text text, Speakers speakers, const Pair* pair) noexcept nogil:
    return combined(pair.is_after, between(text.sentence_ends, pair, 3))


cdef uint32_t paragraphs(Text text, Speakers speakers, const Pair* pair) noexcept nogil:
    return combined(pair.is_after, n_breaks(text, pair))


cdef uint32_t commas(Text text, Speakers speakers, const Pair* pair) noexcept nogil:
    return between(text.commas, pair, 3)


cdef uint32_t quotes(Text text, Speakers speakers, const Pair* pair) noexcept nogil:
    return combined(pair.is_after, between(text.openings, pair, 3))


cdef uint32_t rank(Text text, Speakers speakers, const Pair* pair) noexcept nogil:
    return combined(pair.is_after, between(speakers.narrated, pair, 5))


cdef uint32_t probable_rank(Text text, Speakers speakers, const Pair* pair) noexcept nogil:
    return combined(pair.is_after, between(speakers.probable, pair, 4))


cdef uint32_t sure_rank(Text text, Speakers speakers, const Pair* pair) noexcept nogil:
    return combined(pair.is_after, between(speakers.sure, pair, 2))


cdef uint32_t standing(Text text, Speakers speakers, const Pair* pair) noexcept nogil:
    return pair.speaker.standing


cdef uint32_t cues_between(Text text, Speakers speakers, const Pair* pair) noexcept nogil:
    return between(text.cues, pair, 3)


cdef uint32_t inside(Text text, Speakers speakers, const Pair* pair) noexcept nogil:
    return max(-1, min(text.depths[pair.word] - pair.piece.depth, 1)) + 1


cdef uint32_t score_bin(Text text, Speakers speakers, const Pair* pair) noexcept nogil:
    return bin_of(text, SPEAKER, pair.word) // 2


cdef uint32_t its_cue(Text text, Speakers speakers, const Pair* pair) noexcept nogil:
    return word_or_none(text, pair.speaker.cue)


cdef uint32_t its_cue_grade(Text text, Speakers speakers, const Pair* pair) noexcept nogil:
    return grade_or_none(text, CUE, pair.speaker.cue)


cdef uint32_t to_its_cue(Text text, Speakers speakers, const Pair* pair) noexcept nogil:
    cdef int cue = pair.speaker.cue
    return combined(cue > pair.word, bucket(abs(cue - pair.word))) if cue >= 0 else 0


cdef uint32_t shares_cue(Text text, Speakers speakers, const Pair* pair) noexcept nogil:
    """Whether the speaker has a cue, which is the nearest to the piece or lies inside it."""
    cdef int start = pair.piece.start, end = pair.piece.end
    cdef int cue = pair.speaker.cue if pair.speaker.cue >= 0 else pair.word
    cdef int nearest = text.cues.next(end) if pair.is_after else text.cues.last(start)
    return combined3(pair.speaker.cue >= 0, cue == nearest, start <= cue < end)


cdef uint32_t tie(Text text, Speakers speakers, const Pair* pair) noexcept nogil:
    return pair.speaker.tie.strength


cdef uint32_t turns(Text text, Speakers speakers, const Pair* pair) noexcept nogil:
    cdef int n_steps = speakers.dialogue.steps(pair.speech, pair.speaker.tie.speech)
    return combined3(pair.is_after, 0, n_steps)


cdef uint32_t governs(Text text, Speakers speakers, const Pair* pair) noexcept nogil:
    """How the speaker's verb stands to the piece in the tree."""
    cdef int verb = text.parents[pair.word], above = text.parents[pair.piece.opened]
    if verb < 0:
        return 1
    if verb == above:
        return 2
    if verb == pair.piece.opened:
        return 3
    if verb == parent_of(text, above):
        return 4
    return 5 if pair.piece.start <= text.parents[verb] < pair.piece.end else 0


cdef uint32_t cluster(Text text, Speakers speakers, const Pair* pair) noexcept nogil:
    if speakers.entities.is_in_cluster(pair.word):
        return 2
    return speakers.entities.has_clusters[text.tokens[pair.word].document]


cdef uint32_t n_tags(Text text, Speakers speakers, const Pair* pair) noexcept nogil:
    return bucket(speakers.entities.in_tags.count(pair.entity, pair.earliest, pair.limit))


cdef uint32_t last_spoke(Text text, Speakers speakers, const Pair* pair) noexcept nogil:
    return turns_to(speakers, pair, pair.last_tag)


cdef uint32_t next_speaks(Text text, Speakers speakers, const Pair* pair) noexcept nogil:
    return turns_to(speakers, pair, pair.next_tag)


cdef uint32_t tags_between(Text text, Speakers speakers, const Pair* pair) noexcept nogil:
    if pair.last_tag < 0:
        return 5
    return min(text.speakers.count(pair.last_tag, pair.piece.start), 4)


cdef uint32_t tags_until(Text text, Speakers speakers, const Pair* pair) noexcept nogil:
    if pair.next_tag < 0:
        return 5
    return min(text.speakers.count(pair.piece.end, pair.next_tag), 4)


cdef uint32_t named_here(Text text, Speakers speakers, const Pair* pair) noexcept nogil:
    return how_named(text, in_turn(speakers, speakers.entities.in_speech, pair, 0))


cdef uint32_t called_here(Text text, Speakers speakers, const Pair* pair) noexcept nogil:
    return in_turn(speakers, speakers.entities.vocatives, pair, 0) >= 0


cdef uint32_t named_before(Text text, Speakers speakers, const Pair* pair) noexcept nogil:
    return how_named(text, in_turn(speakers, speakers.entities.in_speech, pair, -1))


cdef uint32_t called_before(Text text, Speakers speakers, const Pair* pair) noexcept nogil:
    return in_turn(speakers, speakers.entities.vocatives, pair, -1) >= 0


cdef uint32_t named_after(Text text, Speakers speakers, const Pair* pair) noexcept nogil:
    return how_named(text, in_turn(speakers, speakers.entities.in_speech, pair, 1))


cdef uint32_t called_after(Text text, Speakers speakers, const Pair* pair) noexcept nogil:
    return in_turn(speakers, speakers.entities.vocatives, pair, 1) >= 0


cdef struct Definition:  # It has one of the two functions.
    PieceFeature of_piece
    PairFeature of_pair
    bint needs_speaker

cdef vector[Definition] DEFINITIONS
PAIR_FEATURES = FeatureTable("speaker.")


cdef define(str name, PairFeature function, str needs="", bint needs_speaker=True):
    PAIR_FEATURES.add(name, needs)
    DEFINITIONS.push_back(Definition(NULL, function, needs_speaker))


cdef void fill_pair(
    RowWriter writer, uint32_t* row, Speakers speakers, const SpanContext* piece, int word
) noexcept nogil:
    cdef Pair pair = pair_of(writer.text, speakers, piece, word)
    cdef const Definition* definition
    cdef int place
    if word == NO_WORD:
        for place in range(writer.plan.first_own):
            row[place] = NO_VALUE
    else:
        writer.fill(row, 0, word)
    for place in range(writer.plan.first_own, writer.plan.width):
        definition = &DEFINITIONS[writer.plan.codes[place - writer.plan.first_own]]
        if definition.of_piece != NULL:
            row[place] = definition.of_piece(writer.text, piece)
        elif definition.needs_speaker and word == NO_WORD:
            row[place] = NO_VALUE
        else:
            row[place] = definition.of_pair(writer.text, speakers, &pair)


for _name in (*SHARED_FEATURES, "outer"):
    PAIR_FEATURES.add(_name)
    DEFINITIONS.push_back(Definition(piece_feature(_name), NULL, False))
define("gap_before", gap_before, needs="", needs_speaker=False)
define("gap_after", gap_after, needs="", needs_speaker=False)
define("side", side)
define("distance", distance)
define("link", link)
define("apart", apart)
define("halts", sentences)
define("paragraphs", paragraphs)
define("commas", commas)
define("quotes", quotes)
define("rank", rank)
define("spotted_rank", probable_rank)
define("sure_rank", sure_rank)
define("standing", standing)
define("cues_between", cues_between)
define("inside", inside)
define("level", score_bin)
define("its_cue", its_cue)
define("its_cue_grade", its_cue_grade)
define("to_its_cue", to_its_cue)
define("shares_cue", shares_cue)
define("tie", tie)
define("turns", turns)
define("governs", governs, needs="trees")
define("cluster", cluster)
define("n_tags", n_tags)
define("last_spoke", last_spoke)
define("next_speaks", next_speaks)
define("tags_between", tags_between)
define("tags_until", tags_until)
define("named_here", named_here)
define("called_here", called_here)
define("named_before", named_before)
define("called_before", called_before)
define("named_after", named_after)
define("called_after", called_after)
