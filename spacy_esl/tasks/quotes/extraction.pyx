"""Choose pieces and their speakers with the trained models, and assemble quotations from them."""

cimport cython
from libc.stdint cimport uint32_t
from libcpp.algorithm cimport binary_search, lower_bound
from libcpp.vector cimport vector

from spacy_esl._util.buffers cimport values_of
from spacy_esl._util.polling cimport allow_interrupt
from spacy_esl.learn.scorer cimport Scorer
from spacy_esl.tasks.features.punctuation.marks cimport (
    DASHED, DASHED_CUT, LEARNED, PAIRED, Piece, as_pieces, as_records, comes_before,
    schedule_pieces,
)
from spacy_esl.tasks.features.punctuation.tokens cimport STOP, PositionIndex
from spacy_esl.tasks.quotes.candidates cimport find_candidates, find_inside
from spacy_esl.tasks.quotes.finishing cimport Span, predict_joins, predict_spans
from spacy_esl.tasks.quotes.pairs cimport fill_pair
from spacy_esl.tasks.quotes.pieces cimport IN_MARKED, TOP, SpanContext, context_of, fill_piece
from spacy_esl.tasks.quotes.rows cimport (
    NO_WORD, RowWriter, YesOrNo, empty_rows, score_both, writer_for,
)
from spacy_esl.tasks.quotes.speakers cimport Speakers
from spacy_esl.tasks.quotes.text cimport CUE, SPEAKER, Text, sentence_start

import numpy as np

from spacy_esl.errors import EslError
from spacy_esl.quotation import DIRECT, MIXED, Quotation, in_order
from spacy_esl.tasks.quotes.pairs import PAIR_FEATURES
from spacy_esl.tasks.quotes.pieces import PIECE_FEATURES
from spacy_esl.tasks.quotes.speakers import cluster_numbers

# In margins. A perceptron aims at accuracy, and F1 is better served by a lower threshold.
cdef double RECALL_BIAS = 0.3
cdef int DEEPEST = 3  # Schedules, one inside another.


cdef struct Attribution:  # A piece's best pair.
    int cue, speaker  # Their main words, or NO_WORD.
    float score


cdef int cue_of(Speakers speakers, const SpanContext* piece, int speaker) noexcept nogil:
    """The speaker's own cue if that is in a tag of the piece, or else the nearest there, or -1."""
    cdef int own = speakers.at(speaker).cue if speaker != NO_WORD else NO_WORD
    if piece.tag_start <= own < piece.start or piece.end <= own < piece.tag_end:
        return own
    if piece.cue_after < 0 or piece.ending == STOP:
        return piece.cue_before
    if piece.cue_before < 0 or piece.cue_after - piece.end < piece.start - piece.cue_before:
        return piece.cue_after
    return piece.cue_before


