"""How much each template counts. A table has no keys, so that shows only on some text."""

from copy import copy

from ..learn import LinearModel
from ..learn.templates import format_template
from ..tasks.task import Task
from ..tasks.words import Words
from .importance_scorer import ImportanceScorer

SAMPLE_WORDS = 20_000

Importance = dict[str, dict[str, float]]  # By model and template.


def measure_importance(task: Task, words: Words) -> Importance:
    """Each template's share of the weight that its model gave while it annotated these words."""
    scorers: dict[str, ImportanceScorer] = {}
    _with_counting(task, "", scorers).predict(words.select(words.bounds[:-1] < SAMPLE_WORDS))
    importance = {}
    for name, counter in scorers.items():
        if (totals := counter.totals()).any():
            shares = (totals / totals.sum()).round(4).tolist()
            importance[name] = dict(
                zip(map(format_template, counter.templates), shares, strict=True)
            )
    return importance


def _with_counting(task: Task, prefix: str, scorers: dict[str, ImportanceScorer]) -> Task:
    """A shallow copy of the task, whose models' `ImportanceScorer`s are added to `scorers`."""
    counting = copy(task)
    counting.models = {}
    for name, model in task.models.items():
        scorers[prefix + name] = ImportanceScorer(model.scorer)
        counting.models[name] = LinearModel(scorers[prefix + name], model.settings)
    counting.subtasks = {
        name: _with_counting(each, f"{prefix}{name}/", scorers)
        for name, each in task.subtasks.items()
    }
    return counting
