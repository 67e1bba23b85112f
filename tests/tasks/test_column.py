"""Columns of strings, against plain lists."""

import pickle
import random
from collections import Counter

import numpy as np
import pytest

from spacy_esl.errors import EslError
from spacy_esl.tasks.column import Column, Lookup
from spacy_esl.tasks.features.spelling import hash_strings

STRINGS = ["", "owl", "Owl", "jar", "Ωμέγα", "owl", ""]  # A column may list a string twice.


# Lookups go by string or by word, whichever are fewer.
@pytest.fixture(params=[0, 3, 40], ids="{}-words".format)
def lists_and_columns(request):
    rng = random.Random(request.param)
    ids = [rng.choices(range(len(STRINGS)), k=request.param) for _ in range(2)]
    return [([STRINGS[i] for i in each], Column(STRINGS, each)) for each in ids]


def test_values_are_those_of_each_words_string(lists_and_columns):
    (strings, column), _ = lists_and_columns
    assert (len(column), column.to_list()) == (len(strings), strings)
    assert column.known().tolist() == list(map(bool, strings))
    assert (column.any_known(), column.all_known()) == (any(strings), all(strings))
    assert column.equals("owl").tolist() == [each == "owl" for each in strings]
    assert column.lookup({"jar": 7}).tolist() == [7 if each == "jar" else -1 for each in strings]
    assert column.hashes().tolist() == hash_strings(strings).tolist()
    assert column.counts() == Counter(filter(None, strings))


def test_derived_columns_leave_the_original_alone(lists_and_columns):
    (strings, column), _ = lists_and_columns
    is_even = np.arange(len(strings)) % 2 == 0
    assert column.lower.to_list() == list(map(str.lower, strings))
    assert column.map(str.upper).to_list() == list(map(str.upper, strings))
    assert column.take(is_even).to_list() == strings[::2]
    assert column.where(is_even).to_list() == ["" if i % 2 else s for i, s in enumerate(strings)]
    new = column.replaced(is_even, ["new"] * is_even.sum())
    assert new.to_list() == [s if i % 2 else "new" for i, s in enumerate(strings)]
    assert column.compacted().to_list() == strings
    assert set(column.compacted().strings) == set(strings)
    assert column.to_list() == pickle.loads(pickle.dumps(column)).to_list() == strings


def test_two_columns_combine_word_by_word(lists_and_columns):
    (firsts, first), (seconds, second) = lists_and_columns
    pairs = list(zip(firsts, seconds, strict=True))
    assert first.join(second).to_list() == [f"{a}\t{b}" for a, b in pairs]
    assert first.or_else(second).to_list() == [a or b for a, b in pairs]
    assert first.matches(second).tolist() == [a == b for a, b in pairs]
    assert Column.concatenate([first, second]).to_list() == firsts + seconds


def test_agreement_counts_only_what_the_gold_knows():
    assert Column.of("abcd").agreement(Column.of(["a", "x", "", ""])) == 0.5


def test_a_morphological_feature_is_found_by_its_whole_name():
    column = Column.of(["Case=Nom|Number=Sing", "PossNumber=Plur", "Number=Plur|Person=3", ""])
    assert (
        column.morph_hashes("morph:Number").tolist()
        == hash_strings(["Sing", "", "Plur", ""]).tolist()
    )


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.int32, np.uint32, np.int64])
def test_a_lookup_asks_once_for_each_string(dtype):
    asked = []

    def length(string):
        asked.append(string)
        return np.dtype(dtype).type(len(string))

    lookup, strings = Lookup(length, dtype), ["owl", "", "kettle", "owl"]
    for _ in range(2):
        values = lookup(Column.of(strings))
        assert values.tobytes() == np.array([3, 0, 6, 3], dtype).tobytes()
    assert asked == strings[:3]


def test_a_lookup_does_not_keep_long_strings():
    asked = []
    lookup = Lookup(lambda string: asked.append(string) or 1)
    assert lookup(Column(["x" * 1000], [0])) == lookup(Column(["x" * 1000], [0])) == 1
    assert len(asked) == 2


def test_a_lookup_refuses_fractions():
    with pytest.raises(EslError, match="flags or integers"):
        Lookup(len, np.float32)


@pytest.mark.parametrize("number", [-1, 2])
@pytest.mark.parametrize("method", ["to_list", "known", "any_known", "all_known", "hashes"])
def test_a_number_outside_the_strings_is_refused(number, method):
    with pytest.raises(EslError, match="places in its list"):
        getattr(Column(["a", "b"], [0, number]), method)()
