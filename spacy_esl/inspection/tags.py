"""A word's tags, against the best sequence that gives it others."""

from collections.abc import Iterator, Sequence
from typing import ClassVar, cast

import numpy as np

from .._util.arrays import Flags, Ints, Values
from ..errors import EslError
from ..learn import LabelSets
from ..tasks.sequence.labeller import ORDERS
from ..tasks.tagging.layer import TagLayer
from ..tasks.tagging.tagger import Tagger
from ..tasks.words import Words
from .comparison import Answer, Comparison, Part, compare
from .inspector import Decisions, Inspector, decisions_at, sentence_of, word_names
from .task_formatters import formatter_for, readable_label


class TagInspector(Inspector):
    """Confidence is in the coarsest tags, and any that are learned as one label with them."""

    confidence = "tag_confidence"
    answer_type = "label"
    titles: ClassVar = {"pos": "Part of speech", "morph": "Morphology"}
    task: Tagger

    @property
    def questions(self) -> Sequence[str]:
        return self.task.writes

    @property
    def usual_questions(self) -> Sequence[str]:
        return ["pos"] if "pos" in self.questions else self.questions

    def question_for(self, asked: str) -> str | None:
        """The question to answer instead, if any: with no finer tags, "tag" means "pos"."""
        return "pos" if asked == "tag" and "pos" in self.questions else None

    @property
    def _layers(self) -> list[TagLayer]:
        return cast(list[TagLayer], list(self.task.subtasks.values()))

    @property
    def _main(self) -> TagLayer:
        return min(self._layers, key=lambda layer: "morph" in layer.writes)

    def decisions(self, words: Words, predicted: Words) -> Decisions:
        layer, predicted = self._main, self.task.view(predicted)
        _, _, margins = layer.lattice(predicted, *layer.label_sets(predicted)).decode_with_margins()
        familiarity = layer.derived(predicted)["familiarity"].astype(float)
        is_given = np.any([words[name].known() for name in layer.writes], axis=0)
        return decisions_at(~is_given, [margins, familiarity], predicted[layer.writes[0]])

    def mark(self, predicted: Words, gold: Words, places: Ints) -> tuple[Flags, Flags]:
        names = self._main.writes
        known = np.array([gold[name].known()[places] for name in names])
        right = np.array([predicted[name].matches(gold[name])[places] for name in names])
        return np.logical_or.reduce(known), np.logical_and.reduce(right | ~known)

    def explain(self, words: Words, question: str, about: range, against: str | None) -> Comparison:
        sentence, start = sentence_of(words, about.start)
        names, word = word_names(sentence), about.start - start
        sentence = self.task.view(self.task.predict(sentence))
        layer = next(layer for layer in self._layers if question in layer.writes)
        label_sets, set_ids = layer.label_sets(sentence)
        path, competitors, _ = layer.lattice(sentence, label_sets, set_ids).decode_with_margins()
        values = [label.split("\t")[layer.writes.index(question)] for label in layer.labels]
        choice, lists = values[path[word]], label_sets.to_lists()
        label_set = [label for label in lists[set_ids[word]] if values[label] != choice]
        if against is not None:
            if against == choice or against not in values:
                fault = "is the choice, and no competitor" if against == choice else "is not known"
                raise EslError(f"The {question} {against!r} {fault}.")
            wanted = [label for label, value in enumerate(values) if value == against]
        elif not label_set:
            return Comparison(Answer(choice), note="The tag dictionary has no other for this word.")
        else:
            wanted = [competitors[word]] if competitors[word] in label_set else label_set
        offered = [label for label in wanted if label in label_set]
        set_ids[word] = len(lists)
        other = layer.decode(
            sentence, LabelSets([*lists, offered or wanted], label_sets.n_labels), set_ids
        )
        rows = layer.rows(sentence, layer.models["word"].features)
        ours, theirs = (_parts(layer, names, rows, each) for each in (path, other))
        reasons = compare(ours, theirs, formatter_for(layer, sentence))
        changed = np.flatnonzero(path != other).tolist()
        changes = [f"{names[k]} as {readable_label(layer.labels[other[k]])}" for k in changed]
        notes = [f"The runner-up has {', '.join(changes)}."] if len(changes) > 1 else []
        if not offered:
            notes.append("Whatever its score, the tag dictionary rules it out.")
        return Comparison(Answer(choice), Answer(values[other[word]]), reasons, " ".join(notes))


def _parts(layer: TagLayer, names: Sequence[str], rows: Values, path: Ints) -> Iterator[Part]:
    earlier = np.append([-1, -1], path).astype(np.uint32)
    rows = np.column_stack([rows[:, :-2], earlier[:-2], earlier[1:-1]])
    for form, row, label in zip(names, rows, path.tolist(), strict=True):
        yield from (Part(form, layer.models[name].scorer, row, label) for name in ORDERS)
