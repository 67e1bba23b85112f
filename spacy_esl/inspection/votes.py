"""An ensemble's head, against the one with the next most votes."""

from collections.abc import Sequence

import numpy as np

from .._util.arrays import Doubles, Ints
from ..tasks.ensemble.ballots import Ballots
from ..tasks.ensemble.ensemble import Ensemble
from ..tasks.words import Words
from .comparison import Comparison, Reason, total_weight
from .heads import ANY_HEAD, HeadInspector, WordInSentence

OUTVOTED = "The runner-up has more votes, but would not leave a tree as good."


class VoteInspector(HeadInspector):
    task: Ensemble

    def pieces(self, words: Words) -> Words:
        return words

    def signals(self, pieces: Words) -> tuple[Ints, Sequence[Doubles]]:
        ballots, weights, heads = self._vote(pieces)
        return heads, [ballots.support(heads, weights)]

    def explain_in(self, sentence: WordInSentence, competitor: int) -> Comparison:
        ballots, weights, heads = self._vote(sentence.words)
        sentence.check_competitor(heads, competitor)
        word = sentence.word - 1
        head, votes = int(heads[word]), ballots.heads[:, word]
        weights = weights if weights.ndim == 1 else weights[:, word]
        if competitor == ANY_HEAD:
            if np.all(votes == head):
                return Comparison(sentence.answer(head), note="The members all agree.")
            competitor = int(np.bincount(votes, np.where(votes == head, 0, weights)).argmax())
        members = zip(self.task.voting.voters, votes.tolist(), weights.tolist(), strict=True)
        reasons = [
            Reason(
                weight if vote == head else -weight, sentence.arc(vote, word + 1), {"vote": name}
            )
            for name, vote, weight in members
            if vote in (head, competitor)
        ]
        reasons.sort(key=lambda reason: -abs(reason.weight))
        note = OUTVOTED if total_weight(reasons) < 0 else ""
        return Comparison(sentence.answer(head), sentence.answer(competitor), reasons, note)

    def _vote(self, words: Words) -> tuple[Ballots, Doubles, Ints]:
        voting = self.task.voting
        ballots = Ballots.of(list(self.task.parses(words, voting.voters).values()))
        weights = voting.weights_for(words)
        return ballots, weights, ballots.count(self.task.options["method"], weights).heads
