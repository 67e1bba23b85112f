"""A graph-based parser's head, against the best tree that gives the word another."""

from collections.abc import Iterator, Sequence

import numpy as np

from .._util.arrays import Doubles, Ints
from ..tasks.features.tree import batch_heads
from ..tasks.parsing.arcs import ArcRows
from ..tasks.parsing.features import ParserFeatures
from ..tasks.parsing.graph.candidates import Candidates
from ..tasks.parsing.graph.first_pass import MODEL as FIRST_PASS
from ..tasks.parsing.graph.parser import GraphParser, inner_siblings
from ..tasks.parsing.graph.search import RivalSearch
from ..tasks.parsing.stacking import guide_trees
from ..tasks.task import Task
from ..tasks.words import Words
from .contest import Contest, Part, compare
from .heads import ANY_HEAD, HeadInspector, Sentence
from .moves import TransitionInspector
from .readers import legend_for

PRUNED = "The first pass ruled the runner-up out, so these are its weights."
TOO_LONG = "Whatever its score, training showed hardly any such arc so long."
NO_TREE = "No tree that the decoder can reach has the runner-up, so these are the arcs alone."
OUTSCORED = "The decoder chose the lower score, since crossing arcs must win by a wide margin."


def inspect_parser(parser: Task) -> HeadInspector:
    """The inspector for a parser of either family."""
    is_graph_based = isinstance(parser, GraphParser)
    return GraphInspector(parser) if is_graph_based else TransitionInspector(parser)


class GraphInspector(HeadInspector):
    task: GraphParser

    def signals(self, pieces: Words) -> tuple[Ints, Sequence[Doubles]]:
        inputs, candidates = self.task.prune(pieces)
        heads, leads = self.task.search(RivalSearch, inputs, candidates).leads()
        dissent = sum((tree != heads for tree in guide_trees(pieces)), np.zeros(len(heads)))
        signals = [leads, dissent, np.diff(candidates.first_arc).astype(float)]
        # Where pruning left no rival, only a guide can tell close calls from clear ones.
        for guide in self.task.guides[:1]:
            unguided = pieces.without(self._guide_columns)
            guessed, (margins, *_) = inspect_parser(guide).signals(unguided)
            signals.append(np.where(guessed == heads, margins, -margins))
        return heads, signals

    @property
    def _guide_columns(self) -> set[str]:
        return set(self.task.extra_columns) - set(self.task.user_features)

    def contest_in(self, sentence: Sentence, rival: int) -> Contest:
        inputs, candidates = self.task.prune(sentence.words)
        heads, others = self.task.search(RivalSearch, inputs, candidates).trees(
            sentence.word, rival
        )
        sentence.check_rival(heads, rival)
        head = int(heads[sentence.word - 1])
        if others is None:
            return self._contest_arcs(sentence, inputs, candidates, head, rival)
        ours, theirs = (self._parts(sentence, inputs, candidates, tree) for tree in (heads, others))
        reasons = compare(ours, theirs, legend_for(self.task, sentence.words))
        notes = [sentence.other_changes(heads, others)]
        notes += [OUTSCORED] * (sum(reason.weight for reason in reasons) < 0)
        runner_up = sentence.answer(int(others[sentence.word - 1]))
        return Contest(sentence.answer(head), runner_up, reasons, " ".join(notes).strip())

    def _parts(
        self, sentence: Sentence, inputs: ParserFeatures, candidates: Candidates, tree: Ints
    ) -> Iterator[Part]:
        n, names = len(tree), [*sentence.names[1:], sentence.names[0]]
        parents, deps = batch_heads(sentence.words, tree), np.arange(n, dtype=np.int32)
        standings = candidates.standings[candidates.heads == tree[candidates.deps]]
        thirds = {
            "arcs": np.full_like(deps, n + 1),
            "siblings": inner_siblings(parents, parents, deps),
            "grandparents": np.append(parents, np.int32(n + 1))[parents],
        }
        for model in self.task.parts:
            scorer = self.task.models[model].scorer
            rows = ArcRows(inputs, scorer.features).rows(parents, deps, thirds[model], standings)
            for dep, (row, third) in enumerate(zip(rows, thirds[model].tolist(), strict=True)):
                name = sentence.arc(tree[dep], dep + 1)
                if model == "siblings":
                    name += f", next to {names[third]}" if third < n else ", nearest"
                if model != "grandparents":
                    yield Part(name, scorer, row)
                elif third <= n:
                    yield Part(f"{names[third]} → {name}", scorer, row)

    def _contest_arcs(
        self,
        sentence: Sentence,
        inputs: ParserFeatures,
        candidates: Candidates,
        head: int,
        rival: int,
    ) -> Contest:
        """Where the main model had no second tree to weigh, compare two arcs."""
        word = sentence.word
        span = slice(*candidates.first_arc[word - 1 : word + 1])
        kept = dict(zip(candidates.heads[span].tolist(), candidates.standings[span], strict=True))
        first_arc, all_allowed = self.task.arc_lengths.arcs(inputs)
        allowed = all_allowed[first_arc[word - 1] : first_arc[word]].tolist()

        def part(model: str, node: int) -> Part:
            scorer = self.task.models[model].scorer
            parent, standing = (node or len(sentence.words) + 1) - 1, kept.get(node, 0)
            arc = np.array([[parent], [word - 1], [standing]], dtype=np.int32)
            rows = ArcRows(inputs, scorer.features).rows(arc[0], arc[1], standings=arc[2])
            return Part(sentence.arc(node, word), scorer, rows[0])

        def score(node: int) -> float:
            own = part("arcs" if node in kept else FIRST_PASS, node)
            return float(own.scorer.score(own.row[None])[0, 0])

        if rival == ANY_HEAD:
            rivals = [n for n in kept if n != head] or [n for n in allowed if n != head]
            if not rivals:
                return Contest(sentence.answer(head), note="There is no other word.")
            rival = max(rivals, key=score)
        model = "arcs" if rival in kept else FIRST_PASS
        legend = legend_for(self.task, sentence.words)
        reasons = compare([part(model, head)], [part(model, rival)], legend)
        note = NO_TREE if rival in kept else PRUNED if rival in allowed else f"{PRUNED} {TOO_LONG}"
        return Contest(sentence.answer(head), sentence.answer(rival), reasons, note)
