"""The compiled span loops, against slow and obvious versions."""

import numpy as np
import pytest

from spacy_esl.errors import EslError
from spacy_esl.tasks.coref.marks import Marks
from spacy_esl.tasks.coref.spans import propose_spans, settle_clashes


def random_marks(random, n_words=10):
    starts = random.integers(n_words, size=random.integers(12))
    ends = random.integers(starts + 1, n_words + 1)
    return Marks.of(starts, ends, random.integers(-5, 5, size=len(starts)))


@pytest.mark.parametrize("seed", range(20))
def test_marks_survive_their_column(seed):
    marks = random_marks(np.random.default_rng(seed))
    again = Marks.from_column(marks.to_column(10))
    for name in ("starts", "ends", "values"):
        assert getattr(again, name).tolist() == getattr(marks, name).tolist()
    assert marks.values_at(again, 99).tolist() == marks.values.tolist()


@pytest.mark.parametrize("seed", range(20))
def test_proposals_are_the_spans_with_few_roots(seed):
    random = np.random.default_rng(seed)
    order, parents = random.permutation(10), np.full(11, -1, dtype=np.int32)
    parents[order[1:]] = [random.choice(order[:k]) for k in range(1, 10)]
    may_start, may_end = (random.random((2, 10)) < 0.7).view(np.uint8)
    expected = [
        [start, end]
        for start in range(10)
        for end in range(10, start, -1)
        if may_start[start]
        and may_end[end - 1]
        and sum(not start <= parent < end for parent in parents[start:end]) <= 3
    ]
    found = propose_spans(np.zeros(10, "i"), may_start, may_end, parents, True)
    assert found.T.tolist() == expected


@pytest.mark.parametrize("seed", range(20))
def test_kept_spans_clash_with_no_better_one(seed):
    random = np.random.default_rng(seed)
    marks = random_marks(random)
    starts, ends = marks.starts, marks.ends
    rivalries, order = random.integers(8, size=len(marks)), random.permutation(len(marks))
    kept = []
    for i in order:
        crosses = (
            starts[a] < starts[b] < ends[a] < ends[b] for k in kept for a, b in ((i, k), (k, i))
        )
        if not any(crosses) and rivalries[i] not in rivalries[kept]:
            kept.append(i)
    found = settle_clashes(starts, ends, rivalries.astype("i"), order.astype("i"))
    assert np.flatnonzero(found).tolist() == sorted(kept)


def test_spans_outside_the_words_are_refused():
    one = np.zeros(1, dtype=np.int32)
    with pytest.raises(EslError):
        settle_clashes(one - 1, one, one, one)
    with pytest.raises(EslError):
        propose_spans(one, np.ones(1, "u1"), np.ones(1, "u1"), np.array([5, -1], "i"), True)
