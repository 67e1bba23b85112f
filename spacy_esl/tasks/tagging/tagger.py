"""Tags and morphology, a layer at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from typing import cast

import numpy as np

from ...errors import CorpusError
from ...learn import Problem, Settings
from ...learn.induction import FEWEST_TO_HOLD_OUT
from ...limits import PLAUSIBLE_LABELS
from ..features.tags import MAX_JOINT_LABELS, TAG_COLUMNS, annotated_columns
from ..marks import substituted
from ..task import Task
from ..words import Words, without_repeats
from .copies import with_noise
from .layer import TagLayer, joined

# What a later layer's budget is divided by, and its options. A vast tag set must stay cheap.
LATER_LAYER = 2, {"common": 10, "longest": 32, "reach": 1.0}
VAST_LAYER = 8, {"common": 1, "longest": 4, "reach": 0.1}


@dataclass
class TaggerFacts:
    is_noisy: bool | None = None  # Whether it trains on noisy copies too.


class Tagger(Task):
    """Coarse tags come first. Finer layers see them on both sides, and have short label sets."""

    kind = "tagger"
    defaults = Settings(budget=48)
    facts_type = TaggerFacts
    facts: TaggerFacts

    @property
    def writes(self) -> Sequence[str]:
        return [name for layer in self.subtasks.values() for name in layer.writes]

    def design(self, words: Words, gold: Words) -> None:
        words, gold = without_repeats(words, gold)
        self.facts.is_noisy = len(words) >= FEWEST_TO_HOLD_OUT
        words, gold = self._with_noise(words, gold)
        given: list[str] = []
        for fields in _layers(gold, self.options.get("tags", TAG_COLUMNS)):
            options = self.options | {"fields": fields, "given": list(given)}
            if given:
                is_vast = len(gold[fields[0]].counts()) > PLAUSIBLE_LABELS
                divisor, own = VAST_LAYER if is_vast else LATER_LAYER
                options |= {"budget": ceil(self.settings.budget / divisor), **own}
            elif "morph" not in fields and annotated_columns(gold, ["morph"]):
                options["finer"] = ["morph"]
            layer = self.add_subtask("+".join(fields), TagLayer(**options))
            layer.design(_with_gold(words, gold, given), gold)
            given += fields

    def extend(self, words: Words, gold: Words) -> None:
        words, gold = without_repeats(words, self._completed(words, gold))
        for layer in self.subtasks.values():
            layer.extend(_with_gold(words, gold, self.writes), gold)

    def problems(self, words: Words, gold: Words) -> list[Problem]:
        words, gold = self._with_noise(words, self._completed(words, gold))
        shown = _with_gold(words, gold, self.writes)
        return [each for layer in self.subtasks.values() for each in layer.problems(shown, gold)]

    def predict(self, words: Words) -> Words:
        tagged = view = self.view(words)
        for layer in self.subtasks.values():
            tagged = layer.predict(tagged)
        return tagged if view is words else tagged.with_columns({"form": words["form"]})

    def view(self, words: Words) -> Words:
        """The words as the layers read them."""
        return substituted(words, self._first.substitutes)

    def score(self, predicted: Words, gold: Words) -> dict[str, float]:
        scored = filter(gold.has, self.writes)  # A dev set may lack a column that train has.
        return {f"{name}_acc": predicted[name].agreement(gold[name]) for name in scored}

    @property
    def _first(self) -> TagLayer:
        return cast(TagLayer, next(iter(self.subtasks.values())))

    def _with_noise(self, words: Words, gold: Words) -> tuple[Words, Words]:
        if not self.facts.is_noisy:
            return words, gold
        return with_noise(words, gold, TAG_COLUMNS, self.settings.seed)

    def _completed(self, words: Words, gold: Words) -> Words:
        """Where a word lacks some of its first layer's tags, the likeliest that fit stand in."""
        first = self._first
        is_tagged = np.any([gold[name].known() for name in self.writes], axis=0)
        if all(gold[name].known()[is_tagged].all() for name in first.writes):
            return gold
        filled = first.predict(_with_gold(words, gold, first.writes))
        return gold.with_columns({name: filled[name].where(is_tagged) for name in first.writes})


def _layers(gold: Words, wanted: Sequence[str]) -> list[list[str]]:
    present = annotated_columns(gold, [name for name in TAG_COLUMNS if name in wanted])
    if not present:
        raise CorpusError(f"The corpus has no tags to learn: no {', '.join(wanted)}.")
    layers = [[name] for name in present]
    both = ["pos", "tag"]
    if (
        set(both) <= set(present)
        and np.array_equal(gold["pos"].known(), gold["tag"].known())
        and len(joined(gold, both).counts()) <= MAX_JOINT_LABELS
    ):
        return [both, *layers[1:-1]]
    return layers


def _with_gold(words: Words, gold: Words, names: Sequence[str]) -> Words:
    return words.with_columns({name: gold[name] for name in names})
