import pickle
from collections import Counter

import numpy as np
import pytest

from spacy_esl.tasks.features.lexical import LexiconFeatures
from spacy_esl.tasks.features.lexicon import COUNT, LIKELIEST, SEEN, UNSEEN, Lexicon
from spacy_esl.tasks.features.spelling import SPELLING, hash_strings, spell
from spacy_esl.tasks.features.summaries import KeyIndex
from spacy_esl.tasks.features.tag_dictionary import TagDictionary, offers
from spacy_esl.tasks.words import Column, Words, bounds_of


def keys_of(text):
    return hash_strings(text.split())


def labels_of(*labels):
    return np.array(labels, dtype=np.int32)


def spelling(form):
    return dict(zip(SPELLING, spell([form], [form.lower()])[:, 0].tolist(), strict=True))


@pytest.mark.parametrize("size", [0, 1, 2, 1000])
def test_the_index_finds_what_a_dictionary_finds(size):
    random = np.random.default_rng(size)
    wanted = np.append(random.integers(2**32, size=2000), [0, 2**32 - 1]).astype(np.uint32)
    keys = np.unique(wanted[len(wanted) - size :])
    places = {key: place for place, key in enumerate(keys.tolist())}
    index = pickle.loads(pickle.dumps(KeyIndex(keys)))
    assert index.find(wanted).tolist() == [places.get(key, len(keys)) for key in wanted.tolist()]


def test_summaries_survive_saving():
    lexicon = Lexicon.count(keys_of("a a a b b c d"), labels_of(0, 1, 1, 1, 0, 1, -1))
    a, b, c, d = Lexicon.from_facts(lexicon.to_facts()).summaries.of(keys_of("a b c d")).T
    assert a[SEEN] == b[SEEN] != c[SEEN]
    assert (a[LIKELIEST], a[COUNT], c[LIKELIEST], c[COUNT]) == (2, 3, 2, 1)
    assert set(d) == {UNSEEN}


def test_held_out_summaries_are_those_of_the_other_folds():
    random = np.random.default_rng(0)
    keys = hash_strings(list(map(str, random.zipf(1.5, 400))))
    labels = random.integers(-1, 4, 400).astype(np.int32)
    folds = (np.arange(400) // 100).astype(np.int32)
    held_out = Lexicon.count(keys, labels).held_out(keys, labels, folds).of(keys)
    for fold in range(4):
        own = folds == fold
        others = Lexicon.count(keys[~own], labels[~own])
        assert np.array_equal(held_out[:, own], others.summaries.of(keys[own]))


def test_an_empty_lexicon_knows_nothing():
    keys, labels = keys_of("a b"), labels_of(-1, -1)
    lexicon = Lexicon.from_facts(Lexicon.count(keys, labels).to_facts())
    assert not lexicon.summaries.of(keys).any()
    assert not lexicon.held_out(keys, labels, labels_of(0, 1)).of(keys).any()


def test_an_unknown_word_is_guessed_from_its_case_stem_and_ending():
    def words(text):
        return Words(bounds_of([len(text.split())]), {"form": Column.of(text.split())})

    seen = words("oddly madly sadly badly gladly walk walk Walk")
    labels = dict.fromkeys(["lower", "form", "ending"], labels_of(0, 0, 0, 0, 0, 1, 1, 2))
    new = words("Walk WALK coldly walks moon-walk")
    found = LexiconFeatures.learn(seen, [], labels).attributes(new, [])
    assert found["guess"].tolist() == [3, 2, 1, UNSEEN, UNSEEN]
    assert found["stem1_label"].tolist() == [0, 0, 0, 2, 0]
    assert found["tail_label"].tolist() == [0, 0, 0, 0, 2]
    assert (found["word"] != UNSEEN).tolist() == [True, True, False, False, False]
    assert "shape" not in found


def test_the_tag_dictionary_keeps_closed_classes_from_unknown_words():
    counts = Counter({("the", 0): 999, ("the", 1): 1, ("whom", 3): 1})
    counts.update((word, label) for word in ("seal", "watch", "lift") for label in (1, 2))
    forms, labels = zip(*counts.elements(), strict=True)
    keys, labels = hash_strings(forms), labels_of(*labels)
    learned = TagDictionary.learn(keys, keys * 0, labels, n_labels=4, common=5, longest=2)
    dictionary = TagDictionary.from_facts(learned.to_facts(), 4)
    contexts = np.array([0, 0, 0, 0, 7], dtype=np.uint32)
    ids = dictionary.set_ids(keys_of("the whom seal zorp zorp"), contexts)
    label_sets = dictionary.label_sets.to_lists()
    assert [label_sets[k] for k in ids] == [[0], [3], [1, 2], [1, 2], [0, 1, 2, 3]]
    offered = offers(dictionary.label_sets, ids, labels_of(1, 3, -1, 2, 3))
    assert offered.tolist() == [False, True, False, True, True]


@pytest.mark.parametrize(
    ("feature", "first", "alike", "unlike"),
    [
        ("shape", "Owl", "Ωμέγα", "ωμέγα"),
        ("shape", "3.14", "٣.١", "314"),
        ("shape", "किताब", "本", "book"),
        ("case", "NASA", "СССР", "Nasa"),
        ("marks", "B-52", "7-up", "B52"),
        ("suffix2", "KETTLE", "able", "bell"),
        ("suffix3", "ox", "OX", "box"),
        ("prefix3", "undo", "UNDER", "unto"),
        ("length", "a" * 12, "b" * 40, "c" * 11),
    ],
)
def test_spelling_works_in_any_script(feature, first, alike, unlike):
    assert spelling(first)[feature] == spelling(alike)[feature] != spelling(unlike)[feature]


def test_stems_and_tails_are_the_lower_case_of_other_words():
    parts = spelling("Re-Opens")
    found = [parts[name] for name in ("lower", "stem1", "stem2", "stem3", "tail")]
    assert found == keys_of("re-opens re-open re-ope re-op opens").tolist()
    assert spelling("ox")["stem3"] == spelling("ox")["tail"] == spelling("")["lower"]
