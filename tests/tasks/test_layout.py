"""Rows of basic features, built from their names."""

import pickle
from collections import UserDict

import numpy as np
import pytest

from spacy_esl.errors import EslError
from spacy_esl.tasks.features.spelling import hash_strings
from spacy_esl.tasks.layout import Layout, in_role, window, word_rows
from spacy_esl.tasks.words import Column, Words, bounds_of

OUTSIDE, ROOT, NOBODY = 0xFFFFFFFF, 0xFFFFFFFE, 0xFFFFFFFD  # Saved models rely on these.
WORDS = Words(
    bounds_of([3, 1, 2]),
    {"form": Column.of(["Owls", "lift", "jars", "Yes", "Mira", "sat"]), "pos": Column.of("NVNINV")},
)
PLACES = {"place": np.arange(6, dtype=np.uint32)}


def test_a_window_stops_at_the_edges_of_its_sentence():
    rows = word_rows(WORDS, window("place", -2, -1, 0, 1), PLACES)
    assert rows.tolist() == [
        [OUTSIDE, OUTSIDE, 0, 1],
        [OUTSIDE, 0, 1, 2],
        [0, 1, 2, OUTSIDE],
        [OUTSIDE, OUTSIDE, 3, OUTSIDE],
        [OUTSIDE, OUTSIDE, 4, 5],
        [OUTSIDE, 4, 5, OUTSIDE],
    ]


def test_columns_spelling_and_derived_attributes_share_a_row():
    rows = word_rows(WORDS, ["pos[1]", "lower", "place", "tag"], PLACES)
    verb, owls, unknown = hash_strings(["V", "owls", ""]).tolist()
    assert rows[0].tolist() == [verb, owls, 0, unknown]


def test_a_part_has_each_roles_features_and_then_its_extras():
    features = [*in_role("head", window("place", 0, 1)), "dep.place[-1]", "distance"]
    layout = Layout(WORDS, features, ["head", "dep"], PLACES)
    fillers = np.array([[1, 2], [layout.root, 4], [2, layout.nobody]], np.int32)
    assert layout.rows(fillers, {"distance": [7, 8, 9]}).tolist() == [
        [1, 2, 1, 7],
        [ROOT, ROOT, OUTSIDE, 8],
        [2, OUTSIDE, NOBODY, 9],
    ]


def test_no_words_give_no_rows():
    assert word_rows(Words(bounds_of([]), {"form": Column.of([])}), ["lower[1]"]).shape == (0, 1)


@pytest.mark.parametrize("fillers", [[[0, -1]], [[0, 8]], [[0]], [[0, 1, 2]]])
def test_a_part_needs_a_word_in_each_role(fillers):
    layout = Layout(WORDS, ["head.pos", "dep.pos"], ["head", "dep"])
    with pytest.raises(EslError, match="in each role"):
        layout.rows(np.array(fillers, np.int32), {})


def test_an_attribute_needs_a_value_for_each_word():
    with pytest.raises(EslError, match="'place' needs a value"):
        word_rows(WORDS, ["place"], {"place": PLACES["place"][:5]})


def test_a_feature_cannot_look_too_far():
    with pytest.raises(EslError, match="not 100"):
        word_rows(WORDS, ["pos[-100]"])


def test_words_give_the_same_rows_in_another_process():
    words = pickle.loads(pickle.dumps(WORDS.with_numbers(PLACES)))
    assert word_rows(words, ["place"]).ravel().tolist() == list(range(6))


def test_an_attribute_may_be_computed_when_it_is_asked_for():
    class Filled(UserDict):
        def __getitem__(self, name):
            return np.full(len(WORDS), self.data[name], np.uint32)

    assert word_rows(WORDS, ["a", "b"], Filled(a=1, b=2)).tolist() == [[1, 2]] * len(WORDS)
