"""A saved pipeline holds none of its corpus's words, and no path of this machine."""

import random
import zlib
from contextlib import suppress
from dataclasses import replace

import numpy as np
import spacy
from spacy.tokens import Doc

from spacy_esl.components.base.state import MODEL_FILE
from spacy_esl.corpus import SurfaceToken
from spacy_esl.inspection.formatting import FeatureFormatter
from spacy_esl.inspection.trees import HIDDEN, hide_rare_words
from spacy_esl.learn.storage import unseal
from spacy_esl.pipelines import blank_pipeline, corpus_vocab, train_pipeline
from spacy_esl.pipelines.saving import save_pipeline, training_forms
from spacy_esl.tasks.features.spelling import hash_strings
from spacy_esl.tasks.words import Column, Words

from .. import grammar
from ..tiny import dialogue

# How often each is planted. Frequent words are what tables and tree summaries would hold.
SECRETS = {"078-05-1120": 1, "zq.vexlor@example.org": 6, "Quorvath": 60}
CONTRACTION = "xyzzovva"


def planted(n):
    sentences, secrets = grammar.sentences(n), [s for s, k in SECRETS.items() for _ in range(k)]
    for number, secret in enumerate(secrets):
        forms = list(sentences[number].forms)
        forms[-2] = secret
        sentences[number] = replace(sentences[number], forms=forms)
    once = next(sentence for sentence in sentences if sentence.multiwords)
    once.multiwords[0] = SurfaceToken(*once.multiwords[0][:2], CONTRACTION)
    return sentences


def inflated(value):
    """All the compressed data in a model's state."""
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from inflated(item)
    elif isinstance(value, bytes):
        with suppress(zlib.error):
            yield zlib.decompress(value)


def found_in(folder, secrets):
    found = set()
    for path in filter(type(folder).is_file, folder.rglob("*")):
        pieces = [path.read_bytes()]
        if path.name == MODEL_FILE:
            pieces += inflated(unseal(pieces[0]))
        data = b"".join(pieces).lower()
        name = path.relative_to(folder).as_posix()
        found |= {(name, secret) for secret in secrets if str(secret).lower().encode() in data}
    return found


def test_train_saves_no_word_or_path_and_still_knows_its_words(cli, tmp_path):
    corpus, folder = grammar.save(planted(100), tmp_path / "train.conllu"), tmp_path / "model"
    common = "--train", corpus, "--output", folder, "--preset", "fast"
    cli("train", "--lang", "en", "--components", "senter,tagger,parser", *common)
    assert not found_in(folder, [*SECRETS, CONTRACTION, tmp_path.name])

    grammar.save(grammar.sentences(20, seed=2), corpus)
    cli("train", "--from", folder, "--epochs", 1, *common)
    assert not found_in(folder, [*SECRETS, CONTRACTION, tmp_path.name])
    known = training_forms(str(folder))
    assert all(secret in known for secret in SECRETS) and "unicorn" not in known


def test_coreference_and_quotations_save_no_word_or_path(tmp_path):
    (tmp_path / "classes.txt").write_text("")
    settings = {
        "coref.tags": [],
        "quotes.tags": [],
        "coref.word_classes": f"{tmp_path}/classes.txt",
    }
    for name in "coref", "quotes":
        settings |= {f"{name}.model.budget": 4, f"{name}.model.epochs": 1}
    nlp = blank_pipeline("xx", ["coref", "quotes"], settings=settings)
    vocab, rng, docs = corpus_vocab(nlp), random.Random(0), []
    for secret in [*SECRETS] * 8:
        doc = dialogue(vocab, rng)
        words = [secret if token.text in grammar.NAMES else token.text for token in doc]
        docs.append(copy := Doc(vocab, words, sent_starts=[t.is_sent_start for t in doc]))
        for key, group in doc.spans.items():
            copy.spans[key] = [type(s)(copy, s.start, s.end, s.label, span_id=s.id) for s in group]
    train_pipeline(nlp, docs).to_disk(tmp_path / "model")
    assert not found_in(tmp_path / "model", [*SECRETS, tmp_path.name])
    assert spacy.load(tmp_path / "model").pipe_names == nlp.pipe_names


def test_a_saved_tree_names_common_words_and_no_others():
    forms = ["Quorvath"] * 30 + ["because"] * 30 + ["vexlor"]
    formatter = FeatureFormatter(Words(np.array([0, 61], np.int32), {"form": Column.of(forms)}))
    hide_rare_words(formatter)
    values = hash_strings(["Quorvath", "quorvath", "vexlor", "because"]).tolist()
    assert [formatter.format("word", value) for value in values] == [HIDDEN] * 3 + ["because"]


def test_training_on_predicted_tags_adds_no_word_to_the_vocab(quick_train, tmp_path):
    nlp = quick_train(
        ["tagger", "parser"], planted(70), {"parser.train_tags": "predicted"}, preset="fast"
    )
    nlp.to_disk(tmp_path)
    assert not found_in(tmp_path, SECRETS)


def test_a_host_forgets_where_its_weights_came_from_and_keeps_them(model_dir, tmp_path):
    host = spacy.blank("en")
    host.add_pipe("esl_parser", config={"pretrained": str(model_dir)})
    host.to_disk(tmp_path)
    assert not found_in(tmp_path, [model_dir])
    again, text = spacy.load(tmp_path), grammar.text(2)
    again.initialize()
    assert again(text).to_json() == host(text).to_json()


def test_an_ensemble_forgets_where_its_members_came_from(quick_train, model_dir, tmp_path):
    members = [str(model_dir), {"pipeline": str(model_dir)}, "arc-eager"]
    nlp = quick_train(["ensemble"], settings={"ensemble.members": members})
    nlp.to_disk(tmp_path)
    assert not found_in(tmp_path, [model_dir.parent])
    text = grammar.text(2)
    assert spacy.load(tmp_path)(text).to_json() == nlp(text).to_json()


def test_the_words_and_data_paths_of_an_older_pipeline_go_when_it_is_saved(nlp, tmp_path):
    nlp("Quorvath")
    nlp.config["paths"]["train"] = "/home/someone/train.spacy"
    nlp.to_disk(tmp_path)
    (tmp_path / "training_forms.txt").write_text("Quorvath\n")
    save_pipeline(nlp, tmp_path, source=str(tmp_path))
    assert not found_in(tmp_path, ["Quorvath", "someone"])
    assert "Quorvath" in training_forms(str(tmp_path))
