import math
from collections import Counter
from itertools import product

import numpy as np
import pytest

from spacy_esl.errors import EslError
from spacy_esl.learn.induction.paths import encode, plain_templates
from spacy_esl.learn.induction.tree import grow_tree


def grow(columns, classes, min_cases=2, max_depth=8, confidence=0):
    codes, classes = np.array(columns, dtype=np.int32), np.array(classes, dtype=np.int32)
    return grow_tree(
        codes, classes, min_cases=min_cases, max_depth=max_depth, confidence=confidence
    )


def entropy(items):
    return -sum(n / len(items) * math.log2(n / len(items)) for n in Counter(items).values())


def gain(values, classes):
    """Bits for each case, straight from the definition."""
    pairs = list(zip(values, classes, strict=True))
    return entropy(values) + entropy(classes) - entropy(pairs)


def naive_split(columns, classes, min_cases):
    allowed = [
        k for k, values in enumerate(columns)
        if sum(n >= min_cases for n in Counter(values).values()) >= 2
    ]  # fmt: skip
    gains = {k: gain(columns[k], classes) for k in allowed}
    mean = sum(gains.values()) / len(gains)
    fair = [k for k in allowed if gains[k] >= mean - 0.001]
    return max(fair, key=lambda k: gains[k] / entropy(columns[k]))


def test_figure_1_of_the_paper():
    def is_right(dist, mod_pos, head_pos, side):
        if dist == 0:
            return {0: head_pos == 0, 1: side == 0}.get(mod_pos, True)
        return dist == 1 and side == 1

    cases = list(product(range(5), range(4), range(2), range(2))) * 10
    classes = np.array([is_right(*case) for case in cases], dtype=np.int32)
    features = ["dist", "mod-pos", "head-pos", "side"]
    templates = plain_templates(np.array(cases, dtype=np.uint32), classes, features)
    assert sorted(map(set, templates), key=sorted) == sorted(
        [
            {"dist"},
            {"dist", "mod-pos"},
            {"dist", "mod-pos", "head-pos"},
            {"dist", "mod-pos", "side"},
            {"dist", "side"},
        ],
        key=sorted,
    )


@pytest.mark.parametrize("seed", range(20))
def test_every_split_is_the_one_that_the_definitions_give(seed):
    random = np.random.default_rng(seed)
    columns = np.array([random.integers(0, size, 400) for size in (2, 3, 5, 8, 12)])
    classes = (columns[seed % 5] + columns[(seed + 2) % 5] * random.integers(0, 2, 400)) % 3
    nodes = grow(columns, classes, min_cases=4, max_depth=2)
    assert len(nodes) > 1
    for node in nodes:
        cases = np.ones(400, dtype=bool)
        if node["parent"] >= 0:
            cases = columns[nodes[node["parent"]]["feature"]] == node["branch"]
        values, answers = columns[:, cases].tolist(), classes[cases].tolist()
        assert node["n_cases"] == len(answers)
        assert node["feature"] == naive_split(values, answers, 4)
        assert node["gain"] == pytest.approx(len(answers) * gain(values[node["feature"]], answers))


def test_the_mean_gain_guard_stops_a_lopsided_split():
    classes = [0] * 100 + [1] * 100
    lopsided = [1] * 12 + [0] * 188
    broad = [k % 4 for k in range(75)] + [4 + k % 4 for k in range(100)] + [0] * 25
    ratios = [gain(values, classes) / entropy(values) for values in (lopsided, broad)]
    assert ratios[0] > ratios[1]
    assert grow([lopsided, broad], classes)[0]["feature"] == 1


def test_a_split_needs_two_branches_of_the_minimum_size():
    values, classes = [0] * 20 + [1] * 3, [0] * 20 + [1] * 3
    assert grow([values], classes, min_cases=3)
    assert not grow([values], classes, min_cases=4)


def test_pruning_removes_splits_on_noise_and_keeps_the_signal():
    random = np.random.default_rng(0)
    columns = random.integers(0, 3, (5, 1500))
    classes = (columns[0] == 0) ^ (random.random(1500) < 0.1)
    assert len(grow(columns, classes)) > 20
    assert [node["feature"] for node in grow(columns, classes, confidence=0.25)] == [0]


def test_rare_values_are_merged():
    rows = np.array([[7], [9], [9], [9], [5], [5], [8]], dtype=np.uint32)
    assert encode(rows, n_kept=2).tolist() == [[2, 0, 0, 0, 1, 1, 2]]


@pytest.mark.parametrize(("columns", "classes"), [([[0, -1]], [0, 1]), ([[0, 1]], [0])])
def test_bad_arrays_are_refused(columns, classes):
    with pytest.raises(EslError):
        grow(columns, classes)
