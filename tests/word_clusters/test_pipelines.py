"""Word clusters in training, and their one table in saving and sharing."""

import json
import pickle
import random
import shutil

import pytest
import spacy
from spacy.cli.train import train as spacy_train

import spacy_esl
from spacy_esl.corpus import to_doc
from spacy_esl.errors import EslError, ModelError
from spacy_esl.pipelines import blank_pipeline, corpus_vocab, train_pipeline
from spacy_esl.pipelines.saving import save_pipeline
from spacy_esl.tasks.word_clusters import table as tables

from .. import grammar, tiny
from ..components.helpers import tags, tree
from ..lemmas import corpus as lemma_corpus
from ..paths import ROOT
from .conftest import NEW_ADJECTIVES, NEW_NOUNS

TEXT = "Mira lifts the zorp jar near the dex."


def analysis(nlp):
    doc = nlp(TEXT)
    return tags(doc), tree(doc)


def table_of(nlp, name):
    (table,) = nlp.get_pipe(name).state.word_clusters
    return table


@pytest.fixture
def forget():
    """Makes this process as one that has loaded no table."""
    return tables._in_memory.clear


def test_a_new_word_is_tagged_by_its_vector(clustered):
    for words, tag in (NEW_ADJECTIVES, "ADJ"), (NEW_NOUNS, "NOUN"):
        assert {clustered(f"Mira lifts the {word} jar.")[3].pos_ for word in words} == {tag}
    doc = clustered(TEXT)
    assert doc[3].head == doc[4]
    assert "vector_tag" in str(spacy_esl.explain(clustered, doc[3], "head"))


def test_the_table_is_saved_once_with_no_words_or_paths(clustered, clustered_dir, vector_file):
    table = table_of(clustered, "esl_tagger")
    assert table is table_of(clustered, "esl_parser")
    assert table is table_of(spacy.load(clustered_dir), "esl_parser")
    saved = [path.read_bytes() for path in clustered_dir.rglob("*") if path.is_file()]
    assert sum(data.count(table.to_bytes()) for data in saved) == 1
    assert pickle.dumps(clustered).count(table.to_bytes()) == 1
    for secret in b"blick", str(vector_file.parent).encode():
        assert not any(secret in data for data in saved)


def test_a_pipeline_survives_pickle_and_bytes(clustered, forget):
    expected, pickled, data = analysis(clustered), pickle.dumps(clustered), clustered.to_bytes()
    forget()
    assert analysis(pickle.loads(pickled)) == expected
    forget()
    copy = spacy.util.load_model_from_config(clustered.config).from_bytes(data)
    assert analysis(copy) == expected
    assert table_of(copy, "esl_tagger") is table_of(copy, "esl_parser")


def test_a_component_saved_alone_has_its_table(clustered, forget, tmp_path):
    clustered.get_pipe("esl_tagger").to_disk(tmp_path / "tagger")
    assert [path.name for path in tmp_path.iterdir()] == ["tagger"]
    forget()
    host = spacy.blank("xx")
    host.add_pipe("esl_tagger").from_disk(tmp_path / "tagger")
    assert tags(host(TEXT)) == tags(clustered(TEXT))


@pytest.mark.parametrize("is_sourced", [False, True])
def test_a_guest_and_its_private_tagger_share_the_table(
    clustered, clustered_dir, forget, tmp_path, is_sourced
):
    expected, host = tree(clustered(TEXT)), spacy.blank("xx")
    how = {"source": clustered} if is_sourced else {"config": {"pretrained": str(clustered_dir)}}
    assert host.add_pipe("esl_parser", **how).state.upstream.private
    assert table_of(host, "esl_parser") is table_of(clustered, "esl_parser")
    host.to_disk(tmp_path)
    assert len(list(tmp_path.glob("word_clusters/*"))) == 1
    forget()
    assert tree(spacy.load(tmp_path)(TEXT)) == expected


def test_an_ensemble_keeps_its_members_tables(clustered, clustered_dir, forget, tmp_path):
    settings = {"ensemble.members": [str(clustered_dir)], "ensemble.weights": "none"}
    nlp = blank_pipeline("xx", ["ensemble"], settings=settings | {"ensemble.choose": False})
    train_pipeline(nlp, [to_doc(each, corpus_vocab(nlp)) for each in grammar.sentences(5)])
    nlp.to_disk(tmp_path)
    forget()
    assert tree(spacy.load(tmp_path)(TEXT)) == tree(clustered(TEXT))


