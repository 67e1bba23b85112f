"""`esl_ensemble`, as its users meet it."""

import pickle
import shutil
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np
import pytest
import spacy
import srsly
from spacy.cli.package import package
from spacy.cli.train import train as spacy_train
from spacy.tokens import Doc
from spacy.vocab import Vocab

from spacy_esl.components.base.pipeline_tasks import PipelineParser
from spacy_esl.corpus import from_doc, read_docs, to_doc, write_docbin
from spacy_esl.errors import EslError
from spacy_esl.evaluation import evaluate
from spacy_esl.pipelines import blank_pipeline, train_pipeline
from spacy_esl.tasks.tagging.tagger import Tagger

from .. import grammar
from .conftest import neural_pipeline

CONFIG = Path(__file__).parents[2] / "configs" / "ensemble.cfg"
TRAINABLE = ["eisner", "planar", {"algorithm": "arc-eager", "direction": "right-to-left"}]
TEST = grammar.sentences(30, seed=3)
TEXT = "  Mira lifts the jar inna river.\n\nThe owls  seal the gate! " + grammar.text(8, seed=4)


def build(members, train, dev, components=("ensemble",), lang="en", **settings):
    settings = {"members": members, "templates": "basic", "choose": False} | settings
    settings = {f"ensemble.{name}": value for name, value in settings.items()}
    return train_pipeline(blank_pipeline(lang, components, settings=settings), train, dev)


def analysis(doc):
    return [(token.head.i, token.dep_, token._.head_confidence) for token in doc]


def docs_of(corpus):
    vocab = Vocab()
    return [to_doc(sentence, vocab) for sentence in corpus]


@pytest.fixture(scope="module")
def mixed(train_file, dev_file, neural_dir, model_dir, tmp_path_factory):
    """Members of every kind. The pipelines that they came from are gone."""
    sources = tmp_path_factory.mktemp("sources")
    members = [
        {"pipeline": str(shutil.copytree(folder, sources / name)), "name": name}
        for name, folder in {"neural": neural_dir, "linear": model_dir}.items()
    ]
    meta = srsly.read_json(neural_dir / "meta.json") | {"requirements": ["some-plugin>=2"]}
    srsly.write_json(sources / "neural" / "meta.json", meta)
    nlp = build([*members, "planar"], train_file, dev_file, confidence=True, weights="pos")
    shutil.rmtree(sources)
    return nlp


def test_one_command_trains_chooses_and_saves(cli, train_file, dev_file, tmp_path):
    result = cli(
        *("train", "--lang", "en", "--components", "ensemble", "--output", tmp_path),
        *("--train", train_file, "--dev", dev_file, "--set", "ensemble.templates=basic"),
    )
    nlp = spacy.load(tmp_path)
    ensemble = nlp.get_pipe("esl_ensemble")
    members, voted = ensemble.dev_scores["members"], ensemble.dev_scores["ensemble"]
    assert set(ensemble.weights) < set(members)
    assert {name.partition("/")[0] for name in ensemble.templates} == set(ensemble.weights)
    assert voted["dep_las"] >= max(scores["dep_las"] for scores in members.values())
    assert "repaired" in result.stderr
    assert evaluate(nlp, TEST)["dep_las"] > 0.95


def test_every_member_parses_the_words_of_raw_text(mixed):
    ensemble = mixed.get_pipe("esl_ensemble")
    assert list(ensemble.weights) == ["neural", "linear", "planar"]
    for member in ensemble.weights:
        with ensemble.alone(member):
            first, second = from_doc(mixed(TEXT))[:2]
        assert first.forms[4:7] == ["in", "the", "river"]
        assert first.heads[4:7] == [7, 7, 2]
        assert second.deprels == ["det", "nsubj", "root", "det", "obj", "punct"]
    assert [len(doc) for doc in mixed.pipe(["", " \n", "Owls"])] == [0, 1, 1]


def test_a_neural_member_parses_as_it_does_by_itself(mixed, neural_dir):
    # Words out of order, so that agreement is not just both being right.
    corpus = [replace(sentence, forms=sentence.forms[::-1]) for sentence in TEST]
    neural = spacy.load(neural_dir)
    expected = [neural(to_doc(sentence, neural.vocab, "none")) for sentence in corpus]
    with mixed.get_pipe("esl_ensemble").alone("neural"):
        found = [mixed(to_doc(sentence, mixed.vocab, "none")) for sentence in corpus]
    trees = [pair for pair in zip(found, expected, strict=True) if len(list(pair[1].sents)) == 1]
    assert len(trees) > len(corpus) / 2
    for ours, theirs in trees:
        assert [t.head.i for t in ours] == [t.head.i for t in theirs]


