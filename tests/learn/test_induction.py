import numpy as np
import pytest

from spacy_esl.errors import EslError
from spacy_esl.learn import Choices, LinearModel, Settings, classify, find_templates

FEATURES = list("abcdefgh")


def puzzle(n, seed):
    """The label depends on a with b, and on c with d. Nothing else matters."""
    rows = np.random.default_rng(seed).integers(0, 4, (n, len(FEATURES))).astype(np.uint32)
    labels = (rows[:, 0] == rows[:, 1]) + 2 * ((rows[:, 2] + rows[:, 3]) % 3 == 0)
    return Choices.among_labels(FEATURES, rows, labels.astype(np.int32), 4)


def accuracy(templates):
    train, test = puzzle(3000, 0), puzzle(1000, 1)
    model = LinearModel.blank(FEATURES, templates, 4, len(train), Settings()).fit(train)
    return np.mean(
        classify(model.scorer, test.rows, test.label_sets, test.set_ids) == test.right_labels
    )


def test_efi_finds_the_conjunctions_that_basic_features_cannot_express():
    templates = find_templates(puzzle(3000, 0), Settings(budget=4))
    assert len(templates) <= 4
    assert accuracy(templates) > 0.97
    assert accuracy(find_templates(puzzle(3000, 0), Settings("basic"))) < 0.75


@pytest.mark.parametrize("generator", ["efi-plain", "quadratic"])
def test_the_alternatives_solve_it_with_more_templates(generator):
    templates = find_templates(puzzle(3000, 0), Settings(generator))
    assert len(templates) > 4
    assert accuracy(templates) > 0.9


def test_quadratic_is_every_feature_and_pair():
    templates = find_templates(puzzle(10, 0), Settings("quadratic"))
    assert len(set(templates)) == len(templates) == 8 + 28


def test_templates_beside_others_add_what_those_lack():
    found = find_templates(
        puzzle(3000, 0), Settings(budget=2), beside=[("a", "b")], needing=["c", "e"]
    )
    assert all({"c", "e"} & set(template) for template in found)
    assert any({"c", "d"} <= set(template) for template in found)


def test_rankings_are_induced_too():
    random = np.random.default_rng(0)
    rows = random.integers(0, 5, (2000, 3, len(FEATURES))).astype(np.uint32)
    right = random.integers(0, 3, 2000)
    rows[:, :, 1] = (rows[:, :, 0] + random.integers(1, 5, (2000, 3))) % 5
    rows[np.arange(2000), right, 1] = rows[np.arange(2000), right, 0]
    bounds = np.arange(0, 6001, 3, dtype=np.int32)
    choices = Choices.among_rows(
        FEATURES, rows.reshape(6000, -1), bounds, (bounds[:-1] + right).astype(np.int32)
    )
    assert any({"a", "b"} <= set(each) for each in find_templates(choices, Settings(budget=3)))


@pytest.mark.parametrize("n", [0, 1, 2, 7])
def test_a_tiny_sample_still_gives_templates(n):
    assert 1 <= len(find_templates(puzzle(n, 0), Settings(budget=3))) <= 3


def test_written_templates_are_checked():
    assert find_templates(puzzle(5, 0), Settings(["b + a", "a+b", "c"])) == [("a", "b"), ("c",)]
    with pytest.raises(EslError, match="unknown feature 'z'"):
        find_templates(puzzle(5, 0), Settings(["a+z"]))
    with pytest.raises(EslError, match="templates must be one of"):
        Settings("cubic")


def test_a_budget_of_one_is_filled_even_where_nothing_helps():
    choices = puzzle(300, 0)
    choices.rows[:] = 0
    assert len(find_templates(choices, Settings(budget=1))) == 1
