"""Put the summaries of induction's trees into words, while the training words are at hand."""

from collections.abc import Sequence

from ..learn.tree_summary import TreeSummary
from ..tasks.task import Task
from ..tasks.words import NO, Words
from .formatting import FeatureFormatter
from .inspector import Inspector
from .task_formatters import formatter_for, label_names

# A saved tree names only words that are this common in lower case, as function words are.
COMMON = 20
SHORTEST_HIDDEN = 5  # In characters. Anything shorter may as well be an affix or a shape.
HIDDEN = "(a word)"


def readable_trees(
    task: Task, words: Words, inspector: Inspector | None = None, prefix: str = ""
) -> dict[str, TreeSummary]:
    """The trees of a task and its subtasks, by the path of the model that each was grown for."""
    trees = {}
    summaries = {
        name: each for name, each in task.tree_summaries.items() if each and name in task.models
    }
    if summaries:
        formatter = inspector.formatter(words) if inspector else formatter_for(task, words)
        for name, summary in sorted(summaries.items()):
            trees[prefix + name] = _readable(summary, formatter, [NO, *label_names(task, name)])
    for name, subtask in task.subtasks.items():
        trees |= readable_trees(subtask, words, prefix=f"{prefix}{name}/")
    return trees


def _readable(
    summary: TreeSummary, formatter: FeatureFormatter, answers: Sequence[str]
) -> TreeSummary:
    branches = [
        (formatter.format(summary["feature"] or "", value), _readable(below, formatter, answers))
        for value, below in summary["branches"]
    ]
    return {**summary, "answer": answers[summary["answer"]], "branches": branches}
