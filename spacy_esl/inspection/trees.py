"""Put the trees that induction sketched into words, while the training words are at hand."""

from collections.abc import Sequence
from functools import cache

from ..learn.tree_summary import TreeSummary
from ..tasks.task import Task
from ..tasks.words import NO, Words
from .legend import Legend
from .readers import label_names, legend_for


def readable_trees(task: Task, words: Words, prefix: str = "") -> dict[str, TreeSummary]:
    """By the path of the model that each was grown for."""
    trees, legend = {}, cache(lambda: legend_for(task, words))
    for name, sketch in sorted(task.tree_summaries.items()):
        if sketch and name in task.models:
            answers = [NO, *label_names(task, name)]
            trees[prefix + name] = _readable(sketch, legend(), answers)
    for name, subtask in task.subtasks.items():
        trees |= readable_trees(subtask, words, f"{prefix}{name}/")
    return trees


def _readable(sketch: TreeSummary, legend: Legend, answers: Sequence[str]) -> TreeSummary:
    branches = [
        (legend.read(sketch["feature"] or "", value), _readable(below, legend, answers))
        for value, below in sketch["branches"]
    ]
    return {**sketch, "answer": answers[sketch["answer"]], "branches": branches}
