"""A word's tags, against the best sequence that gives it others."""

from collections.abc import Iterator, Sequence
from typing import cast

import numpy as np

from ...arrays import Flags, Ints, Values
from ...errors import EslError
from ...learn import Menus
from ..sequence import ORDERS
from ..tag_layer import TagLayer, joined
from ..tagger import Tagger
from ..words import Words
from .contest import Answer, Contest, Part, compare
from .inspector import Decisions, Inspector, decisions_at, sentence_of
from .readers import legend_for, readable_label


class TagInspector(Inspector):
    """Confidence is in the coarsest tags, and any that are learned as one label with them."""

    confidence = "tag_confidence"
    task: Tagger

    @property
    def questions(self) -> Sequence[str]:
        return self.task.writes

    @property
    def _layers(self) -> list[TagLayer]:
        return cast(list[TagLayer], list(self.task.subtasks.values()))

    @property
    def _main(self) -> TagLayer:
        return min(self._layers, key=lambda layer: "morph" in layer.writes)

    def decisions(self, words: Words, predicted: Words) -> Decisions:
        layer = self._main
        _, _, leads = layer.lattice(predicted, *layer.menus(predicted)).contest()
        familiarity = layer.derived(predicted, ["familiarity"])["familiarity"].astype(float)
        is_given = np.any([words[name].known() for name in layer.writes], axis=0)
        return decisions_at(~is_given, [leads, familiarity], predicted[layer.writes[0]])

    def mark(self, predicted: Words, gold: Words, places: Ints) -> tuple[Flags, Flags]:
        names = self._main.writes
        known = np.array([gold[name].known()[places] for name in names])
        right = np.array([predicted[name].matches(gold[name])[places] for name in names])
        return np.logical_or.reduce(known), np.logical_and.reduce(right | ~known)

    def contest(self, words: Words, question: str, about: range, against: str | None) -> Contest:
        sentence, start = sentence_of(words, about.start)
        sentence, word = self.task.predict(sentence), about.start - start
        layer = next(layer for layer in self._layers if question in layer.writes)
        menus, menu_ids = layer.menus(sentence)
        path, rivals, _ = layer.lattice(sentence, menus, menu_ids).contest()
        choice = Answer(readable_label(layer.labels[path[word]]))
        lists = menus.to_lists()
        if against is not None:
            wanted = _labels_with(layer, question, against, sentence, word)
        elif rivals[word] >= 0:
            wanted = [rivals[word]]
        else:
            return Contest(choice, note="Training showed no other for this word.")
        offered = [label for label in wanted if label in lists[menu_ids[word]]]
        menu_ids[word] = len(lists)
        other = layer.decode(sentence, Menus([*lists, offered or wanted], menus.n_labels), menu_ids)
        rows = layer.rows(sentence, layer.models["word"].features)
        parts = (_parts(layer, sentence, rows, each) for each in (path, other))
        return Contest(
            choice,
            Answer(readable_label(layer.labels[other[word]])),
            compare(next(parts), next(parts), legend_for(layer, sentence)),
            "" if offered else "Whatever its score, the tag dictionary rules that out here.",
        )


def _labels_with(layer: TagLayer, field: str, value: str, tagged: Words, word: int) -> list[int]:
    """The labels that have this value, apart from the word's own."""
    place, own = layer.writes.index(field), joined(tagged, layer.writes).to_list()[word]
    if own.split("\t")[place] == value:
        raise EslError(f"{value} is the {field} that was chosen, so it cannot be the rival.")
    labels = [k for k, label in enumerate(layer.labels) if label.split("\t")[place] == value]
    if not labels:
        raise EslError(f"The tagger knows no {field} {value!r}.")
    return labels


def _parts(layer: TagLayer, sentence: Words, rows: Values, path: Ints) -> Iterator[Part]:
    earlier = np.append([-1, -1], path).astype(np.uint32)
    rows = np.column_stack([rows[:, :-2], earlier[:-2], earlier[1:-1]])
    for form, row, label in zip(sentence["form"].to_list(), rows, path.tolist(), strict=True):
        yield from (Part(form, layer.models[name].scorer, row, label) for name in ORDERS)
