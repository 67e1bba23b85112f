"""Tags and morphology, a layer at a time."""

from collections.abc import Sequence

from ..errors import CorpusError
from ..learn import Problem, Settings
from .sequence import Labeller, joined
from .task import Task
from .words import NO_FEATURES, Words

FIELDS = ("pos", "morph", "tag")
MAX_JOINT_LABELS = 200  # Up to so many pairs of tags are learned as one label.


class Tagger(Task):
    """Coarse tags come first. Finer layers see them on both sides, and have short menus."""

    kind = "tagger"
    defaults = Settings(budget=48)

    @property
    def writes(self) -> Sequence[str]:
        return [name for layer in self.subtasks.values() for name in layer.writes]

    def design(self, words: Words, gold: Words) -> None:
        given: list[str] = []
        for fields in _layers(gold):
            options = self.options | {"fields": fields, "given": list(given)}
            if given:
                options |= {"budget": (self.settings.budget + 1) // 2, "common": 5}
            layer = self.add_subtask("+".join(fields), Labeller(**options))
            layer.design(_with_gold(words, gold, given), gold)
            given += fields

    def problems(self, words: Words, gold: Words) -> list[Problem]:
        shown = _with_gold(words, gold, self.writes)
        return [each for layer in self.subtasks.values() for each in layer.problems(shown, gold)]

    def predict(self, words: Words) -> Words:
        for layer in self.subtasks.values():
            words = layer.predict(words)
        return words

    def score(self, predicted: Words, gold: Words) -> dict[str, float]:
        return {f"{name}_acc": predicted[name].agreement(gold[name]) for name in self.writes}


def _layers(gold: Words) -> list[list[str]]:
    present = [name for name in FIELDS if set(gold[name].counts()) - {NO_FEATURES}]
    if not present:
        raise CorpusError("The corpus has no tags to learn: no UPOS, XPOS or morphology.")
    layers = [[name] for name in present]
    both = ["pos", "tag"]
    if (gold["pos"].known() & gold["tag"].known()).all():
        if len(joined(gold, both).counts()) <= MAX_JOINT_LABELS:
            layers = [both, *layers[1:-1]]
    return layers


def _with_gold(words: Words, gold: Words, names: Sequence[str]) -> Words:
    return words.with_columns({name: gold[name] for name in names})
