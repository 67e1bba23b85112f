"""A transition parser's head, against the closest move that would have led to another."""

from collections.abc import Sequence
from itertools import islice
from math import inf

from .._util.arrays import Doubles, Ints
from ..decode.transitions import Move
from ..errors import EslError
from ..tasks.parsing.transition.parser import TransitionParser
from ..tasks.words import Words
from .comparison import Comparison, Part, compare, total_weight
from .derivations import Alternatives
from .heads import ANY_HEAD, HeadInspector, WordInSentence
from .task_formatters import formatter_for

REACH = 2.0  # In margins. Confidence follows no move that lost by more.
LEAST_MARGIN = 0.25
OUTSCORED = "The beam had dropped the runner-up before it drew ahead."


class TransitionInspector(HeadInspector):
    task: TransitionParser

    def signals(self, pieces: Words) -> tuple[Ints, Sequence[Doubles]]:
        margin = max(self.task.settings.margin, LEAST_MARGIN)
        reach = REACH * margin * len(self.task.models["moves"].templates)
        heads, margins = self._alternatives(pieces, reach).margins()
        return heads, [margins]

    def explain_in(self, sentence: WordInSentence, competitor: int) -> Comparison:
        alternatives = self._alternatives(sentence.words, inf)
        (moves, heads), alternative = alternatives.derivations(sentence.word, competitor)
        sentence.check_competitor(heads, competitor)
        choice = sentence.answer(int(heads[sentence.word - 1]))
        if alternative is None:
            if competitor != ANY_HEAD:
                raise EslError(f"No single change of move leads to {sentence.names[competitor]}.")
            return Comparison(choice, note="No single change of move leads to another head.")
        other_moves, others = alternative
        fork = next(k for k, move in enumerate(moves) if move != other_moves[k])
        # A greedy parser looks no further than the move in hand.
        n_compared = 1 if self.task.beam == 1 else None
        ours, theirs = (
            self._parts(sentence, alternatives, each, fork, n_compared)
            for each in (moves, other_moves)
        )
        reasons = compare(ours, theirs, formatter_for(self.task, sentence.words))
        made, missed = (Move(each[fork]).name for each in (moves, other_moves))
        notes = [f"At {ours[0].name}, the parser preferred {made} to {missed}."]
        notes += [sentence.other_changes(heads, others)]
        if total_weight(reasons) < 0:
            notes.append(OUTSCORED)
        runner_up = sentence.answer(int(others[sentence.word - 1]))
        return Comparison(choice, runner_up, reasons, " ".join(filter(None, notes)))

    def _parts(
        self,
        sentence: WordInSentence,
        alternatives: Alternatives,
        moves: list[int],
        fork: int,
        limit: int | None,
    ) -> list[Part]:
        scorer, names = self.task.models["moves"].scorer, ["-", *sentence.names[1:]]
        parts = (
            Part(f"{names[left]} | {names[right]}", scorer, row, moves[number])
            for number, row, (left, right) in alternatives.replay(moves)
            if number >= fork
        )
        return list(islice(parts, limit))

    def _alternatives(self, words: Words, reach: float) -> Alternatives:
        scorers = [self.task.models[name].scorer for name in ("moves", "labels")]
        return Alternatives(self.task.decoder(words, scorers), self.task.beam, reach)