def test_a_lost_or_damaged_table_is_named(clustered_dir, forget, tmp_path):
    folder = shutil.copytree(clustered_dir, tmp_path / "copy")
    (path,) = folder.glob("word_clusters/*")
    path.write_bytes(path.read_bytes()[:-1])
    forget()
    with pytest.raises(ModelError, match=f"{path.name} are damaged"):
        spacy.load(folder)
    path.unlink()
    with pytest.raises(ModelError, match=f"needs the word clusters in .*{path.name}"):
        spacy.load(folder)


def test_saving_over_a_pipeline_removes_its_table(clustered_dir, tmp_path):
    folder = shutil.copytree(clustered_dir, tmp_path / "copy")
    save_pipeline(spacy.blank("xx"), folder)
    assert not list(folder.glob("word_clusters/*"))


@pytest.mark.parametrize("name", ["graph", "beam", "ensemble", "documents"])
def test_every_task_can_read_the_codes(name, vector_file, forget, tmp_path):
    components, settings = tiny.PIPELINES[name]
    readers = [each for each in components if each != "senter"]
    for each in components:
        settings = settings | {f"{each}.templates": "basic", f"{each}.model.epochs": 1}
    settings |= {f"{each}.features": ["word_clusters"] for each in readers}
    if "lemmatizer" in components:  # Its templates must all name something of the candidate.
        settings["lemmatizer.templates"] = ["rank", "word.cluster_fine+suffix_edit"]
    nlp = blank_pipeline("xx", components, settings=settings)
    vocab, rng = corpus_vocab(nlp), random.Random(0)
    docs = [to_doc(sentence, vocab) for sentence in lemma_corpus.sentences(30)]
    if "coref" in components:
        docs = [tiny.dialogue(vocab, rng) for _ in range(20)]
    train_pipeline(nlp, docs, vectors=vector_file)
    for each in readers:
        assert "cluster_fine" in str(nlp.get_pipe(f"esl_{each}").templates)
    nlp.to_disk(tmp_path)
    assert len(list(tmp_path.glob("word_clusters/*"))) == 1
    forget()
    assert spacy.load(tmp_path)(TEXT).to_json() == nlp(TEXT).to_json()


def test_training_on_unlabelled_text_is_repeatable(dev_file, tmp_path):
    (tmp_path / "text.txt").write_text(grammar.text(200), "utf-8")

    def trained():
        nlp = blank_pipeline("xx", ["tagger"], settings={"tagger.templates": "basic"})
        train_pipeline(nlp, dev_file, unlabelled=tmp_path / "text.txt")
        assert "cluster_fine" in str(nlp.get_pipe("esl_tagger").templates)
        return nlp.get_pipe("esl_tagger").to_bytes()

    assert trained() == trained()


def test_stock_spacy_train_shares_one_table(cli, dev_file, vector_file, tmp_path):
    cli("convert", dev_file, corpus := tmp_path / "dev.spacy")
    overrides = {"paths.train": str(corpus), "paths.dev": str(corpus), "training.max_epochs": 1}
    overrides |= {f"components.esl_{name}.templates": "basic" for name in ("tagger", "parser")}
    overrides["paths.word_vectors"] = str(vector_file)
    spacy_train(ROOT / "configs/tagger_parser.cfg", tmp_path, overrides=overrides)
    nlp = spacy.load(tmp_path / "model-last")
    assert table_of(nlp, "esl_tagger") is table_of(nlp, "esl_parser")
    assert str(vector_file.parent) not in nlp.config.to_str()
    assert not len(nlp.vocab.vectors)


def test_crossval_gives_each_fold_its_codes(cli, dev_file, vector_file):
    result = cli(
        *("crossval", dev_file, "--components", "tagger", "--folds", 2, "--json"),
        *("--vectors", vector_file, "--set", 'tagger.templates=["vector_tags"]'),
    )
    assert json.loads(result.stdout)["scores"]["pos_acc"] > 0.8


def test_options_that_would_do_nothing_are_refused(train_file, vector_file, tmp_path):
    with pytest.raises(EslError, match="give just one"):
        train_pipeline(
            blank_pipeline("xx", ["tagger"]), train_file, vectors=vector_file, unlabelled=train_file
        )
    with pytest.raises(EslError, match="there is none"):
        train_pipeline(blank_pipeline("xx", ["senter"]), train_file, vectors=vector_file)
    (tmp_path / "other.vec").write_text("un 1 0\ndeux 0 1\n", "utf-8")
    with pytest.raises(EslError, match="another language"):
        train_pipeline(blank_pipeline("xx", ["tagger"]), train_file, vectors=tmp_path / "other.vec")
