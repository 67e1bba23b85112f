"""Choosing, weighing and calibrating, on members whose faults are planted."""

import numpy as np
import pytest

from spacy_esl.learn.calibration import fit_curve
from spacy_esl.tasks.ensemble.schemes import find_clash
from spacy_esl.tasks.ensemble.selection import MemberSelection
from spacy_esl.tasks.words import Column, Words, bounds_of

N_SENTENCES, LENGTH = 500, 8
SIZE = N_SENTENCES * LENGTH
EARLIER = np.tile(np.arange(LENGTH, dtype=np.int32), N_SENTENCES)
IS_NOUN = EARLIER % 2 == 0
GOLD = Words(
    bounds_of([LENGTH] * N_SENTENCES),
    {"pos": Column(["VERB", "NOUN"], IS_NOUN.astype(np.int32)), "dep": Column.of(["obj"] * SIZE)},
    EARLIER,
)


def member(error_rate, seed):
    """Errs by choosing some other earlier word, so its heads are always trees."""
    random = np.random.default_rng(seed)
    wrong = (random.random(SIZE) < error_rate) & (EARLIER > 1)
    others = random.integers(1, np.maximum(EARLIER, 2))
    return GOLD.with_heads(np.where(wrong, others, EARLIER).astype(np.int32))


def compare(**parses):
    return MemberSelection(parses, GOLD, GOLD, "chu-liu-edmonds")


def test_a_bloc_that_outvotes_the_good_members_is_left_out():
    bloc = dict.fromkeys(("w", "x", "y", "z"), member(0.6, 0))
    selection = compare(**bloc, a=member(0.2, 1), b=member(0.2, 2), c=member(0.1, 3))
    everyone, chosen = selection.fit("none", False), selection.fit("none", True)
    best_alone = selection.member_scores["c"]["dep_uas"]
    assert selection.score(everyone)["dep_uas"] < best_alone < selection.score(chosen)["dep_uas"]
    assert chosen.voters[0] == "c"
    assert len(set(chosen.voters) & set(bloc)) <= 1


def test_a_member_that_nobody_helps_is_kept_alone():
    selection = compare(a=member(0.5, 1), b=member(0, 2), c=member(0.5, 3))
    assert selection.fit("member", True).voters == ["b"]


def test_weights_favour_the_accurate_and_split_among_copies():
    twin = member(0.3, 2)
    voting = compare(a=member(0.05, 0), b=member(0.3, 1), c=twin, d=twin).fit("member", False)
    accurate, single, *twins = voting.weights
    assert accurate > 1.5 * single
    assert sum(twins) == pytest.approx(single, rel=0.3)


def test_given_weights_follow_their_members():
    selection = compare(a=member(0.3, 0), b=member(0.25, 1), c=member(0.2, 2))
    voting = selection.fit([2, 3, 4], True)
    assert dict(zip(voting.voters, voting.weights, strict=True)) == {"a": 2, "b": 3, "c": 4}


def test_weights_by_tag_find_each_members_strength():
    selection = compare(nouns=member(0.5 * ~IS_NOUN, 0), verbs=member(0.5 * IS_NOUN, 1))
    assert selection.score(selection.fit("member", False))["dep_uas"] < 0.85
    assert selection.score(selection.fit("pos", False))["dep_uas"] == 1


def test_calibration_recovers_the_probability_of_being_right():
    random = np.random.default_rng(0)
    support = random.choice([0.2, 0.4, 0.6, 0.8, 1], 20_000)
    table = np.array(fit_curve(support, random.random(len(support)) < support**2))
    assert table[10::10] == pytest.approx([0.04, 0.16, 0.36, 0.64, 1], abs=0.02)
    assert np.all(np.diff(table) >= 0)
    assert 0 < table.min() < table.max() < 1


def test_schemes():
    universal = ["nsubj", "obj", "obl:tmod", "case", "det", "punct", "ROOT"]
    clear = ["nsubj", "dobj", "prep", "pobj", "det", "punct", "ROOT"]
    assert find_clash({"a": universal, "b": ["obl", "iobj", "cop"], "c": ["dep"]}) is None
    assert find_clash({"a": clear, "b": [*clear[1:], "agent"]}) is None
    assert "'a' and 'c' have different" in find_clash({"a": universal, "b": [], "c": clear})
