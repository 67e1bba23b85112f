"""Inputs on which other parsers and resolvers have failed, for every component."""

import os
import subprocess
import sys
from hashlib import sha256
from importlib.metadata import distribution
from pathlib import Path

import pytest
import spacy
from spacy.tokens import Doc

import spacy_esl
from spacy_esl.errors import EslError, ModelError
from spacy_esl.learn.storage import seal

from ..components.helpers import TEXT, assert_trees
from .conftest import PIPELINES, train_tiny
from .test_properties import everything

FACTORIES = sorted({f"esl_{name}" for names, _ in PIPELINES.values() for name in names})
DIGESTS = """
from hashlib import sha256
from tests.robustness.conftest import train_tiny
for _, component in train_tiny("documents").pipeline:
    print(sha256(component.to_bytes()).hexdigest())
"""


def test_these_tests_cover_every_component():
    points = distribution("spacy-esl").entry_points.select(group="spacy_factories")
    assert sorted(points.names) == FACTORIES


def test_a_word_preset_as_starting_no_sentence_starts_none(pipeline):
    words, starts = ["Stir", "well", ".", "Then", "serve"], [None, None, None, False, None]
    assert pipeline(Doc(pipeline.vocab, words, sent_starts=starts))[3].is_sent_start is False


@pytest.mark.parametrize("name", ["graph", "beam", "ensemble"])
@pytest.mark.parametrize("text", ["Hmm...   nearly all of the jam", " \n "])
def test_no_word_hangs_on_whitespace(name, text):
    assert_trees(train_tiny(name)(text))


def test_a_corrected_tag_reaches_the_bundled_parser():
    nlp = spacy_esl.load("en", config={"components": {"esl_tagger": {"overwrite": False}}})
    for pos in "VERB", "NOUN":
        doc = nlp.make_doc("Seal jars tightly")
        doc[0].pos_ = pos
        seal = nlp(doc)[0]
        assert (seal.pos_, seal.dep_ == "ROOT") == (pos, pos == "VERB")


def test_the_same_seed_gives_the_same_weights_in_another_process():
    environment = os.environ | {"PYTHONHASHSEED": "7"}
    root = Path(__file__).parents[2]
    theirs = subprocess.check_output([sys.executable, "-c", DIGESTS], env=environment, cwd=root)
    ours = [sha256(each.to_bytes()).hexdigest() for _, each in train_tiny("documents").pipeline]
    assert theirs.decode().split() == ours


@pytest.mark.parametrize("factory", FACTORIES)
def test_with_no_model_or_no_examples_the_error_says_what_to_do(factory):
    nlp = spacy.blank("xx")
    component = nlp.add_pipe(factory)
    with pytest.raises(ModelError, match=r"not trained.*spacy-esl train"):
        nlp("Snow fell")
    with pytest.raises(EslError, match="nothing to train on: pass Examples"):
        component.initialize(list, nlp=nlp)


@pytest.mark.parametrize("name", ["documents", "bare-documents"])
def test_tiny_documents_have_no_clusters(name):
    nlp, texts = train_tiny(name), ["", "Yes", "Mira sat. She read."]
    docs = list(nlp.pipe(texts))
    assert docs[0]._.coref_clusters == docs[1]._.coref_clusters == []
    assert list(map(everything, docs)) == [everything(nlp(text)) for text in texts]


def test_two_loads_of_one_pipeline_are_independent(pipeline, tmp_path):
    pipeline.to_disk(tmp_path)
    first, second = spacy.load(tmp_path), spacy.load(tmp_path)
    expected = everything(pipeline(TEXT))
    assert everything(first(TEXT)) == expected
    for _, component in first.pipeline:
        component.from_bytes(seal({}))
    assert everything(second(TEXT)) == expected
