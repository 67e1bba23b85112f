from functools import cache
from itertools import product

import numpy as np
import pytest

from spacy_esl.decode.first_order import decode_matrix
from spacy_esl.decode.testing.part_graph import PartGraph
from spacy_esl.decode.trees import is_projective, is_tree
from spacy_esl.errors import EslError

from .brute_force import all_trees, arc_total, random_matrix, sparse


def parts_of(heads):
    """Each word with its head, its inner sibling or else its head, and its grandparent or -1."""
    rows = []
    for word, head in enumerate(heads, 1):
        inwards = range(word, head, 1 if word < head else -1)[1:]
        sibling = next((w for w in inwards if heads[w - 1] == head), head)
        rows.append((head, word, sibling, heads[head - 1] if head else -1))
    return rows


@cache
def parts_of_projective_trees(n_words):
    return np.array([parts_of(heads) for heads in all_trees(n_words, projective=True)])


class Problem:
    def __init__(self, rng, n_words, density, spread, forbidden=0):
        self.arcs = random_matrix(rng, n_words, density, spread)
        first_arc, heads, self.arc_scores = sparse(self.arcs)
        self.graph = PartGraph(first_arc, heads)
        tables = rng.integers(-spread, spread + 1, (2, *[n_words + 1] * 3)).astype(float)
        tables[rng.random(tables.shape) < forbidden] = -np.inf
        self.siblings, self.grandparents = tables
        self.grandparents[0] = 0

    def decode(self, **settings):
        siblings = self.siblings[tuple(self.graph.siblings().T)]
        grandparents = self.grandparents[tuple(self.graph.grandparents().T)]
        return self.graph.decode(self.arc_scores, siblings, grandparents, **settings).tolist()

    def total(self, parts):
        h, d, s, g = np.moveaxis(np.asarray(parts), -1, 0)
        return (self.arcs[h, d] + self.siblings[h, d, s] + self.grandparents[h, d, g]).sum(axis=-1)


@pytest.mark.parametrize("density", [0.4, 0.7, 1])
@pytest.mark.parametrize(("spread", "forbidden"), [(0, 0), (1, 0), (100, 0), (100, 0.15)])
def test_decoder_matches_brute_force(density, spread, forbidden):
    rng = np.random.default_rng(0)
    for n_words in [1, 2, 3, 4, 5, 6, 6, 6] * 25:
        problem = Problem(rng, n_words, density, spread, forbidden)
        best = problem.total(parts_of_projective_trees(n_words)).max()
        if best == -np.inf:
            with pytest.raises(EslError, match="no single-rooted"):
                problem.decode()
        else:
            heads = problem.decode()
            assert is_tree(heads)
            assert is_projective(heads)
            assert problem.total(parts_of(heads)) == best


@pytest.mark.parametrize(("n_words", "density"), [(25, 1), (60, 0.2), (600, 0.002)])
def test_arc_scores_alone_agree_with_eisner(n_words, density):
    rng = np.random.default_rng(0)
    scores = random_matrix(rng, n_words, density, 100)
    for head, word in product(range(n_words + 1), range(1, n_words + 1)):
        if 0 < abs(head - word) < 3:
            scores[head, word] = rng.integers(-100, 100)
    first_arc, heads, arc_scores = sparse(scores)
    graph = PartGraph(first_arc, heads)
    zeros = np.zeros(len(graph.siblings())), np.zeros(len(graph.grandparents()))
    tree = graph.decode(arc_scores, *zeros)
    assert is_projective(tree)
    assert arc_total(scores, tree) == arc_total(scores, decode_matrix(scores, "eisner"))


@pytest.mark.parametrize(("threshold", "forbidden"), [(0, 0), (0, 0.1), (40, 0)])
def test_climbing_ends_at_a_local_best_above_its_start(threshold, forbidden):
    rng = np.random.default_rng(0)
    n_improved = 0
    for n_words in [4, 7, 10] * 20:
        problem = Problem(rng, n_words, 0.9, 100, forbidden)
        start, heads = problem.decode(), problem.decode(threshold=threshold)
        total = problem.total(parts_of(heads))
        assert is_tree(heads)
        if heads != start:
            n_improved += 1
            assert total > problem.total(parts_of(start)) + threshold
        for index, head in product(range(n_words), range(n_words + 1)):
            changed = [*heads[:index], head, *heads[index + 1 :]]
            if is_tree(changed):
                assert problem.total(parts_of(changed)) <= total + threshold
    assert n_improved > 10


@pytest.mark.parametrize("density", [0.6, 1])
def test_parts_are_those_that_trees_can_hold(density):
    rng = np.random.default_rng(0)
    for _ in range(5):
        problem = Problem(rng, 5, density, 1)
        siblings, grandparents = problem.graph.siblings(), problem.graph.grandparents()
        trees = all_trees(5, projective=False)
        used_siblings, used_grandparents = set(), {-1}
        for heads in trees[np.isfinite(arc_total(problem.arcs, trees))]:
            found = problem.graph.tree_parts(heads)
            for (h, d, s, g), sibling, grandparent in zip(parts_of(heads), *found, strict=True):
                assert siblings[sibling].tolist() == [h, d, s]
                assert grandparents[grandparent].tolist() == [h, d, g] if h else grandparent == -1
            used_siblings.update(found[0])
            used_grandparents.update(found[1])
        if density == 1:
            assert len(used_siblings) == len(siblings)
            assert len(used_grandparents) == len(grandparents) + 1


def test_an_empty_sentence_has_an_empty_tree():
    assert PartGraph([0], []).decode([], [], []).tolist() == []


def test_bad_input_is_refused():
    graph = PartGraph([0, 1, 2], [0, 1])
    with pytest.raises(EslError, match="Expected 2 sibling"):
        graph.decode([0, 0], [0], [0])
    with pytest.raises(EslError, match="threshold"):
        graph.decode([0, 0], [0, 0], [0], threshold=-1)
    with pytest.raises(EslError, match="form a tree"):
        graph.tree_parts([2, 1])
    with pytest.raises(EslError, match="no arc from 2 to 1"):
        graph.tree_parts([2, 0])
    with pytest.raises(EslError, match="beyond the end"):
        PartGraph([0, 1], [2])