def test_members_share_one_tagging_pass(mixed, monkeypatch):
    passes, predict = [], Tagger.predict
    monkeypatch.setattr(Tagger, "predict", lambda *args: passes.append(1) or predict(*args))
    mixed("Tomas paints the quiet kettles gladly.")
    assert len(passes) == 1


def test_a_member_keeps_the_tagger_it_was_trained_behind(model_dir, dev_file, trained):
    other_tags = [replace(s, upos=[], xpos=["X" + tag for tag in s.xpos]) for s in TEST]
    nlp = build([str(model_dir)], docs_of(other_tags), dev_file, ("tagger", "ensemble"))
    doc = nlp(TEXT)
    assert doc[1].tag_ == "XNNP"
    assert analysis(doc) == analysis(trained(TEXT))


def test_confidence_tracks_accuracy_and_repairs_are_counted():
    def hard(n, seed):
        """In every third sentence, the words and tags say nothing of the tree."""
        corpus, random = grammar.sentences(n, seed), Random(seed)
        for sentence in corpus[::3]:
            sentence.forms = random.sample(sentence.forms, len(sentence))
            sentence.upos = random.sample(sentence.upos, len(sentence))
        return docs_of(corpus)

    members, settings = [*TRAINABLE, "stack-lazy"], {"tags": ["pos"], "train_tags": "gold"}
    nlp = build(members, hard(60, 0), hard(900, 1), weights="none", confidence=True, **settings)
    gold = hard(900, 2)
    docs = nlp.pipe(to_doc(from_doc(doc), nlp.vocab, "tags") for doc in gold)
    tokens = [token for doc in docs for token in doc]
    right = np.equal([t.head.i for t in tokens], [t.head.i for doc in gold for t in doc])
    confidence = np.array([token._.head_confidence for token in tokens])
    for part in (confidence > 0.7, confidence <= 0.7):
        assert confidence[part].mean() == pytest.approx(right[part].mean(), abs=0.08)
    assert 0 < nlp.get_pipe("esl_ensemble").repair_rate < 0.5


def test_confidence_is_for_words_and_on_request(mixed, monkeypatch):
    assert [token._.head_confidence is None for token in mixed(" Mira")] == [True, False]
    monkeypatch.setattr(mixed.get_pipe("esl_ensemble"), "confidence", False)
    assert mixed("Mira")[0]._.head_confidence is None


@pytest.mark.parametrize("route", ["disk", "bytes", "pickle", "pretrained", "processes"])
def test_members_travel_with_the_ensemble(mixed, tmp_path, route):
    mixed.to_disk(tmp_path)
    if route == "bytes":
        copy = spacy.util.load_model_from_config(mixed.config).from_bytes(mixed.to_bytes())
    elif route == "pickle":
        copy = pickle.loads(pickle.dumps(mixed))
    elif route == "pretrained":
        copy = spacy.blank("en")
        copy.add_pipe("esl_ensemble", config={"pretrained": str(tmp_path), "confidence": True})
    else:
        copy = spacy.load(tmp_path)
    texts = [TEXT, "Jars the the lifts old near Ines"]
    docs = copy.pipe(texts, n_process=2 if route == "processes" else 1, batch_size=1)
    assert list(map(analysis, docs)) == [analysis(mixed(text)) for text in texts]
    assert "some-plugin>=2" in copy.meta["requirements"]


def test_a_package_requires_what_its_members_do(mixed, tmp_path):
    mixed.to_disk(tmp_path / "model")
    (tmp_path / "out").mkdir()
    package(tmp_path / "model", tmp_path / "out", create_sdist=False, silent=True)
    meta = srsly.read_json(next((tmp_path / "out").glob("*/meta.json")))
    assert "some-plugin>=2" in meta["requirements"]
    assert any(name.startswith("spacy-esl") for name in meta["requirements"])


def test_trained_members_need_no_corpus(neural_dir):
    nlp = spacy.blank("en")
    nlp.add_pipe("esl_ensemble", config={"members": [str(neural_dir)] * 2, "weights": [2, 1]})
    nlp.initialize()
    text = "Mira lifts the jar."
    assert analysis(nlp(text)) == analysis(spacy.load(neural_dir)(text))
    assert list(nlp.get_pipe("esl_ensemble").weights.values()) == [2, 1]


def test_unchosen_members_are_not_kept(train_file, dev_file, tmp_path):
    neural_pipeline(TEST, epochs=0).to_disk(tmp_path)
    nlp = build([str(tmp_path), "planar"], train_file, dev_file, choose=True)
    ensemble = nlp.get_pipe("esl_ensemble")
    assert list(ensemble.weights) == ["planar"]
    assert PipelineParser.kind.encode() not in ensemble.to_bytes()


