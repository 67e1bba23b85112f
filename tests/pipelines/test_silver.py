"""Training on model-labelled data, alone and beside gold."""

from dataclasses import replace

import numpy as np
import pytest
import spacy
from spacy.tokens import Span

from spacy_esl.components.base.examples import SilverExample
from spacy_esl.corpus import to_doc
from spacy_esl.evaluation import evaluate
from spacy_esl.learn import induction
from spacy_esl.pipelines import blank_pipeline, corpus_vocab, train_pipeline
from spacy_esl.pipelines.splits import split
from spacy_esl.tasks import task, training
from spacy_esl.tasks.silver import SILVER, in_gold_conventions
from spacy_esl.tasks.tagging.tagger import Tagger
from spacy_esl.tasks.words import Column, Words, bounds_of

from .. import grammar
from ..lemmas import corpus

TEST = grammar.sentences(60, seed=9)


def trained(components, gold, silver, settings=None, progress=lambda *_: None):
    quick = {f"{name}.model.budget": 24 for name in components}
    nlp = blank_pipeline("xx", components, preset="fast", settings=quick | (settings or {}))
    vocab = corpus_vocab(nlp)
    gold, silver = ([to_doc(each, vocab) for each in part] for part in (gold, silver))
    return train_pipeline(nlp, gold, None, progress, silver=silver)


def renamed(sentence, column, **new):
    return replace(sentence, **{column: [new.get(x, x) for x in getattr(sentence, column)]})


def with_marks_on_last_word(sentence):
    return replace(sentence, heads=[*sentence.heads[:-1], len(sentence) - 1])


def words_of(forms, tags, is_silver):
    columns = {"form": Column.of(forms), "pos": Column.of(tags)}
    return Words(bounds_of([1] * len(forms)), columns, numbers={SILVER: np.array(is_silver)})


def test_silver_teaches_the_words_that_gold_lacks():
    gold = [each for each in grammar.sentences(40) if "gladly" not in each.forms]
    silver = [renamed(each, "forms", gladly="owlish") for each in grammar.sentences(200, seed=1)]
    text = "Mira lifts the jar owlish near the gate. The owl opens the lamp owlish."
    nlp = trained(["tagger"], gold, silver)
    assert [token.pos_ for token in nlp(text) if token.text == "owlish"] == ["ADV", "ADV"]


@pytest.mark.parametrize("algorithm", ["arc-eager", "second-order"])
def test_gold_heads_win_over_ten_times_as_much_silver(algorithm):
    silver = list(map(with_marks_on_last_word, grammar.sentences(400, seed=1)))
    settings = {"parser.algorithm": algorithm}
    nlp = trained(["tagger", "parser"], grammar.sentences(40), silver, settings)
    docs = nlp.pipe(to_doc(each, nlp.vocab, "none") for each in TEST)
    assert np.mean([doc[-1].head.dep_ == "ROOT" for doc in docs]) > 0.9


def test_gold_tags_win_and_no_foreign_label_is_learned():
    silver = grammar.sentences(400, seed=1)
    silver = [renamed(renamed(each, "upos", ADV="ADJ"), "deprels", obl="prep") for each in silver]
    nlp = trained(["tagger", "parser"], grammar.sentences(40), silver)
    assert "prep" not in nlp.get_pipe("esl_parser").labels
    assert evaluate(nlp, TEST)["pos_acc"] > 0.99


def test_trees_of_another_scheme_are_left_out_with_a_warning():
    silver = grammar.sentences(100, seed=1)
    silver = [renamed(each, "deprels", det="DT", obj="dobj") for each in silver]
    with pytest.warns(UserWarning, match="The silver data's trees are not used"):
        nlp = trained(["tagger", "parser"], grammar.sentences(60), silver)
    assert evaluate(nlp, TEST)["dep_las"] > 0.9


