"""A quotation's speaker, against the best who is someone else."""

from typing import NamedTuple

import numpy as np

from .._util.arrays import Doubles, Flags, Ints, Values
from ..errors import EslError
from ..learn.calibration import Evidence
from ..quotation import LEAST_OVERLAP, Quotation, speakers_overlap, touching
from ..tasks.quotes.annotation import quotations_in
from ..tasks.quotes.extraction import Extraction
from ..tasks.quotes.quoter import Quoter
from ..tasks.quotes.speakers import cluster_numbers
from ..tasks.quotes.training import best_of_runs
from ..tasks.words import Column, Words, bounds_of
from .comparison import Answer, Comparison, Part, compare
from .formatting import FeatureFormatter
from .inspector import Decisions, Inspector
from .ranking import NothingToExplainError, Ranking, name_span, smallest_around, span_probabilities
from .speaker_formatters import speaker_formatter

NOBODY = Answer("nobody")


class Attribution(NamedTuple):
    """Every pair of a piece and a speaker that was scored, and the piece behind each quotation."""

    quotations: list[Quotation]
    pieces: Ints
    ranking: Ranking
    rows: Values  # [n_pairs, n_features]
    speakers: Ints  # For each pair, its speaker's main word, or -1.


class SpeakerInspector(Inspector):
    """Confidence is for quotations that are right: whether one is, is another question."""

    confidence = "speaker_confidence"
    questions = ("speaker",)
    task: Quoter

    def decisions(self, words: Words, predicted: Words) -> Decisions:
        quotations, pieces, ranking, _, speakers = self._attribute(words)
        given = {each.parts for each in quotations_in(words) if each.speaker}
        is_own = np.array([each.parts not in given for each in quotations], dtype=bool)
        chosen = ranking.chosen[pieces]
        starts, ends = _extents(quotations)
        distances = np.maximum(starts - speakers[chosen], speakers[chosen] - ends)
        signals = [
            ranking.margins[pieces],
            ranking.scores[chosen],
            np.where(speakers[chosen] >= 0, distances, 0),
        ]
        kinds = Column.of(map(_kind_of, quotations))
        evidence = Evidence(list(np.array(signals, dtype=float)), kinds.strings, kinds.ids)
        return Decisions([quotations[k] for k in np.flatnonzero(is_own)], evidence.take(is_own))

    def mark(self, predicted: Words, gold: Words, places: list[Quotation]) -> tuple[Flags, Flags]:
        truth, clusters = quotations_in(gold), cluster_numbers(gold)
        known, right = np.zeros((2, len(places)), dtype=bool)
        for i, j, shared in touching(places, truth):
            if shared >= LEAST_OVERLAP * (places[i].size + truth[j].size - shared):
                ours, theirs = places[i].speaker, truth[j].speaker
                corefer = bool(ours and theirs and clusters[ours[0]] == clusters[theirs[0]] >= 0)
                known[i], right[i] = True, right[i] or corefer or speakers_overlap(ours, theirs)
        return known, right

    def record(self, predicted: Words, places: list[Quotation], probabilities: Doubles) -> Words:
        spans = span_probabilities(*_extents(places), probabilities)
        return predicted.with_spans({self.confidence: spans})

    def formatter(self, words: Words) -> FeatureFormatter:
        return speaker_formatter(words)

    def explain(
        self, words: Words, question: str, about: range, against: range | None
    ) -> Comparison:
        quotations, pieces, ranking, rows, speakers = self._attribute(words)
        number = smallest_around(*_extents(quotations), about)
        if number is None:
            raise NothingToExplainError(f"{name_span(words, about)} is in no quotation.")
        quotation, piece = quotations[number], int(pieces[number])

        def answer(start: int, end: int) -> Answer:
            span = range(start, end)
            return Answer(name_span(words, span), span) if start >= 0 else NOBODY

        subject = answer(quotation.start, quotation.end)
        choice = answer(*quotation.speaker) if quotation.speaker else NOBODY
        chosen, competitor = int(ranking.chosen[piece]), ranking.runner_up(piece)
        if against is not None:
            offered = range(*ranking.bounds[piece : piece + 2])
            named = [k for k in offered if speakers[k] in ([-1] if against == about else against)]
            if not named or chosen in named:
                fault = "is the choice, and no competitor" if named else "was no candidate"
                raise EslError(f"As the speaker, {name_span(words, against)} {fault}.")
            competitor = max(named, key=ranking.scores.__getitem__)
        if competitor is None:
            return Comparison(choice, note="There was no other candidate.", subject=subject)
        runner_up = answer(int(speakers[competitor]), int(speakers[competitor]) + 1)
        scorer = self.task.models["pairs"].scorer
        ours, theirs = (
            Part(choice.name, scorer, rows[chosen]),
            Part(runner_up.name, scorer, rows[competitor]),
        )
        reasons = compare([ours], [theirs], speaker_formatter(words))
        return Comparison(choice, runner_up, reasons, subject=subject)

    def _attribute(self, words: Words) -> Attribution:
        task, scorer = self.task, self.task.models["pairs"].scorer
        extraction = Extraction(task, task.read(words))
        quotations = extraction.quotations(quotations_in(words))
        places: list[tuple[int, int]] = []
        rows = [np.zeros((0, scorer.width), dtype=np.uint32)]
        sizes, speakers = [np.zeros(0, dtype=np.int32)], [np.zeros(0, dtype=np.int32)]
        for candidates in extraction.candidate_sets:
            places += candidates.pieces[["start", "end"]].tolist()
            rows.append(candidates.pair_rows(scorer.features))
            sizes.append(np.diff(candidates.pair_bounds))
            speakers.append(candidates.pair_speakers)
        table, bounds, who = np.vstack(rows), bounds_of(np.hstack(sizes)), np.hstack(speakers)
        scores = scorer.score(table)[:, 0]
        chosen = best_of_runs(scores, bounds)
        by_word = extraction.speakers.entities.by_word if extraction.speakers else []
        entities = np.array([*by_word, -1], dtype=np.int32)[who]
        # A piece was chosen from the last set that had it. A quotation goes by its surest piece.
        numbers, best = {place: k for k, place in enumerate(places)}, scores[chosen]
        pieces = [
            max((numbers[p] for p in q.parts[::-1]), key=best.__getitem__) for q in quotations
        ]
        ranking = Ranking(scores, bounds, chosen, entities)
        return Attribution(quotations, np.array(pieces, dtype=np.int32), ranking, table, who)


def _kind_of(quotation: Quotation) -> str:
    """The name of its class in a calibration."""
    traits = [quotation.type]
    if quotation.cue:
        traits.append("cued")
    if not quotation.speaker:
        traits.append("unattributed")
    return ", ".join(traits)


def _extents(quotations: list[Quotation]) -> tuple[Ints, Ints]:
    starts, ends = np.array([(q.start, q.end) for q in quotations], np.int32).reshape(-1, 2).T
    return starts, ends
