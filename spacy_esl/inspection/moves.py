"""A transition parser's head, against the closest move that would have led to another."""

from collections.abc import Sequence
from itertools import islice
from math import inf

from .._util.arrays import Doubles, Ints
from ..decode.transitions import Move
from ..errors import EslError
from ..tasks.parsing.transition.parser import TransitionParser
from ..tasks.words import Words
from .contest import Contest, Part, compare
from .derivations import Detours
from .heads import ANY_HEAD, HeadInspector, Sentence
from .readers import legend_for

REACH = 2.0  # In margins. Confidence follows no move that lost by more.
LEAST_MARGIN = 0.25
OUTSCORED = "The beam had dropped the runner-up before it drew ahead."


class TransitionInspector(HeadInspector):
    task: TransitionParser

    def signals(self, pieces: Words) -> tuple[Ints, Sequence[Doubles]]:
        margin = max(self.task.settings.margin, LEAST_MARGIN)
        reach = REACH * margin * len(self.task.models["moves"].templates)
        heads, leads = self._detours(pieces, reach).leads()
        return heads, [leads]

    def contest_in(self, sentence: Sentence, rival: int) -> Contest:
        detours = self._detours(sentence.words, inf)
        (moves, heads), detour = detours.derivations(sentence.word, rival)
        sentence.check_rival(heads, rival)
        choice = sentence.answer(int(heads[sentence.word - 1]))
        if detour is None:
            if rival != ANY_HEAD:
                raise EslError(f"No single change of move leads to {sentence.names[rival]}.")
            return Contest(choice, note="No single change of move leads to another head.")
        other_moves, others = detour
        fork = next(k for k, move in enumerate(moves) if move != other_moves[k])
        # A greedy parser looks no further than the move in hand.
        n_compared = 1 if self.task.beam == 1 else None
        ours, theirs = (
            self._parts(sentence, detours, each, fork, n_compared) for each in (moves, other_moves)
        )
        reasons = compare(ours, theirs, legend_for(self.task, sentence.words))
        made, missed = (Move(each[fork]).name for each in (moves, other_moves))
        notes = [f"At {ours[0].name}, the parser preferred {made} to {missed}."]
        notes += [sentence.other_changes(heads, others)]
        notes += [OUTSCORED] * (sum(reason.weight for reason in reasons) < 0)
        runner_up = sentence.answer(int(others[sentence.word - 1]))
        return Contest(choice, runner_up, reasons, " ".join(filter(None, notes)))

    def _parts(
        self, sentence: Sentence, detours: Detours, moves: list[int], fork: int, limit: int | None
    ) -> list[Part]:
        scorer, names = self.task.models["moves"].scorer, ["-", *sentence.names[1:]]
        parts = (
            Part(f"{names[left]} | {names[right]}", scorer, row, moves[number])
            for number, row, (left, right) in detours.replay(moves)
            if number >= fork
        )
        return list(islice(parts, limit))

    def _detours(self, words: Words, reach: float) -> Detours:
        scorers = [self.task.models[name].scorer for name in ("moves", "labels")]
        return Detours(self.task.walker(words, scorers), self.task.beam, reach)
