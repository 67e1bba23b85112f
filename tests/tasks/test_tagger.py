from itertools import chain

import numpy as np
import pytest

from spacy_esl.tasks.tagging.clauses import clause_attributes, verb_kinds
from spacy_esl.tasks.tagging.tagger import Tagger
from spacy_esl.tasks.training import fit
from spacy_esl.tasks.value_table import ValueTable
from spacy_esl.tasks.words import Column, Words, bounds_of

ENDINGS = {"NOUN": "ция", "VERB": "ать", "ADJ": "ный"}


def corpus(seed, n=1500):
    """Invented words that almost never come twice, each tagged by its ending."""
    random = np.random.default_rng(seed)
    tags = random.choice(list(ENDINGS), n).tolist()
    forms = ["".join(random.choice(list("бвгдклмп"), 6)) + ENDINGS[tag] for tag in tags]
    return Words(bounds_of([5] * (n // 5)), {"form": Column.of(forms), "pos": Column.of(tags)})


def test_unknown_words_are_tagged_by_their_spelling():
    gold, new = corpus(0), corpus(1, 200)
    tagger = fit(Tagger(budget=8, epochs=3), gold.without(["pos"]), gold)
    assert tagger.score(tagger.predict(new.without(["pos"])), new) == {"pos_acc": 1}


def test_a_vast_tag_set_gets_a_small_layer_with_few_candidate_labels():
    gold = corpus(0, 6000)
    fine = [f"{tag}{k % 400}" for k, tag in enumerate(gold["pos"].to_list())]
    gold = gold.with_columns({"tag": Column.of(fine)})
    tagger = fit(Tagger(budget=16, epochs=2), gold.without(["pos", "tag"]), gold)
    layer = tagger.subtasks["tag"]
    assert sum(map(len, layer.templates.values())) <= 3
    tagged = tagger.predict(corpus(1, 200).without(["pos"]))
    label_sets, set_ids = layer.label_sets(tagged)
    assert label_sets.sizes()[set_ids].max() <= 4
    pairs = zip(tagged["pos"].to_list(), tagged["tag"].to_list(), strict=True)
    assert all(tag.startswith(pos) for pos, tag in pairs)


def test_a_word_knows_of_an_auxiliary_that_still_wants_its_verb():
    forms = ["will", "the", "old", "gate", "open", "today", "?", "stop"]
    words = Words(bounds_of([7, 1]), {"form": Column.of(forms)})
    guesses = np.array([2, 1, 1, 1, 3, 1, 1, 3], dtype=np.uint32)
    lexical = ValueTable({"cased_guess": 0}, guesses)
    values = clause_attributes(words, lexical, verb_kinds(["NOUN", "AUX", "VERB"]))
    will, mark = words.attribute("lower")[[0, 6]].tolist()
    assert values["open_auxiliary"].tolist() == [0, will, will, will, will, 0, 0, 0]
    assert values["last_mark"].tolist() == [mark] * 7 + [0]
    around = values["verbs_around"].tolist()
    assert around[1] == around[3] and len({around[0], around[3], around[4], around[5]}) == 4


def sentences_of(texts):
    return Words(bounds_of(list(map(len, texts))), {"form": Column.of(chain(*texts))})


@pytest.mark.parametrize(
    ("met", "others"),
    [("--", "— – ―"), ("«", "“ „"), ("»", '” › "'), ("...", "…"), ("(", "[ {"), ("*", "• ◦")],
)
def test_a_mark_that_the_corpus_lacks_is_tagged_as_its_equivalent(met, others):
    names = corpus(0, 600)["form"].to_list()
    words = sentences_of([[name, met if k % 2 else name[::-1]] for k, name in enumerate(names)])
    gold = words.with_columns({"pos": Column.of(["X", "SYM", "X", "PUNCT"] * 300)})
    tagger = fit(Tagger(templates=["form", "familiarity"], epochs=3), words, gold)
    marks = [*others.split(), "§"]
    tagged = tagger.predict(sentences_of([[names[0], mark] for mark in marks]))
    assert tagged["form"].to_list()[1::2] == marks
    *equivalents, unrelated = tagged["pos"].to_list()[1::2]
    assert set(equivalents) == {"PUNCT"} and unrelated != "PUNCT"
