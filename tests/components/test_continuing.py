"""A saved pipeline learns labels that it has never had, and keeps the rest."""

from dataclasses import replace
from pathlib import Path

import pytest
import spacy
from spacy.cli.train import train as spacy_train
from spacy.tokens import DocBin
from spacy.training import Example
from spacy.util import load_config

from spacy_esl.corpus import Chunk, read_docs, to_doc, write_docbin
from spacy_esl.errors import CorpusError
from spacy_esl.evaluation import evaluate
from spacy_esl.pipelines import blank_pipeline, continue_training, train_pipeline
from spacy_esl.quotes import set_quotes

from .. import grammar
from .helpers import TEXT, analysis, examples, tags, tree

CONFIG = Path(__file__).parents[2] / "configs/tagger_parser.cfg"


def refined(n, seed):
    """Names get tags of their own, and a relation as objects. Adverbs get a type of chunk."""
    corpus = grammar.sentences(n, seed)
    for sentence in corpus:
        for i, form in enumerate(sentence.forms):
            if form in grammar.NAMES:
                sentence.upos[i], sentence.xpos[i], sentence.feats[i] = "X", "NAME", "Name=Yes"
                sentence.deprels[i] = sentence.deprels[i].replace("obj", "whom")
            elif form in grammar.ADVERBS:
                sentence.chunks = sorted([*sentence.chunks, Chunk(i, i + 1, "ADVP")])
    return corpus


NEW, DEV = refined(60, seed=2), refined(40, seed=3)


def docs(nlp, corpus=NEW):
    return [to_doc(sentence, nlp.vocab) for sentence in corpus]


def reloaded(nlp):
    return type(nlp).from_config(nlp.config).from_bytes(nlp.to_bytes())


def assert_refined(nlp):
    doc = nlp("The baker follows Ines.")
    assert tags(doc)[3] == ("X", "NAME", "Name=Yes")
    assert doc[3].dep_ == "whom"
    assert min(evaluate(nlp, DEV).values()) > 0.97


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("batch_size", [3, 60])
def test_by_update(nlp, batch_size):
    assert evaluate(nlp, DEV)["tag_acc"] < 0.97
    batch = examples(nlp, NEW)
    for _ in range(3):
        for start in range(0, len(batch), batch_size):
            nlp.update(batch[start : start + batch_size])
    assert {"NAME", "whom"} <= {label for each in nlp.pipe_labels.values() for label in each}
    assert_refined(nlp)
    assert analysis(reloaded(nlp)(TEXT)) == analysis(nlp(TEXT))


@pytest.mark.parametrize(
    ("component", "settings"),
    [
        ("parser", {"parser.algorithm": "eisner"}),
        ("parser", {"parser.algorithm": "arc-eager", "parser.beam": 2}),
        ("ensemble", {"ensemble.members": ["arc-eager", "planar"], "ensemble.choose": False}),
    ],
)
@pytest.mark.filterwarnings("ignore:.*no dev data")
def test_each_kind_of_parser(quick_train, component, settings):
    nlp = reloaded(quick_train(["tagger", component], settings=settings))
    assert_refined(continue_training(nlp, docs(nlp)))


@pytest.mark.parametrize("decoder", ["segment", "viterbi"])
def test_a_chunker(quick_train, decoder):
    nlp = reloaded(quick_train(["chunker"], settings={"chunker.decoder": decoder}))
    assert evaluate(nlp, DEV)["chunks_f"] < 0.98
    continue_training(nlp, docs(nlp))
    assert nlp.get_pipe("esl_chunker").labels == ("NP", "VP", "ADVP")
    assert evaluate(reloaded(nlp), DEV)["chunks_f"] > 0.99


def test_one_example_with_one_tag_is_enough(nlp, trained):
    """The tagger learned UPOS and XPOS as one label, and here gets only an XPOS."""
    text = "Mira lifts the zorp."
    example = Example.from_dict(nlp.make_doc(text), {"tags": ["", "", "", "GADGET", ""]})
    for _ in range(10):
        nlp.update([example])
    assert [token.tag_ for token in nlp(text)] == ["NNP", "VBZ", "DT", "GADGET", "."]
    assert analysis(nlp(TEXT)) == analysis(trained(TEXT))


def test_labels_may_come_after_initialize():
    nlp = blank_pipeline(
        "en", ["tagger", "parser"], preset="fast", settings={"parser.templates": "basic"}
    )
    first, later = examples(nlp), examples(nlp, NEW)
    nlp.initialize(lambda: first)
    for batch in [first] * 2 + [later] * 6:
        nlp.update(batch)
    assert_refined(nlp)