def test_a_silver_tag_is_refused_only_where_gold_would_have_shown_it():
    gold = [("my", "PRON")] * 3 + [("walk", "VERB")] * 3 + [("go", "NOUN")]
    silver = [("my", "NOUN"), ("walk", "NOUN"), ("go", "VERB"), *[("walk", "VERB")] * 5]
    forms, tags = zip(*gold, *silver, strict=True)
    kept = in_gold_conventions(words_of(forms, tags, [False] * 7 + [True] * 8))
    assert kept["pos"].to_list() == [*tags[:7], "", *tags[8:]]


def test_a_layer_that_only_silver_has_is_learned_and_stopped_on_it():
    nlp = blank_pipeline("xx", ["tagger", "chunker"], settings={"chunker.ents": True})
    vocab = corpus_vocab(nlp)
    bare = [replace(each, chunks=None) for each in grammar.sentences(500)]
    gold, silver = ([to_doc(each, vocab) for each in part] for part in (bare[:50], bare[50:]))
    for doc in silver:
        doc.ents = [Span(doc, t.i, t.i + 1, "PERSON") for t in doc if t.pos_ == "PROPN"]
    train_pipeline(nlp, gold, silver=silver)
    assert [span.text for span in nlp("The baker follows Ines.").ents] == ["Ines"]
    assert list(nlp.meta["performance"]) == ["chunks_f"]  # Silver never judges the tagger.


def test_every_fold_has_gold_and_silver():
    nlp = blank_pipeline("xx", ["tagger"])
    docs = [to_doc(each, nlp.vocab) for each in grammar.sentences(700)]
    examples, _ = split(nlp, docs[:100], [], docs[100:])
    is_silver = np.array([isinstance(each, SilverExample) for each in examples])
    assert all(0.7 < fold.mean() < 0.95 for fold in np.array_split(is_silver, 5))


@pytest.mark.parametrize(("settings", "n_epochs"), [({}, 3), ({"tagger.model.epochs": 5}, 5)])
def test_much_silver_takes_fewer_epochs_unless_they_are_set(monkeypatch, settings, n_epochs):
    monkeypatch.setattr(training, "SILVER_VISITS", 100)
    epochs = []
    trained(["tagger"], [], grammar.sentences(50), settings, lambda _, n, s: epochs.append(n))
    assert max(epochs) == n_epochs


def test_the_command_takes_silver_alone_and_calls_its_scores_agreement(cli, tmp_path):
    silver = grammar.save(grammar.sentences(450), tmp_path / "silver.conllu")
    options = "--lang", "xx", "--components", "senter,tagger", "--output", tmp_path / "model"
    assert "Dev, agreement with the silver" in cli("train", "--silver", silver, *options).stderr
    assert spacy.load(tmp_path / "model")("Mira lifts the jar.")[1].pos_ == "VERB"
    assert "--train" in cli("train", *options, status=2).stderr


def test_induction_describes_only_a_sample_of_a_large_corpus(monkeypatch):
    sizes, find = [], task.find_templates
    monkeypatch.setattr(induction, "MAX_ROWS", 300)
    monkeypatch.setattr(
        task, "find_templates", lambda c, s, **k: sizes.append(len(c)) or find(c, s, **k)
    )
    nlp = trained(
        ["chunker"], [], grammar.sentences(150), {"chunker.templates": "basic", "chunker.tags": []}
    )
    assert 200 < sizes[-1] < 400  # The splitter comes first.
    assert evaluate(nlp, TEST)["chunks_f"] > 0.9


def test_much_silver_is_learned_a_part_at_a_time(monkeypatch):
    sizes, make = [], Tagger.problems
    monkeypatch.setattr(training, "PART_WORDS", 700)
    monkeypatch.setattr(Tagger, "problems", lambda t, w, g: sizes.append(len(w)) or make(t, w, g))
    names = ["senter", "tagger", "lemmatizer", "chunker", "parser"]
    settings = {f"{name}.templates": "basic" for name in names} | {"parser.algorithm": "eisner"}
    settings |= {f"{name}.model.epochs": 3 for name in names}
    nlp = trained(names, [], corpus.sentences(150), settings)
    assert max(sizes) < 800
    scores = evaluate(nlp, corpus.sentences(30, seed=9))
    assert min(scores[name] for name in ("pos_acc", "lemma_acc", "chunks_f", "dep_las")) > 0.8