@cython.final
cdef class CandidateSet:
    """Pieces that compete for a place in one schedule, each with its candidate speakers.

    Piece i has the pairs from pair_bounds[i] up to pair_bounds[i + 1]. Its last has the speaker -1.
    """

    cdef readonly Speakers speakers
    cdef vector[Piece] members
    cdef vector[SpanContext] contexts
    cdef vector[int] bounds, words

    def __init__(self, Speakers speakers not None, pieces, vector[int] outers):
        if len(pieces) != outers.size():
            raise EslError("Every piece needs to be at the top, or inside another.")
        self.set_up(speakers, as_pieces(speakers.text, pieces), outers)

    cdef int set_up(
        self, Speakers speakers, const vector[Piece]& pieces, const vector[int]& outers
    ) except -1:
        cdef size_t k
        self.speakers, self.members = speakers, pieces
        with nogil:
            self.bounds.push_back(0)
            for k in range(pieces.size()):
                self.contexts.push_back(context_of(speakers.text, pieces[k], outers[k]))
                speakers.offer(pieces[k].start, pieces[k].end, self.words)
                self.bounds.push_back(self.words.size())
        return 0

    @property
    def pieces(self):
        return as_records(self.members)

    @property
    def pair_bounds(self):
        return np.array(self.bounds, np.int32)

    @property
    def pair_speakers(self):
        return np.array(self.words, np.int32)

    def piece_rows(self, features):
        """uint32[n_pieces, n_features]."""
        cdef RowWriter writer = RowWriter(self.speakers.text, PIECE_FEATURES, features)
        result = empty_rows(writer, self.contexts.size())
        cdef uint32_t* rows = values_of(result, result.size)
        cdef size_t k
        with nogil:
            for k in range(self.contexts.size()):
                fill_piece(writer, rows + k * writer.plan.width, &self.contexts[k])
        return result

    def pair_rows(self, features):
        """uint32[n_pairs, n_features]."""
        cdef RowWriter writer = RowWriter(self.speakers.text, PAIR_FEATURES, features)
        result = empty_rows(writer, self.words.size())
        cdef uint32_t* row = values_of(result, result.size)
        cdef size_t k
        cdef int pair
        with nogil:
            for k in range(self.contexts.size()):
                for pair in range(self.bounds[k], self.bounds[k + 1]):
                    fill_pair(writer, row, self.speakers, &self.contexts[k], self.words[pair])
                    row += writer.plan.width
        return result

    cdef vector[Attribution] attribute(self, Scorer scorer) except *:
        """Each piece's best pair. Of equals, the last."""
        cdef RowWriter writer = writer_for(self.speakers.text, PAIR_FEATURES, scorer, 1)
        cdef uint32_t* row = writer.row.data()
        cdef vector[Attribution] result
        cdef Attribution best = Attribution(NO_WORD, NO_WORD, 0)
        cdef float score
        cdef int k, pair
        with nogil:
            for k in range(<int>self.contexts.size()):
                allow_interrupt(k + 1)
                for pair in range(self.bounds[k], self.bounds[k + 1]):
                    fill_pair(writer, row, self.speakers, &self.contexts[k], self.words[pair])
                    score = scorer.score_one(row)
                    if pair == self.bounds[k] or score >= best.score:
                        best.speaker, best.score = self.words[pair], score
                best.cue = cue_of(self.speakers, &self.contexts[k], best.speaker)
                result.push_back(best)
        return result

    cdef vector[int] schedule(
        self, model, const vector[Attribution]& attributions, bint outer_first
    ) except *:
        """The numbers of the chosen pieces. Each weighs its own score plus its best pair's."""
        cdef Scorer scorer = model.scorer
        cdef RowWriter writer = writer_for(self.speakers.text, PIECE_FEATURES, scorer, 2)
        cdef double bias = RECALL_BIAS * model.settings.margin * len(scorer.templates)
        cdef vector[float] weights
        cdef vector[int] chosen
        cdef YesOrNo scores
        cdef float weight
        cdef size_t k
        with nogil:
            for k in range(self.contexts.size()):
                fill_piece(writer, writer.row.data(), &self.contexts[k])
                scores = score_both(scorer, writer.row.data())
                weight = attributions[k].score + scores.yes - scores.no
                weights.push_back(weight if self.contexts[k].outer == IN_MARKED else weight + bias)
            if outer_first:
                self.postpone_inner(weights)
            schedule_pieces(self.members, weights, chosen)
        return chosen

    cdef void postpone_inner(self, vector[float]& weights) noexcept nogil:
        """Keep the pieces inside a good pair of marks from outweighing it. They compete later."""
        cdef const vector[Piece]* likely = &self.speakers.text.likely
        cdef Piece piece, outer = Piece(0, 0, 0, 0)
        cdef size_t k
        for k in range(self.members.size()):
            piece = self.members[k]
            if outer.start < piece.start and piece.end < outer.end:
                weights[k] = -1
            elif piece.origin == PAIRED and weights[k] > 0:
                if binary_search(likely.const_begin(), likely.const_end(), piece, comes_before):
                    outer = piece


