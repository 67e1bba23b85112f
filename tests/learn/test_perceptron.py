import pickle
from dataclasses import dataclass

import numpy as np
import pytest

from spacy_esl.errors import EslError, ModelError
from spacy_esl.learn import (
    ChoiceProblem,
    Choices,
    LinearModel,
    Settings,
    Structures,
    shuffled_epoch,
)
from spacy_esl.learn.perceptron import Learner, train_epoch
from spacy_esl.learn.scorer import Scorer, padding
from spacy_esl.learn.storage import seal, unseal
from spacy_esl.learn.table import compact, pack, unpack

FEATURES = ["a", "b", "c"]
TEMPLATES = [("a",), ("a", "b"), ("a", "b", "c")]


def random_scorer(n_labels, dtype=np.int8, templates=TEMPLATES, features=FEATURES):
    table = np.random.default_rng(0).integers(-99, 99, 4096 + padding(n_labels)).astype(dtype)
    return Scorer(features, templates, n_labels, table, 0.5)


def random_rows(n, seed=0):
    return np.random.default_rng(seed).integers(0, 4, (n, 3)).astype(np.uint32)


def in_order(*numbers):
    return np.array(numbers, dtype=np.int32)


@pytest.mark.parametrize("dtype", [np.int8, np.int16])
@pytest.mark.parametrize("n_labels", [1, 2, 16, 17, 190])
def test_a_score_is_the_sum_of_its_templates_weights(n_labels, dtype):
    scorer, rows = random_scorer(n_labels, dtype), random_rows(50)
    labels = (np.arange(50) * 7 % n_labels).astype(np.int32)
    scores = scorer.score(rows)[np.arange(50), labels]
    assert scores.any()
    assert np.array_equal(scores, scorer.contributions(rows, labels).sum(axis=1))


def test_weights_do_not_depend_on_the_order_of_features_or_templates():
    rows = random_rows(50)
    other = random_scorer(3, templates=[t[::-1] for t in TEMPLATES[::-1]], features=FEATURES[::-1])
    assert np.array_equal(random_scorer(3).score(rows), other.score(rows[:, ::-1].copy()))


@pytest.mark.parametrize(
    "attempt",
    [
        lambda: random_scorer(2).score(np.zeros((1, 2), dtype=np.uint32)),
        lambda: random_scorer(2).contributions(random_rows(1), in_order(2)),
        lambda: Scorer(FEATURES, TEMPLATES, 2, np.zeros(100, dtype=np.int8), 1),
        lambda: random_scorer(2, templates=[("z",)]),
        lambda: Choices.among_labels(FEATURES, random_rows(1), in_order(5), 2),
    ],
)
def test_what_compiled_code_could_not_read_is_refused(attempt):
    with pytest.raises(EslError):
        attempt()


def test_the_average_is_the_mean_of_the_weights_after_each_example():
    rows = random_rows(60)
    choices = Choices.among_labels(FEATURES, rows, (rows.sum(axis=1) % 3).astype(np.int32), 3)
    learner = Learner(FEATURES, TEMPLATES, 3, 4096, margin=0.5)
    problem, history = ChoiceProblem(learner, choices), []
    for example in range(60):
        train_epoch(problem, in_order(example))
        history.append(learner.table * learner.scale)
    assert np.abs(history[-1]).max() > 0.5
    assert np.allclose(learner.average(), np.mean(history, axis=0), atol=1e-4)


@pytest.mark.parametrize("margin", [0.5, 4])
def test_updates_go_on_until_the_right_answer_leads_by_the_margin(margin):
    choices = Choices.among_labels(FEATURES, random_rows(1), in_order(1), 2)
    learner = Learner(FEATURES, TEMPLATES, 2, 4096, margin=margin)
    problem = ChoiceProblem(learner, choices)
    train_epoch(problem, in_order(*[0] * 50))
    wrong, right = learner.score(choices.rows)[0]
    assert 3 * margin < right - wrong <= 3 * margin + 6
    assert train_epoch(problem, in_order(0)) == 0


@dataclass
class AnyOf:
    """Choose one row. Several are acceptable, so the target is latent."""

    rows: np.ndarray
    acceptable: np.ndarray

    def decode(self, scores):
        return np.arange(len(scores))[:, None] == scores.argmax()

    def target(self, scores):
        return self.decode(np.where(self.acceptable, scores, -np.inf))

    def costs(self, target):
        return 1.0 * ~self.acceptable


