"""Put the summaries of induction's trees into words, while the training words are at hand."""

from collections.abc import Sequence

from ..learn.tree_summary import TreeSummary
from ..tasks.features.spelling import hash_strings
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
        hide_rare_words(formatter)
        for name, summary in sorted(summaries.items()):
            trees[prefix + name] = _readable(summary, formatter, [NO, *label_names(task, name)])
    for name, subtask in task.subtasks.items():
        trees |= readable_trees(subtask, words, prefix=f"{prefix}{name}/")
    return trees


def hide_rare_words(formatter: FeatureFormatter) -> None:
    """Have the formatter hide the corpus's rarer words, its names and their stems."""
    words = formatter.words
    counts = words["form"].counts()
    shown = {
        form for form, n in counts.items() if n >= COMMON and form.isalpha() and form.islower()
    }
    rare = [form for form in counts if form.lower() not in shown]
    texts = {*rare, *(form.lower()[:end] for form in rare for end in (None, -1, -2, -3))}
    texts -= {label for name in ("pos", "tag", "dep") for label in words[name].strings}
    hashes = hash_strings([text for text in texts if len(text) >= SHORTEST_HIDDEN]).tolist()
    formatter.absent = dict.fromkeys(hashes, HIDDEN) | formatter.absent


def _readable(
    summary: TreeSummary, formatter: FeatureFormatter, answers: Sequence[str]
) -> TreeSummary:
    branches = [
        (formatter.format(summary["feature"] or "", value), _readable(below, formatter, answers))
        for value, below in summary["branches"]
    ]
    return {**summary, "answer": answers[summary["answer"]], "branches": branches}
