"""A graph-based parser's head, against the best tree that gives the word another."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from .._util.arrays import Doubles, Ints
from ..tasks.features.tree import batch_heads
from ..tasks.parsing.arcs import ArcRows
from ..tasks.parsing.features import ParserFeatures
from ..tasks.parsing.graph.candidates import Candidates
from ..tasks.parsing.graph.first_pass import MODEL as FIRST_PASS
from ..tasks.parsing.graph.parser import GraphParser, inner_siblings
from ..tasks.parsing.graph.search import CompetitorSearch
from ..tasks.parsing.stacking import guide_trees
from ..tasks.task import Task
from ..tasks.words import Words
from .comparison import Comparison, Part, compare, total_weight
from .heads import ANY_HEAD, HeadInspector, WordInSentence
from .moves import TransitionInspector
from .task_formatters import formatter_for

PRUNED = "The first pass ruled the runner-up out, so these are its weights."
TOO_LONG = "Whatever its score, training showed hardly any such arc so long."
NO_TREE = "No tree that the decoder can reach has the runner-up, so these are the arcs alone."
SETTLED = "The guides were sure of this head, so no other was tried. These are a guide's weights."
OUTSCORED = "The decoder chose the lower score, since crossing arcs must win by a wide margin."


def inspect_parser(parser: Task) -> HeadInspector:
    """The inspector for a parser of either family."""
    is_graph_based = isinstance(parser, GraphParser)
    return GraphInspector(parser) if is_graph_based else TransitionInspector(parser)


class GraphInspector(HeadInspector):
    task: GraphParser

    def signals(self, pieces: Words) -> tuple[Ints, Sequence[Doubles]]:
        inputs, candidates = self.task.prune(pieces)
        heads, margins = self.task.search(CompetitorSearch, inputs, candidates).margins()
        dissent = sum((tree != heads for tree in guide_trees(pieces)), np.zeros(len(heads)))
        signals = [margins, dissent, np.diff(candidates.first_arc).astype(float)]
        # Where pruning left no competitor, only a guide can tell close calls from clear ones.
        for guide in self.task.guides[:1]:
            unguided = pieces.without(self._guide_columns)
            guessed, (own, *_) = inspect_parser(guide).signals(unguided)
            signals.append(np.where(guessed == heads, own, -own))
        return heads, signals

    @property
    def _guide_columns(self) -> set[str]:
        return set(self.task.extra_columns) - set(self.task.extra_features)

    def explain_in(self, sentence: WordInSentence, competitor: int) -> Comparison:
        inputs, candidates = self.task.prune(sentence.words, reopened=[sentence.word - 1])
        heads, others = self.task.search(CompetitorSearch, inputs, candidates).trees(
            sentence.word, competitor
        )
        parsed = self.task.parse(sentence.words).heads
        assert parsed is not None
        if not np.array_equal(heads, parsed):
            unguided = replace(sentence, words=sentence.words.without(self._guide_columns))
            comparison = inspect_parser(self.task.guides[0]).explain_in(unguided, competitor)
            return replace(comparison, note=f"{SETTLED} {comparison.note}".strip())
        sentence.check_competitor(heads, competitor)
        head = int(heads[sentence.word - 1])
        if others is None:
            return self._compare_arcs(sentence, inputs, candidates, head, competitor)
        ours, theirs = (self._parts(sentence, inputs, candidates, tree) for tree in (heads, others))
        reasons = compare(ours, theirs, formatter_for(self.task, sentence.words))
        notes = [sentence.other_changes(heads, others)]
        if total_weight(reasons) < 0:
            notes.append(OUTSCORED)
        runner_up = sentence.answer(int(others[sentence.word - 1]))
        return Comparison(sentence.answer(head), runner_up, reasons, " ".join(notes).strip())

    def _parts(
        self, sentence: WordInSentence, inputs: ParserFeatures, candidates: Candidates, tree: Ints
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

    def _compare_arcs(
        self,
        sentence: WordInSentence,
        inputs: ParserFeatures,
        candidates: Candidates,
        head: int,
        competitor: int,
    ) -> Comparison:
        """A comparison of two arcs, for where the main model had no second tree to score."""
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

        if competitor == ANY_HEAD:
            competitors = [n for n in kept if n != head] or [n for n in allowed if n != head]
            if not competitors:
                return Comparison(sentence.answer(head), note="There is no other word.")
            competitor = max(competitors, key=score)
        model = "arcs" if competitor in kept else FIRST_PASS
        formatter = formatter_for(self.task, sentence.words)
        reasons = compare([part(model, head)], [part(model, competitor)], formatter)
        note = (
            NO_TREE
            if competitor in kept
            else PRUNED
            if competitor in allowed
            else f"{PRUNED} {TOO_LONG}"
        )
        return Comparison(sentence.answer(head), sentence.answer(competitor), reasons, note)