def test_a_latent_target_settles_on_the_answer_that_can_be_learned():
    """One acceptable row is marked by a = 9. The other looks like any wrong row."""

    def example(seed):
        rows, order = random_rows(6, seed), np.random.default_rng(seed).permutation(6)
        rows[order[0], 0] = 9
        return AnyOf(rows, np.isin(np.arange(6), order[:2])[:, None])

    model = LinearModel.blank(FEATURES, TEMPLATES, 1, 200, Settings())
    problem, random = Structures(model.learner, map(example, range(200))), np.random.default_rng(0)
    losses = [shuffled_epoch([problem], random) for _ in range(4)]
    assert losses[-1] < losses[0] / 4
    for test in map(example, range(200, 230)):
        assert test.rows[model.scorer.score(test.rows).argmax(), 0] == 9


def trained(seed=0):
    rows = random_rows(300)
    choices = Choices.among_labels(FEATURES, rows, (rows.sum(axis=1) % 3).astype(np.int32), 3)
    return LinearModel.blank(FEATURES, TEMPLATES, 3, 300, Settings(seed=seed)).fit(choices)


def test_the_seed_fixes_the_model():
    assert seal(trained().to_state()) == seal(trained().to_state()) != seal(trained(1).to_state())


def test_a_model_scores_alike_after_saving_or_pickling():
    model, rows = trained(), random_rows(40, seed=1)
    saved = LinearModel.from_state(unseal(seal(model.to_state())), Settings())
    for copy in saved, pickle.loads(pickle.dumps(model)):
        assert np.array_equal(copy.scorer.score(rows), model.scorer.score(rows))


@pytest.mark.parametrize("n_labels", [1, 40])
def test_halving_a_table_keeps_every_weight_within_reach(n_labels):
    learner = Learner(FEATURES, TEMPLATES, n_labels, 1 << 20, margin=1)
    rows = np.arange(30, dtype=np.uint32).reshape(10, 3)
    labels = np.full(10, n_labels - 1, dtype=np.int32)
    learner.update(rows, labels, 1)
    train_epoch(Structures(learner, [AnyOf(rows[:1], np.ones((1, n_labels), bool))]), in_order(0))
    table, scale = compact(learner.average(), n_labels, shrink=True)
    assert len(table) < len(learner.table) / 100
    scores = Scorer(FEATURES, TEMPLATES, n_labels, table, scale).score(rows)
    assert np.array_equal(scores[:, -1], np.full(10, 3))


@pytest.mark.parametrize("density", [0, 0.001, 0.3, 1])
def test_packing_loses_nothing(density):
    random, size = np.random.default_rng(0), 4096 + padding(5)
    table = (random.integers(-127, 128, size) * (random.random(size) < density)).astype(np.int8)
    assert np.array_equal(unpack(pack(table), 4096, 5), table)


@pytest.mark.parametrize(
    "damage", [lambda data: data[:-9], lambda data: b"", lambda data: data[::-1]]
)
def test_a_damaged_table_is_refused(damage):
    with pytest.raises(ModelError):
        unpack(damage(pack(random_scorer(1).table)), 4096, 1)


def test_more_labels_than_could_be_scored_are_neither_made_nor_loaded():
    with pytest.raises(ModelError, match="out of range"):
        unpack(pack(random_scorer(1).table), 4096, 8_000_000)
    with pytest.raises(EslError, match="labels"):
        LinearModel.blank(FEATURES, TEMPLATES, 8_000_000, 10, Settings())


def test_weights_past_the_end_of_a_table_are_refused():
    with pytest.raises(ModelError, match="past its end"):
        unpack(pack(np.zeros(4096 + padding(1), dtype=np.int8)), 2048, 1)


def test_a_change_to_any_byte_is_noticed():
    data = seal({"weights": b"abc", "templates": ["a+b"]})
    for place in range(len(data)):
        with pytest.raises(ModelError):
            unseal(data[:place] + bytes([data[place] ^ 4]) + data[place + 1 :])


@pytest.mark.parametrize("weight", [np.int8(-128), np.int8(127), np.int16(-32767)])
def test_many_heavy_weights_do_not_overflow(weight):
    features = [f"f{k}" for k in range(700)]
    table = np.full(4096 + padding(20), weight)
    scorer = Scorer(features, [(name,) for name in features], 20, table, 0.5)
    assert np.all(scorer.score(np.zeros((1, 700), dtype=np.uint32)) == 350 * int(weight))
