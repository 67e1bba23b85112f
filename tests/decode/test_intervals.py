from itertools import combinations, product

import numpy as np
import pytest

from spacy_esl.decode.intervals import best_schedule
from spacy_esl.errors import EslError


def is_schedule(starts, ends, chosen):
    pairs = combinations(np.flatnonzero(chosen), 2)
    return all(ends[i] <= starts[j] or ends[j] <= starts[i] for i, j in pairs)


@pytest.mark.parametrize("n", range(9))
def test_no_schedule_is_heavier(n):
    random = np.random.default_rng(n)
    for _ in range(25):
        starts = random.integers(-3, 9, n)
        ends = starts + random.integers(1, 6, n)
        weights = random.integers(-3, 7, n)  # Whole numbers, so that there are ties.
        subsets = (np.array(flags, dtype=bool) for flags in product([0, 1], repeat=n))
        best = max(weights[each].sum() for each in subsets if is_schedule(starts, ends, each))
        chosen = best_schedule(starts, ends, weights)
        assert is_schedule(starts, ends, chosen)
        assert weights[chosen].sum() == best


def test_two_light_intervals_beat_a_heavier_one_across_them():
    assert best_schedule([0, 0, 3], [6, 3, 6], [5, 3, 3]).tolist() == [False, True, True]


def test_nothing_is_chosen_that_adds_no_weight():
    assert not best_schedule([0, 2, 4], [1, 3, 5], [0, -1, -np.inf]).any()


@pytest.mark.parametrize(
    "arguments",
    [([0], [1, 2], [1]), ([2], [2], [1]), ([0], [1], [np.nan]), ([[0]], [[1]], [[1]])],
)
def test_bad_intervals_are_refused(arguments):
    with pytest.raises(EslError):
        best_schedule(*arguments)