def test_threads_change_no_weight(train_file, dev_file):
    one, two = (
        build(TRAINABLE, train_file, dev_file, train_threads=n, train_tags="gold") for n in (1, 2)
    )
    states = [nlp.get_pipe("esl_ensemble").state.task.to_state() for nlp in (one, two)]
    assert states[0]["subtasks"] == states[1]["subtasks"]


def test_stacked_members_learn_as_they_would_alone(dev_file):
    guides = {"first": ["planar"], "second": ["eisner"]}
    members = [{"algorithm": "arc-eager", "guides": g, "name": name} for name, g in guides.items()]
    nlp = build(members, dev_file, dev_file, train_tags="gold")
    settings = {"algorithm": "arc-eager", "guides": ["eisner"], "templates": "basic"}
    settings = {f"parser.{name}": value for name, value in settings.items()}
    alone = blank_pipeline("en", ["parser"], gold_tags=True, settings=settings)
    expected = train_pipeline(alone, dev_file, dev_file).get_pipe("esl_parser").state.task
    found = nlp.get_pipe("esl_ensemble").state.task.members["second"]
    assert found.to_state()["models"] == expected.to_state()["models"]


def test_preset_arcs_are_kept_on_request(neural_dir, train_file, dev_file):
    nlp = build([str(neural_dir)], train_file, dev_file, overwrite=False)
    words = ["Mira", "lifts", "the", "jar"]
    doc = nlp(Doc(nlp.vocab, words, heads=[3, 1, 2, 3], deps=["nmod", "", "", ""]))
    assert [(t.head.i, t.dep_) for t in doc] == [(3, "nmod"), (1, "ROOT"), (3, "det"), (1, "obj")]


def test_stock_training_tunes_on_the_named_dev_data(train_file, dev_file, neural_dir, tmp_path):
    overrides = {"nlp.lang": "en", "training.max_epochs": 6, "training.eval_frequency": 5}
    for name, path in {"train": train_file, "dev": dev_file}.items():
        overrides[f"paths.{name}"] = str(tmp_path / f"{name}.spacy")
        write_docbin(read_docs(path, spacy.blank("en").vocab), overrides[f"paths.{name}"])
    overrides["components.esl_ensemble.members"] = [str(neural_dir), *TRAINABLE]
    overrides["components.esl_ensemble.templates"] = "basic"
    spacy_train(CONFIG, tmp_path / "out", overrides=overrides)
    nlp = spacy.load(tmp_path / "out" / "model-best")
    ensemble = nlp.get_pipe("esl_ensemble")
    assert len(ensemble.weights) < 4
    expected = evaluate(nlp, grammar.sentences(40, seed=1))["dep_las"]
    assert ensemble.dev_scores["ensemble"]["dep_las"] == pytest.approx(expected)
    assert ensemble.dev_scores["members"]["eisner"]["dep_las"] > 0.9


def test_without_dev_data():
    with pytest.warns(UserWarning, match="no dev data"):
        nlp = build(["planar", "eisner"], docs_of(TEST), None, train_tags="gold")
    assert nlp.get_pipe("esl_ensemble").weights == {"planar": 1, "eisner": 1}
    with pytest.raises(EslError, match="calibrate"):
        build(["planar"], docs_of(TEST), None, train_tags="gold", confidence=True)


def test_unsuitable_members_are_refused_by_name(neural_dir, dev_file, tmp_path):
    renamed = [replace(s, deprels=[label.upper() for label in s.deprels]) for s in TEST]
    neural_pipeline(renamed, epochs=0).to_disk(tmp_path / "loud")
    spacy.blank("en").to_disk(tmp_path / "blank")
    for members, message in [
        ([neural_dir, tmp_path / "loud"], "neural.*loud' have different label schemes"),
        (["planar", tmp_path / "loud"], "'planar' and .*loud' have different"),
        ([tmp_path / "blank"], "blank' has no parser"),
        (["arc-eagre"], "'arc-eagre' is not an installed pipeline"),
        ([tmp_path], "Cannot load the member"),
    ]:
        with pytest.raises(EslError, match=message):
            build(list(map(str, members)), dev_file, dev_file)
    with pytest.raises(EslError, match="for the language 'en', not 'pt'"):
        build([str(neural_dir)], dev_file, dev_file, lang="pt")


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"members": []}, "at least one"),
        ({"members": [{"beam": 4}]}, "A member is"),
        ({"members": [{"algorithm": "planar", "beem": 4}]}, "setting 'beem'"),
        ({"members": [{"algorithm": "eisner", "beam": 4}]}, "does not apply"),
        ({"method": "borda"}, "method must be"),
        ({"weights": "luck"}, "weights must be"),
        ({"members": ["planar"], "weights": [1, 2]}, "each of the 1"),
    ],
)
def test_bad_settings_fail_at_once(config, message):
    with pytest.raises(EslError, match=message):
        spacy.blank("en").add_pipe("esl_ensemble", config=config)