def test_a_pretrained_parser_follows_its_tagger(model_dir):
    nlp = spacy.blank("en")
    for name in "esl_tagger", "esl_parser":
        nlp.add_pipe(name, config={"pretrained": str(model_dir)})
    nlp = reloaded(continue_training(nlp, docs(nlp)))
    assert_refined(nlp)
    assert "NAME" in nlp.get_pipe("esl_parser").state.upstream.private[0].task.label_names


def test_by_spacy_train(nlp, model_dir, tmp_path):
    DocBin(docs=docs(nlp), store_user_data=True).to_disk(corpus := tmp_path / "new.spacy")
    config = load_config(CONFIG)
    config["components"] = {name: {"source": str(model_dir)} for name in config["components"]}
    config.to_disk(tmp_path / "config.cfg")
    overrides = {"paths.train": str(corpus), "paths.dev": str(corpus), "nlp.lang": "en"}
    overrides |= {"training.max_epochs": 6}
    spacy_train(tmp_path / "config.cfg", tmp_path, overrides=overrides)
    assert_refined(spacy.load(tmp_path / "model-last"))


def test_only_what_is_named_or_annotated_changes(nlp, trained):
    untagged = [replace(s, upos=[], xpos=[], feats=[], has_morphology=False) for s in NEW]
    with pytest.raises(CorpusError, match="no annotation for esl_tagger"):
        continue_training(nlp, docs(nlp, untagged), names=["esl_tagger"])
    continue_training(nlp, docs(nlp, untagged))
    assert nlp.get_pipe("esl_tagger").to_bytes() == trained.get_pipe("esl_tagger").to_bytes()
    assert (1, "whom") in tree(nlp("Mira follows Ines."))


@pytest.mark.parametrize("name", ["texts.jsonl", "converted.spacy", "own.spacy"])
def test_a_splitter_does_not_learn_from_whole_texts(nlp, trained, tmp_path, name):
    (tmp_path / "texts.jsonl").write_text('{"text": "Dr. Mira sat. She read.", "quotes": []}\n')
    write_docbin(read_docs(tmp_path / "texts.jsonl", nlp.vocab), tmp_path / "converted.spacy")
    set_quotes(own := nlp.make_doc("Mira sat. She read."), [])
    write_docbin([own], tmp_path / "own.spacy")
    with pytest.raises(CorpusError, match="no annotation for esl_senter or"):
        continue_training(nlp, tmp_path / name)
    nlp.get_pipe("esl_senter").update(Example(d, d) for d in read_docs(tmp_path / name, nlp.vocab))
    assert nlp.get_pipe("esl_senter").to_bytes() == trained.get_pipe("esl_senter").to_bytes()
    with pytest.raises(CorpusError, match="marks no sentences"):
        train_pipeline(blank_pipeline("en", ["senter"]), tmp_path / name)


@pytest.fixture
def train_from(cli, model_dir, tmp_path):
    def train_from(*arguments, corpus="new.conllu", status=0):
        files = "--train", grammar.save(NEW, tmp_path / corpus), "--output", tmp_path / "model"
        return cli("train", "--from", model_dir, *files, *arguments, status=status)

    return train_from


def test_by_our_command(train_from, tmp_path):
    progress = train_from("--epochs", 4).stderr
    assert "esl_parser  epoch  4" in progress
    assert "epoch  5" not in progress
    assert_refined(spacy.load(tmp_path / "model"))


def test_our_command_adds_a_component_in_its_place(train_from, trained, tmp_path):
    train_from("--components", "chunker", "--set", "chunker.templates=basic", corpus="new.txt")
    nlp = spacy.load(tmp_path / "model")
    assert nlp.pipe_names == ["esl_senter", "esl_tagger", "esl_chunker", "esl_parser"]
    assert analysis(doc := nlp(TEXT)) == analysis(trained(TEXT))
    assert "slowly" in [span.text for span in doc.spans["chunks"]]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--lang pt", "for the language 'en', not 'pt'"),
        ("--algorithm eisner", "only a new component has settings"),
        ("--components stemmer", "Choose components from"),
        ("--epochs 0", "epochs must be"),
    ],
)
def test_bad_options(train_from, arguments, message):
    assert message in train_from(*arguments.split(), status=1).stderr
