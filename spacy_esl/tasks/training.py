"""Train a task on a whole corpus, and predict a corpus with models that never saw it."""

from collections.abc import Callable, Iterable, Iterator
from math import ceil
from typing import TypeVar

import numpy as np

from .._util.arrays import Flags, Ints
from .._util.parallel import in_parallel
from ..learn import Problem, shuffled_epoch
from ..learn.induction import FEWEST_TO_HOLD_OUT
from .silver import gold_sentences, gold_teaches, is_silver
from .task import Task
from .words import Words

PATIENCE = 3  # Epochs without a better dev score.
N_FOLDS = 5
# Silver data is plentiful, so it takes only enough epochs to visit so many words.
SILVER_VISITS, FEWEST_EPOCHS = 2_000_000, 3
HALVED_SILVER = 200_000  # With so many words, a fold model needs only half: two folds will do.
PART_WORDS = 1_500_000  # The most silver words whose features are kept in memory at once.
GOLD_EPOCHS = 4  # Of the gold alone, after both kinds together.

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
    """Train a designed task. With dev words and their gold, keep and score the best epoch.

    After silver and gold sentences together come the gold alone, whose conventions then win.
    """
    models = [model for _, model in task.all_models()]
    random = np.random.default_rng(task.settings.seed)
    best: dict[str, float] = {}
    epoch, best_scorers = 0, None
    for stage_words, stage_gold, n_epochs in _stages(task, words, gold):
        for model in models if epoch else ():
            model.restart()
        problems, best_epoch = _problems(task, stage_words, stage_gold), epoch
        for _ in range(n_epochs):
            epoch += 1
            shuffled_epoch(problems, random)
            scores = task.score(task.predict(dev[0]), dev[1]) if dev else {}
            if report:
                report(epoch, scores)
            if dev and (epoch <= task.fewest_epochs or sum(scores.values()) >= sum(best.values())):
                best, best_epoch = scores, epoch
                best_scorers = [model.scorer for model in models]
            if dev and epoch - best_epoch >= PATIENCE:
                break
        del problems
    for number, model in enumerate(models):
        model.finish(best_scorers[number] if best_scorers else None)
    if dev and task.fit_thresholds(*dev):
        return task.score(task.predict(dev[0]), dev[1])
    return best


class _Parts:
    """A large corpus's problems. Each pass makes them anew, a run of sentences at a time."""

    def __init__(self, task: Task, words: Words, gold: Words, n_parts: int) -> None:
        self.task, self.words, self.gold, self.n_parts = task, words, gold, n_parts

    def __iter__(self) -> Iterator[Problem]:
        parts = self.words.folds(self.n_parts)
        for part in range(self.n_parts):
            own = parts == part
            yield from self.task.problems(self.words.select(own), self.gold.select(own))


def _problems(task: Task, words: Words, gold: Words) -> Iterable[Problem]:
    """Problems hold every word's features, which for much silver data would fill the memory."""
    n_parts = ceil(is_silver(gold).sum() / PART_WORDS)
    if n_parts < 2 or words.has("document"):  # A document cannot be cut.
        return task.problems(words, gold)
    return _Parts(task, words, gold, n_parts)


def _stages(task: Task, words: Words, gold: Words) -> Iterator[tuple[Words, Words, int]]:
    """The words, the gold and the most epochs of each stage of training."""
    yield words, gold, _n_epochs(task, gold)
    kept = gold_sentences(gold)
    if not kept.all() and gold_teaches(gold, task.writes):
        yield words.select(kept), gold.select(kept), min(task.settings.epochs, GOLD_EPOCHS)


def _n_epochs(task: Task, gold: Words) -> int:
    """The task's own number, or fewer if much silver data is there and the user has named none."""
    n_silver = int(is_silver(gold).sum())
    if not n_silver or "epochs" in task.options:
        return task.settings.epochs
    return min(max(ceil(SILVER_VISITS / n_silver), FEWEST_EPOCHS), task.settings.epochs)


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
    elif is_silver(gold).sum() >= HALVED_SILVER:
        n_folds = 2
    folds = words.folds(min(n_folds, int(words.is_original.sum())))
    epochs = (_n_epochs(task, gold) + 1) // 2

    def fit_on(kept: Flags) -> Task:
        rest = kept if kept.any() else ~kept
        return fit(task.blank(epochs=epochs), words.select(rest), gold.select(rest))

    by_fold = cross_fit(fit_on, lambda model, held: model.predict(words.select(held)), folds)
    annotated = Words.concatenate(by_fold)
    if words.is_original.all():
        return annotated
    return annotated.select(np.argsort(np.argsort(folds, kind="stable")))
