from itertools import pairwise, product

import numpy as np
import pytest

from spacy_esl.decode.antecedents import decode_arcs
from spacy_esl.errors import EslError

LINK_LOSS, ROOT_LOSS = 0.7, 1.1


@pytest.mark.parametrize("seed", range(40))
def test_all_three_trees_are_the_best_of_every_tree(seed):
    random = np.random.default_rng(seed)
    clusters = random.integers(3, size=random.integers(1, 7))
    arcs = [
        (mention, parent)
        for mention in range(len(clusters))
        for parent in range(-1, mention)
        if parent < 0 or random.random() < 0.8
    ]
    mentions, parents = np.array(arcs).T
    bounds = np.searchsorted(mentions, np.arange(len(clusters) + 1)).astype(np.int32)
    scores = random.normal(size=len(arcs)).astype(np.float32)
    is_right = (parents >= 0) & (clusters[mentions] == clusters[parents])
    trees = [list(tree) for tree in product(*(range(*run) for run in pairwise(bounds)))]

    has_antecedent = np.isin(mentions, mentions[is_right])
    is_allowed = is_right | (parents < 0) & ~has_antecedent
    losses = np.where(parents < 0, ROOT_LOSS, LINK_LOSS) * ~is_allowed
    expected = [
        max(trees, key=lambda tree: scores[tree].sum()),
        max((tree for tree in trees if is_allowed[tree].all()), key=lambda t: scores[t].sum()),
        max(trees, key=lambda tree: (scores + losses)[tree].sum()),
    ]
    assert decode_arcs(scores, is_right, bounds, LINK_LOSS, ROOT_LOSS).tolist() == expected


@pytest.mark.parametrize("bounds", [[], [1, 2], [0, 0, 2], [0, 3]])
def test_bounds_that_do_not_fit_are_refused(bounds):
    with pytest.raises(EslError):
        decode_arcs(np.zeros(2, "f"), np.zeros(2, bool), np.array(bounds, "i"), 1, 1)
