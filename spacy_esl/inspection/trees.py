"""Put the trees that induction summarized into words, while the training words are at hand."""

from collections.abc import Sequence
from functools import cache

from ..learn.tree_summary import TreeSummary
from ..tasks.features.spelling import hash_strings
from ..tasks.task import Task
from ..tasks.words import NO, Words
from .legend import Legend
from .readers import label_names, legend_for

# A saved tree names only words that are this common in lower case, as function words are.
COMMON = 20
SHORTEST_HIDDEN = 5  # In characters. Anything shorter may as well be an affix or a shape.
HIDDEN = "(a word)"


def readable_trees(task: Task, words: Words, prefix: str = "") -> dict[str, TreeSummary]:
    """By the path of the model that each was grown for."""
    trees, legend = {}, cache(lambda: without_rare_words(legend_for(task, words)))
    for name, summary in sorted(task.tree_summaries.items()):
        if summary and name in task.models:
            answers = [NO, *label_names(task, name)]
            trees[prefix + name] = _readable(summary, legend(), answers)
    for name, subtask in task.subtasks.items():
        trees |= readable_trees(subtask, words, f"{prefix}{name}/")
    return trees


def without_rare_words(legend: Legend) -> Legend:
    """The legend, with the corpus's rarer words, its names and their stems hidden."""
    counts = legend.words["form"].counts()
    shown = {
        form for form, n in counts.items() if n >= COMMON and form.isalpha() and form.islower()
    }
    rare = [form for form in counts if form.lower() not in shown]
    texts = {*rare, *(form.lower()[:end] for form in rare for end in (None, -1, -2, -3))}
    texts -= {label for name in ("pos", "tag", "dep") for label in legend.words[name].strings}
    hashes = hash_strings([text for text in texts if len(text) >= SHORTEST_HIDDEN]).tolist()
    legend.absent = dict.fromkeys(hashes, HIDDEN) | legend.absent
    return legend


def _readable(summary: TreeSummary, legend: Legend, answers: Sequence[str]) -> TreeSummary:
    branches = [
        (legend.read(summary["feature"] or "", value), _readable(below, legend, answers))
        for value, below in summary["branches"]
    ]
    return {**summary, "answer": answers[summary["answer"]], "branches": branches}
