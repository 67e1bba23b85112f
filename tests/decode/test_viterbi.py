from itertools import product

import numpy as np
import pytest

from spacy_esl.decode.viterbi import best_path, path_scores
from spacy_esl.errors import EslError


def path_score(blocks, path):
    padded = [0, 0, *path]
    return sum(block[tuple(padded[i : i + 3])] for i, block in enumerate(blocks))


@pytest.mark.parametrize("forbidden", [0, 0.3, 0.6])
def test_the_path_is_the_best_of_all(forbidden):
    random = np.random.default_rng(0)
    outcomes = set()
    for _ in range(200):
        sizes = [1, 1, *random.integers(1, 4, random.integers(1, 6))]
        blocks = [
            np.where(random.random(shape) < forbidden, -np.inf, random.integers(-9, 9, shape))
            for shape in zip(sizes, sizes[1:], sizes[2:], strict=False)
        ]
        best = max(path_score(blocks, path) for path in product(*map(range, sizes[2:])))
        path = best_path(blocks)
        assert (-np.inf if path is None else path_score(blocks, path)) == best
        outcomes.add(path is None)
    assert outcomes == {False, forbidden > 0}


def test_blocks_must_fit_together():
    with pytest.raises(EslError, match="Block 1"):
        best_path([np.zeros((1, 1, 2)), np.zeros((1, 3, 2))])


def test_each_option_has_the_score_of_the_best_path_through_it():
    random = np.random.default_rng(0)
    for _ in range(100):
        sizes = [1, 1, *random.integers(1, 4, random.integers(1, 6))]
        shapes = zip(sizes, sizes[1:], sizes[2:], strict=False)
        blocks = [random.integers(-9, 9, shape) for shape in shapes]
        scores = {path: path_score(blocks, path) for path in product(*map(range, sizes[2:]))}
        assert path_scores(blocks) == [
            max(score for path, score in scores.items() if path[i] == option)
            for i, size in enumerate(sizes[2:])
            for option in range(size)
        ]
