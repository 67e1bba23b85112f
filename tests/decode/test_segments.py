from itertools import pairwise

import numpy as np
import pytest

from spacy_esl.decode.segments import best_cover, shortlist
from spacy_esl.errors import EslError

N_TYPES = 2


def covers(n, start=0):
    """Every way to cover the words, as tuples of (start, end, label)."""
    if start == n:
        yield ()
    for end in range(start + 1, n + 1):
        for label in range(end > start + 1, N_TYPES + 1):
            yield from (((start, end, label), *rest) for rest in covers(n, end))


def word_score(scores, start, end, label):
    places = [3] if end == start + 1 else [0, *[1] * (end - start - 2), 2]
    columns = [4 * label - 3 + place for place in places] if label else [0]
    return scores[range(start, end), columns].sum()


def random_scores(random, forbidden=0.15):
    shape = random.integers(1, 6), 1 + 4 * N_TYPES
    scores = np.where(random.random(shape) < forbidden, -np.inf, random.integers(-5, 5, shape))
    return scores.astype(np.float32)


def totals(scores):
    return {c: sum(word_score(scores, *segment) for segment in c) for c in covers(len(scores))}


@pytest.mark.parametrize("reach", [0.5, 3.5, 100])
def test_the_shortlist_is_the_segments_of_all_covers_within_reach(reach):
    random = np.random.default_rng(0)
    for _ in range(60):
        scores = random_scores(random)
        every = totals(scores)
        floor = max(every.values()) - reach
        near = {segment for cover, total in every.items() if total > floor for segment in cover}
        expected = [(*segment, word_score(scores, *segment)) for segment in near]
        assert sorted(shortlist(scores, reach, 100)) == sorted(expected)


@pytest.mark.parametrize("beam", [1, 2])
def test_a_narrow_beam_keeps_the_best_cover(beam):
    random = np.random.default_rng(1)
    for _ in range(60):
        scores = random_scores(random, forbidden=0)
        listed = shortlist(scores, 100, beam)
        assert np.bincount([end for _, end, _, _ in listed]).max() <= beam
        kept = {segment[:3] for segment in listed}
        every = totals(scores)
        assert max(t for c, t in every.items() if kept.issuperset(c)) == max(every.values())


def test_the_cover_is_the_best_of_all_with_links():
    random = np.random.default_rng(2)
    outcomes = set()
    for _ in range(150):
        n = int(random.integers(1, 6))
        segments = sorted({s for cover in covers(n) for s in cover}, key=lambda s: (s[1], s))
        own = {s: int(random.integers(-9, 9)) for s in segments if random.random() < 0.4}
        links = {
            (earlier, s): int(random.integers(-9, 9))
            for s in own
            for earlier in ([e for e in own if e[1] == s[0]] if s[0] else [None])
        }
        possible = {
            cover: sum(own[s] + links[earlier, s] for earlier, s in pairwise([None, *cover]))
            for cover in covers(n)
            if own.keys() >= set(cover)
        }
        path = best_cover(n, [(*s, score) for s, score in own.items()], list(links.values()))
        found = tuple(list(own)[k] for k in path)
        assert possible[found] == max(possible.values()) if possible else found == ()
        outcomes.add(bool(possible))
    assert outcomes == {True, False}


def test_a_segment_has_no_longest_length():
    scores = np.zeros((500, 5), dtype=np.float32)
    scores[0, 1] = scores[1:-1, 2] = scores[-1, 3] = 1
    assert shortlist(scores, 0.5, 4) == [(0, 500, 1, 500)]


def test_bad_shapes_are_refused():
    with pytest.raises(EslError):
        shortlist(np.zeros((2, 4), dtype=np.float32), 1, 1)
    with pytest.raises(EslError, match="within 2 words"):
        best_cover(2, [(0, 3, 1, 0)], [0])
    with pytest.raises(EslError, match="each pair"):
        best_cover(2, [(0, 1, 1, 0), (1, 2, 1, 0)], [0])
