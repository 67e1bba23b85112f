"""The compiled span loops, against slow and obvious versions."""

import numpy as np
import pytest

from spacy_esl.errors import EslError
from spacy_esl.tasks.coref.candidates import CandidateSpans
from spacy_esl.tasks.coref.facts import Facts, WordLists
from spacy_esl.tasks.coref.last_seen import previous_alike
from spacy_esl.tasks.coref.mentions import Mentions
from spacy_esl.tasks.coref.span_features import SpanRows
from spacy_esl.tasks.coref.text import CorefText
from spacy_esl.tasks.spans import SpanArray
from spacy_esl.tasks.words import Column, Words, bounds_of

N = 10


def random_sentence(random):
    """A text of one parsed sentence, and each word's parent or -1."""
    order, parents = random.permutation(N), np.full(N, -1, dtype=np.int32)
    parents[order[1:]] = [random.choice(order[:k]) for k in range(1, N)]
    columns = {
        "form": Column.of(random.choice(list("abc"), N).tolist()),
        "dep": Column.of(random.choice(["obj", "conj"], N).tolist()),
    }
    words = Words(bounds_of([N]), columns, parents + 1)
    return CorefText(words, WordLists(Facts(reads=["dep"]))), parents


def places(spans):
    return list(zip(spans.starts.tolist(), spans.ends.tolist(), strict=True))


def random_candidates(random):
    text, parents = random_sentence(random)
    edges = random.choice([-20, 0], (2, N), p=[0.3, 0.7]).astype(np.int32)
    return CandidateSpans(text, edges, (0, 0)), parents, edges


@pytest.mark.parametrize("seed", range(20))
def test_candidates_are_the_spans_with_few_roots(seed):
    candidates, parents, edges = random_candidates(np.random.default_rng(seed))
    assert places(candidates.spans) == [
        (start, end)
        for start in range(N)
        for end in range(N, start, -1)
        if edges[0, start] == edges[1, end - 1] == 0
        and sum(not start <= parent < end for parent in parents[start:end]) <= 3
    ]


@pytest.mark.parametrize("seed", range(20))
def test_kept_spans_clash_with_no_better_one(seed):
    random = np.random.default_rng(seed)
    candidates, _, _ = random_candidates(random)
    spans, deps = candidates.spans, candidates.text.words["dep"].to_list()
    starts, ends, records = spans.starts, spans.ends, Mentions(candidates.text, spans).to_array()
    heads = [
        (head, child >= 0 and deps[child] == "conj")
        for head, child in records[["head", "last_child"]].tolist()
    ]
    scores = random.normal(size=(len(spans), 2)).astype(np.float32)
    kept = []
    for i in np.argsort(scores[:, 0] - scores[:, 1]):
        crosses = (
            starts[a] < starts[b] < ends[a] < ends[b] for k in kept for a, b in ((i, k), (k, i))
        )
        if not any(crosses) and all(heads[i] != heads[k] for k in kept):
            kept.append(i)
    assert places(candidates.select(scores, -100)) == places(spans.take(np.sort(kept)))


@pytest.mark.parametrize("seed", range(5))
def test_an_item_is_like_the_last_with_its_key_in_its_document(seed):
    random = np.random.default_rng(seed)
    keys = random.integers(500, size=2000, dtype=np.uint32)
    documents = np.sort(random.integers(4, size=2000, dtype=np.int32))
    last, expected = {}, []
    for item, key in enumerate(zip(keys.tolist(), documents.tolist(), strict=True)):
        expected.append(last.get(key, -1))
        last[key] = item
    assert previous_alike(keys, documents).tolist() == expected


def test_what_does_not_fit_the_words_is_refused():
    candidates, _, edges = random_candidates(np.random.default_rng(0))
    for start, end in (-1, 1), (2, 2), (0, N + 1):
        with pytest.raises(EslError, match="cover some of the words"):
            Mentions(candidates.text, SpanArray.of([start], [end], [0]))
    with pytest.raises(ValueError, match="Expected"):
        CandidateSpans(candidates.text, edges[:1], (0, 0))
    with pytest.raises(ValueError, match="Expected"):
        candidates.select(np.zeros((len(candidates) + 1, 2), np.float32), 0)
    with pytest.raises(EslError, match="no feature 'colour'"):
        SpanRows(candidates, ["head.lower", "colour"])
