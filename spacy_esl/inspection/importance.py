"""How much each template counts. A table has no keys, so that shows only on some text."""

from copy import copy

from ..learn import LinearModel
from ..learn.templates import format_template
from ..tasks.task import Task
from ..tasks.words import Words
from .importance_scorer import Witness

SAMPLE_WORDS = 20_000

Importance = dict[str, dict[str, float]]  # By model and template.


def measure_importance(task: Task, words: Words) -> Importance:
    """Each template's share of the weight that its model gave while it annotated these words."""
    witnesses: dict[str, Witness] = {}
    _watched(task, "", witnesses).predict(words.select(words.bounds[:-1] < SAMPLE_WORDS))
    importance = {}
    for name, witness in witnesses.items():
        if (totals := witness.totals()).any():
            shares = (totals / totals.sum()).round(4).tolist()
            importance[name] = dict(
                zip(map(format_template, witness.templates), shares, strict=True)
            )
    return importance


def _watched(task: Task, prefix: str, witnesses: dict[str, Witness]) -> Task:
    twin = copy(task)
    twin.models = {}
    for name, model in task.models.items():
        witnesses[prefix + name] = Witness(model.scorer)
        twin.models[name] = LinearModel(witnesses[prefix + name], model.settings)
    twin.subtasks = {
        name: _watched(each, f"{prefix}{name}/", witnesses) for name, each in task.subtasks.items()
    }
    return twin
