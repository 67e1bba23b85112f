"""A tiny corpus and pipelines trained on it, made once for the whole run."""

import gc
import os
import signal
import sys
from functools import partial

import pytest
import spacy
from typer.testing import CliRunner

import spacy_esl
from spacy_esl.cli import app
from spacy_esl.corpus import to_doc
from spacy_esl.pipelines import blank_pipeline, corpus_vocab, train_pipeline

from . import grammar, story


def pytest_configure():
    # A shell's background job ignores Ctrl-C, and so would the commands that tests interrupt.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # Test processes already fill the cores. They and their children inherit this.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def pytest_collection_finish():
    gc.freeze()  # Or every full collection walks all that was imported.


@pytest.fixture(scope="session")
def train_file(tmp_path_factory):
    return grammar.save(grammar.sentences(150), tmp_path_factory.mktemp("data") / "train.conllu")


@pytest.fixture(scope="session")
def dev_file(train_file):
    return grammar.save(grammar.sentences(40, seed=1), train_file.with_name("dev.conllu"))


@pytest.fixture(scope="session")
def cli():
    """Runs a command in this process, and checks its exit status."""

    def run(*arguments, input=None, status=0):
        result = CliRunner().invoke(app, list(map(str, arguments)), input, catch_exceptions=False)
        assert result.exit_code == status, result.stderr
        return result

    return run


@pytest.fixture(scope="session")
def model_dir(cli, train_file, dev_file, tmp_path_factory):
    """A saved splitter, tagger and parser for the language "en". Do not change it."""
    folder = tmp_path_factory.mktemp("model")
    cli("train", "--lang", "en", "--train", train_file, "--dev", dev_file, "--output", folder)
    return folder


@pytest.fixture(scope="session")
def story_dir(cli, model_dir, tmp_path_factory):
    """That pipeline, with coreference and quotations that know tests/story.py. Do not change it."""
    folder = tmp_path_factory.mktemp("story")
    corpus = story.save(folder / "story.jsonl")
    options = ["--components", "coref,quotes", "--train", corpus, "--output", folder / "model"]
    for name in "coref", "quotes":
        options += ["--set", f"{name}.templates=basic"]
    cli("train", "--from", model_dir, *options)
    return folder / "model"


@pytest.fixture
def annotate(cli, model_dir):
    return partial(cli, "annotate", "--model", model_dir)


@pytest.fixture
def annotate_story(cli, story_dir):
    return partial(cli, "annotate", "--model", story_dir)


@pytest.fixture(scope="session")
def trained(model_dir):
    """That pipeline, loaded and shared. To change one, use `nlp`."""
    return spacy.load(model_dir)


@pytest.fixture
def nlp(model_dir):
    return spacy.load(model_dir)


@pytest.fixture(scope="session")
def english():
    """The bundled pipeline, loaded and shared. Do not change it."""
    return spacy_esl.load("en")


@pytest.fixture(scope="session")
def quick_train():
    """Trains components on Sentences. With "basic" templates, it skips induction."""

    def train(components, corpus=None, settings=None, templates="basic", **options):
        quick = {f"{name}.templates": templates for name in components}
        nlp = blank_pipeline("xx", components, settings=quick | (settings or {}), **options)
        vocab = corpus_vocab(nlp)
        corpus = grammar.sentences(80) if corpus is None else corpus
        return train_pipeline(nlp, [to_doc(sentence, vocab) for sentence in corpus])

    return train


@pytest.fixture
def frequent_switches():
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(usual)
