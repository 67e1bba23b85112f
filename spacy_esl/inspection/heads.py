"""What the inspectors of all parsers share."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .._util.arrays import Doubles, Flags, Ints
from ..errors import EslError
from ..tasks.features.tree import batch_heads
from ..tasks.words import UNKNOWN_HEAD, Words
from .comparison import Answer, Comparison
from .inspector import Decisions, Inspector, decisions_at, sentence_of, word_names

ANY_HEAD = -1
CHANGES_SHOWN = 4


@dataclass(frozen=True)
class WordInSentence:
    """One sentence, whose nodes count from 1 with 0 for the root, and a word in it."""

    words: Words
    start: int  # In the batch.
    word: int
    names: list[str]  # Of the nodes, with the text's own marks.

    def answer(self, head: int) -> Answer:
        """As in spaCy, a root is its own head."""
        place = self.start + (head or self.word) - 1
        return Answer(self.names[head], range(place, place + 1))

    def arc(self, head: int, dep: int) -> str:
        return f"{self.names[head]} → {self.names[dep]}"

    def check_competitor(self, heads: Ints, competitor: int) -> None:
        if heads[self.word - 1] == competitor:
            raise EslError(
                f"{self.names[competitor]} is the head that was chosen, so it is no competitor."
            )

    def other_changes(self, heads: Ints, others: Ints) -> str:
        changed = [k for k in (np.flatnonzero(heads != others) + 1).tolist() if k != self.word]
        arcs = [self.arc(others[k - 1], k) for k in changed[:CHANGES_SHOWN]]
        if len(changed) > len(arcs):
            arcs.append(f"and {len(changed) - len(arcs)} more")
        return f"The runner-up's tree also has {', '.join(arcs)}." if arcs else ""


class HeadInspector(Inspector):
    confidence = "head_confidence"
    answer_type = "word"
    questions = ("head",)

    @abstractmethod
    def signals(self, pieces: Words) -> tuple[Ints, Sequence[Doubles]]:
        """Each word's head, and the evidence for it with the strongest kind first."""

    @abstractmethod
    def explain_in(self, sentence: WordInSentence, competitor: int) -> Comparison: ...

    def pieces(self, words: Words) -> Words:
        return self.task.pieces(words)

    def decisions(self, words: Words, predicted: Words) -> Decisions:
        assert predicted.heads is not None
        pieces = self.pieces(words)
        heads, (margins, *others) = self.signals(pieces)
        parents = batch_heads(pieces, heads)
        is_own = parents == batch_heads(predicted, predicted.heads)
        if words.heads is not None:
            is_own &= words.heads == UNKNOWN_HEAD
        lengths = np.where(heads > 0, np.abs(parents - np.arange(len(words))), 0)
        sizes = pieces.lengths.repeat(pieces.lengths)
        signals = [margins, np.append(margins, [np.inf])[parents], lengths, sizes, *others]
        return decisions_at(is_own, [each.astype(float) for each in signals], predicted["dep"])

    def mark(self, predicted: Words, gold: Words, places: Ints) -> tuple[Flags, Flags]:
        heads = np.full(len(gold), UNKNOWN_HEAD) if gold.heads is None else gold.heads
        return heads[places] != UNKNOWN_HEAD, np.asarray(predicted.heads == heads)[places]

    def explain(
        self, words: Words, question: str, about: range, against: range | None
    ) -> Comparison:
        whole, first = sentence_of(words, about.start)
        piece, start = sentence_of(self.pieces(whole), about.start - first)
        names = ["ROOT", *word_names(whole)[start : start + len(piece)]]
        sentence = WordInSentence(piece, first + start, about.start - first - start + 1, names)
        if against is None:
            return self.explain_in(sentence, ANY_HEAD)
        competitor = against.start - sentence.start + 1
        if not 0 < competitor <= len(piece):
            raise EslError("A competitor head must be in the same sentence.")
        return self.explain_in(sentence, 0 if competitor == sentence.word else competitor)
