"""Train a task on a whole corpus, and predict a corpus with models that never saw it."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from .._util.arrays import Flags, Ints
from .._util.parallel import in_parallel
from ..learn import shuffled_epoch
from ..learn.induction import FEWEST_TO_HOLD_OUT
from .task import Task
from .words import Words

PATIENCE = 3  # Epochs without a better dev score.
N_FOLDS = 5

Model = TypeVar("Model")
Result = TypeVar("Result")
EpochReport = Callable[[int, dict[str, float]], None]


def train(
    task: Task,
    words: Words,
    gold: Words,
    dev: tuple[Words, Words] | None = None,
    report: EpochReport | None = None,
) -> dict[str, float]:
    """Train a designed task. With dev words and their gold, keep and score the best epoch."""
    problems = task.problems(words, gold)
    models = [model for _, model in task.all_models()]
    random = np.random.default_rng(task.settings.seed)
    best: dict[str, float] = {}
    best_epoch, best_scorers = 0, None
    for epoch in range(1, task.settings.epochs + 1):
        shuffled_epoch(problems, random)
        scores = task.score(task.predict(dev[0]), dev[1]) if dev else {}
        if report:
            report(epoch, scores)
        if dev and (epoch <= task.fewest_epochs or sum(scores.values()) >= sum(best.values())):
            best, best_epoch = scores, epoch
            best_scorers = [model.scorer for model in models]
        if dev and epoch - best_epoch >= PATIENCE:
            break
    for number, model in enumerate(models):
        model.finish(best_scorers[number] if best_scorers else None)
    return best


def fit(task: Task, words: Words, gold: Words) -> Task:
    """Design and train a task, with no dev set."""
    words = task.jackknife_inputs(words, gold)
    task.design(words, gold)
    train(task, words, gold)
    return task


def cross_fit(
    fit_on: Callable[[Flags], Model], predict: Callable[[Model, Flags], Result], folds: Ints
) -> list[Result]:
    """For each fold, what `predict` makes of it with a model that was fitted on the others.

    `folds` numbers each example's fold from 0. Both functions are given a mask of the examples.
    """

    def held_out(fold: int) -> Result:
        return predict(fit_on(folds != fold), folds == fold)

    return in_parallel(held_out, range(folds.max(initial=0) + 1))


def jackknife(task: Task, words: Words, gold: Words, n_folds: int = N_FOLDS) -> Words:
    """The words, with each fold annotated by a fold model that was trained on the others.

    Whatever learns from the result meets mistakes as often as it will on new text.
    """
    if len(words) < FEWEST_TO_HOLD_OUT:
        n_folds = 1
    folds = words.folds(min(n_folds, int(words.is_original.sum())))
    epochs = (task.settings.epochs + 1) // 2

    def fit_on(kept: Flags) -> Task:
        rest = kept if kept.any() else ~kept
        return fit(task.blank(epochs=epochs), words.select(rest), gold.select(rest))

    by_fold = cross_fit(fit_on, lambda model, held: model.predict(words.select(held)), folds)
    annotated = Words.concatenate(by_fold)
    if words.is_original.all():
        return annotated
    return annotated.select(np.argsort(np.argsort(folds, kind="stable")))