@cython.final
cdef class Extraction:
    """One run of a `Quoter`'s models over a text that its token classifiers have scored."""

    cdef object models, facts, screen
    cdef Text text
    cdef readonly Speakers speakers  # Only once there is a candidate.
    cdef readonly list candidate_sets  # Those weighed so far, for explanations.

    def __init__(self, quoter, Text text not None):
        self.models, self.facts, self.screen = quoter.models, quoter.facts, quoter.screen
        self.text, self.candidate_sets = text, []

    def quotations(self, given):
        """Those given, with any missing speaker or cue, and all others that are clear of them."""
        cdef vector[Piece] candidates, parts
        with nogil:
            find_candidates(self.text, candidates)
        if candidates.empty() and not given:
            return []
        words = self.text.words
        if not self.facts.uses_clusters:
            words = words.without(["clusters"])
        self.speakers = Speakers(self.text, cluster_numbers(words))
        found = []
        if given:
            parts = given_pieces(self.text, given, candidates)
            found = self.completed(given, parts)
            candidates = clear_of(self.text, candidates, parts)
        own = sorted(self.scheduled(candidates), key=in_order)
        if own and self.screen is not None:
            own = self.screen.kept(own, words, self.sentence_start)
        return sorted(found + own, key=in_order) if found else own

    def sentence_start(self, int word):
        if not 0 <= word < self.text.n_words:
            raise EslError(f"There is no word {word}.")
        return sentence_start(self.text, word)

    cdef list scheduled(self, const vector[Piece]& candidates):
        """The quotations of the best schedule, then of the best inside its pieces, and so on."""
        cdef vector[Piece] pieces = candidates, chosen
        cdef vector[Attribution] attributions, of_chosen
        cdef vector[int] outers, numbers
        cdef CandidateSet competing
        cdef int k
        cdef list found = []
        outers.assign(pieces.size(), TOP)
        for _ in range(DEEPEST if self.facts.nests else 1):
            if pieces.empty():
                break
            competing = self.candidate_set(pieces, outers)
            attributions = competing.attribute(self.models["pairs"].scorer)
            numbers = competing.schedule(
                self.models["pieces"], attributions, self.facts.outer_first
            )
            chosen.clear()
            of_chosen.clear()
            for k in numbers:
                chosen.push_back(pieces[k])
                of_chosen.push_back(attributions[k])
            found += self.assembled(
                chosen, of_chosen, predict_joins(self.text, self.scorer_of("joins"), chosen)
            )
            find_inside(candidates, chosen, numbers, outers)
            pieces.clear()
            for k in numbers:
                pieces.push_back(candidates[k])
        return found

    cdef list completed(self, given, const vector[Piece]& parts):
        cdef vector[int] outers
        cdef vector[char] is_joined = [k > 0 for each in given for k in range(len(each.parts))]
        outers.assign(parts.size(), TOP)
        cdef CandidateSet competing = self.candidate_set(parts, outers)
        ours = self.assembled(parts, competing.attribute(self.models["pairs"].scorer), is_joined)
        return [
            theirs._replace(cue=theirs.cue or own.cue, speaker=theirs.speaker or own.speaker)
            for theirs, own in zip(given, ours)
        ]

    cdef list assembled(
        self, const vector[Piece]& pieces, const vector[Attribution]& attributions,
        const vector[char]& is_joined,
    ):
        """A quotation for each run of joined pieces."""
        cdef vector[int] bounds, cue_heads, speaker_heads
        cdef Attribution best
        cdef int k, first, end
        cdef list quotations = []
        for k in range(<int>pieces.size()):
            if not is_joined[k]:
                bounds.push_back(k)
        bounds.push_back(pieces.size())
        for k in range(<int>bounds.size() - 1):
            best = surest(attributions, bounds[k], bounds[k + 1])
            cue_heads.push_back(best.cue)
            speaker_heads.push_back(best.speaker)
        cdef vector[Span] cues = predict_spans(
            self.text, self.scorer_of("cue-edges"), CUE, cue_heads, pieces
        )
        cdef vector[Span] speakers = predict_spans(
            self.text, self.scorer_of("speaker-edges"), SPEAKER, speaker_heads, pieces
        )
        for k in range(<int>bounds.size() - 1):
            first, end = bounds[k], bounds[k + 1]
            parts = tuple([(pieces[i].start, pieces[i].end) for i in range(first, end)])
            type_ = type_by_origins(self.text, pieces, first, end) or self.facts.unmarked
            quotations.append(Quotation(parts, type_, as_range(cues[k]), as_range(speakers[k])))
        return quotations

    cdef CandidateSet candidate_set(self, const vector[Piece]& pieces, const vector[int]& outers):
        cdef CandidateSet result = CandidateSet.__new__(CandidateSet)
        result.set_up(self.speakers, pieces, outers)
        self.candidate_sets.append(result)
        return result

    cdef Scorer scorer_of(self, str name):
        """None for a model that the corpus could not teach."""
        return self.models[name].scorer if name in self.models else None


