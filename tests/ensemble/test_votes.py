"""The array-level core, against brute force."""

from functools import cache
from itertools import product

import numpy as np
import pytest

from spacy_esl.decode.first_order import decode_matrix
from spacy_esl.decode.trees import is_projective, is_tree
from spacy_esl.decode.voting import METHODS, count_votes
from spacy_esl.errors import EslError


def elect(heads, method="chu-liu-edmonds", weights=None, labels=None, **options):
    heads = np.array(heads)
    weights = np.ones(len(heads)) if weights is None else np.array(weights)
    labels = np.zeros_like(heads) if labels is None else labels
    won, named, broken = count_votes(
        [heads.shape[1]], heads, labels, weights[:, None], method, **options
    )
    return won.tolist(), named.tolist(), bool(broken[0])


def any_heads(random, n_members, n_words):
    """With cycles, and any number of roots."""
    heads = random.integers(n_words, size=(n_members, n_words))
    return heads + (heads >= np.arange(1, n_words + 1))


@cache
def all_trees(n_words):
    return np.array([h for h in product(range(n_words + 1), repeat=n_words) if is_tree(h)])


@pytest.mark.parametrize("method", ["majority", "eisner", "chu-liu-edmonds"])
def test_no_tree_has_more_votes(method):
    random = np.random.default_rng(0)
    for n_words in range(1, 6):
        trees = all_trees(n_words)
        rivals = trees[list(map(is_projective, trees))] if method == "eisner" else trees
        for trial in range(80):
            n_members = random.integers(1, 7)
            heads = random.choice(trees, n_members)
            heads = heads if trial % 2 else any_heads(random, n_members, n_words)
            weights = random.integers(1, 5, n_members)
            won = elect(heads, method, weights)[0]
            assert won in rivals.tolist()
            most = ((rivals[:, None] == heads).sum(axis=2) @ weights).max()
            assert (heads == won).sum(axis=1) @ weights == most


def test_attardi_grows_the_tree_from_the_votes():
    random = np.random.default_rng(1)
    n_greedy_losses = 0
    for _ in range(200):
        heads, weights = random.choice(all_trees(5), 4), random.random(4) + 0.1
        scores = np.zeros((6, 6))
        for row, weight in zip(heads, weights, strict=True):
            scores[row, range(1, 6)] += weight
        won = elect(heads, "attardi", weights)[0]
        assert won == decode_matrix(np.where(scores, scores, -np.inf), "attardi").tolist()
        n_greedy_losses += won != elect(heads, "chu-liu-edmonds", weights)[0]
    assert n_greedy_losses


@pytest.mark.parametrize("method", METHODS)
def test_any_ballots_give_trees_whatever_the_batch(method):
    random = np.random.default_rng(2)
    lengths = [1, 300, 2, 17, 40]
    sentences = [any_heads(random, 3, n_words) for n_words in lengths]
    heads = np.hstack(sentences)
    won = count_votes(lengths, heads, np.zeros_like(heads), np.ones((3, 1)), method)[0]
    for tree, own in zip(np.split(won, np.cumsum(lengths)), sentences, strict=False):
        assert is_tree(tree)
        assert tree.tolist() == elect(own, method)[0]


def test_a_majority_with_a_cycle_is_reported_and_may_be_kept():
    heads = [[2, 3, 0], [2, 0, 1], [0, 3, 1]]
    assert elect(heads, "majority", repair=False)[::2] == ([2, 3, 1], True)
    assert elect(heads, "majority")[::2] == ([2, 3, 0], True)
    assert elect([heads[0], *heads], "majority")[::2] == ([2, 3, 0], False)


@pytest.mark.parametrize("method", METHODS)
def test_ties_go_to_the_earliest_member(method):
    first, second = [2, 3, 0], [3, 3, 0]
    assert elect([first, second], method)[0] == first
    assert elect([second, first, first, second], method)[0] == second
    assert elect([first, second, second], method, [0.3, 0.1, 0.2])[0] == first
    assert elect([first, first], method, labels=[[5, 0, 1], [4, 0, 2]])[1] == [5, 0, 1]


def test_labels_come_from_those_who_chose_the_head():
    heads = [[3, 0, 2]] * 2 + [[2, 0, 2]] * 3
    labels = [[7, 0, 1], [7, 0, 2], [4, 0, 2], [5, 0, -1], [5, 0, -1]]
    assert elect(heads, labels=labels)[:2] == ([2, 0, 2], [5, 0, 2])


def test_a_former_root_does_not_keep_its_label():
    assert elect([[0, 0]], labels=[[3, 3]])[:2] == ([0, 1], [3, -1])


@pytest.mark.parametrize(
    ("heads", "weights", "message"),
    [
        ([[0, 3]], [[1]], "same sentence"),
        ([[0, 2]], [[1]], "another word"),
        ([[0, -1]], [[1]], "negative"),
        ([[0, 1, 1]], [[1]], "every word"),
        ([[0, 1]], [[1], [1]], "weights for 1"),
        ([[0, 1]], [[np.nan]], "finite"),
    ],
)
def test_bad_ballots_are_refused(heads, weights, message):
    with pytest.raises(EslError, match=message):
        count_votes([2], heads, np.zeros_like(heads), weights, "eisner")
