from itertools import product

import numpy as np
import pytest

from spacy_esl.decode.trees import find_cycle, is_projective, is_tree, projectivize
from spacy_esl.errors import EslError

from .brute_force import is_acyclic, non_projective_words


@pytest.mark.parametrize("n_words", range(6))
def test_checks_agree_with_definitions_on_every_head_array(n_words):
    for heads in product(range(n_words + 1), repeat=n_words):
        acyclic = is_acyclic(heads)
        cycle = find_cycle(heads)
        assert bool(cycle) != acyclic
        assert [heads[word - 1] for word in cycle] == cycle[1:] + cycle[:1]
        assert is_tree(heads) == (acyclic and heads.count(0) == 1)
        assert is_projective(heads) == (acyclic and not non_projective_words(heads))


def test_projectivize_lifts_the_shortest_arc_first():
    rng = np.random.default_rng(0)
    for _ in range(300):
        order = rng.permutation(rng.integers(1, 13)) + 1
        heads = np.zeros(len(order), dtype=np.int32)
        for i in range(1, len(order)):
            heads[order[i] - 1] = order[rng.integers(i)]
        original, expected = heads.tolist(), heads.tolist()
        while words := non_projective_words(expected):
            _, word = min((abs(expected[word - 1] - word), word) for word in words)
            expected[word - 1] = expected[expected[word - 1] - 1]
        assert projectivize(heads).tolist() == expected
        assert is_tree(expected)
        assert heads.tolist() == original


def test_projectivize_refuses_a_cycle():
    with pytest.raises(EslError, match=r"\[2, 3\] form a cycle"):
        projectivize([0, 3, 2])


@pytest.mark.parametrize("function", [find_cycle, is_tree, is_projective, projectivize])
@pytest.mark.parametrize("heads", [[0, 3], [-1, 0], [0, 2**32 + 1], [0.0, 1.0], [[0]]])
def test_bad_heads_are_refused(function, heads):
    with pytest.raises(EslError):
        function(heads)