cdef Attribution surest(const vector[Attribution]& run, int first, int end) noexcept nogil:
    """The best of some pieces' attributions. If it has no cue, it gets the last of theirs."""
    cdef Attribution best = run[first]
    cdef int k, last_cue = NO_WORD
    for k in range(first, end):
        last_cue = max(last_cue, run[k].cue)
        if run[k].score >= best.score:
            best = run[k]
    if best.cue == NO_WORD:
        best.cue = last_cue
    return best


cdef str type_by_origins(Text text, const vector[Piece]& pieces, int first, int end):
    """The type of a quotation with these pieces, or "" if it has no marks."""
    cdef int k, n_marked = 0, n_with_marks = 0
    cdef bint has_closing, is_unclosed
    for k in range(first, end):
        has_closing = text.closings.count(pieces[k].start, pieces[k].end) > 0
        is_unclosed = text.tokens[pieces[k].start].mark > 0 and not has_closing
        if pieces[k].origin != LEARNED or is_unclosed:
            n_marked += 1
        elif has_closing:
            n_with_marks += 1
    if n_marked == end - first or pieces[first].origin in (DASHED, DASHED_CUT):
        return DIRECT
    return MIXED if n_marked or n_with_marks else ""


cdef tuple as_range(Span span):
    return (span.start, span.end) if span.start >= 0 else None


cdef vector[Piece] given_pieces(Text text, given, const vector[Piece]& candidates) except *:
    """The quotations' parts, with the origins that they have among the candidates."""
    cdef vector[Piece] pieces
    cdef const Piece* first = candidates.data()
    cdef const Piece* end = first + candidates.size()
    cdef const Piece* known
    cdef Piece piece
    for quotation in given:
        for part in quotation.parts:
            piece = Piece(part[0], part[1], LEARNED, 0)
            if not 0 <= piece.start < piece.end <= text.n_words:
                raise EslError("Every part of a quotation needs some of the words.")
            known = lower_bound(first, end, piece, comes_before)
            if known != end and not comes_before(piece, known[0]):
                piece = known[0]
            pieces.push_back(piece)
    return pieces


cdef vector[Piece] clear_of(
    Text text, const vector[Piece]& candidates, const vector[Piece]& parts
) except *:
    """The candidates that overlap none of the parts."""
    cdef PositionIndex taken = PositionIndex(text.n_words)
    cdef vector[int] reaches
    cdef vector[Piece] result
    cdef int word, reach = 0
    cdef size_t k
    reaches.resize(text.n_words)
    for k in range(parts.size()):
        reaches[parts[k].start] = max(reaches[parts[k].start], parts[k].end)
    for word in range(text.n_words):
        reach = max(reach, reaches[word])
        taken.set(word, word < reach)
    for k in range(candidates.size()):
        if taken.count(candidates[k].start, candidates[k].end) == 0:
            result.push_back(candidates[k])
    return result
