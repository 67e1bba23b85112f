"""What holds for training any component."""

import os
import subprocess
import sys
from hashlib import sha256
from importlib.metadata import distribution

import pytest
import spacy

from spacy_esl.errors import EslError, ModelError

from ..paths import ROOT
from ..tiny import PIPELINES, train_tiny

FACTORIES = sorted({f"esl_{name}" for names, _ in PIPELINES.values() for name in names})
DIGESTS = """
from hashlib import sha256
from tests.tiny import train_tiny
for _, component in train_tiny("documents").pipeline:
    print(sha256(component.to_bytes()).hexdigest())
"""


def test_these_tests_cover_every_component():
    points = distribution("spacy-esl").entry_points.select(group="spacy_factories")
    assert sorted(points.names) == FACTORIES


def test_the_same_seed_gives_the_same_weights_in_another_process():
    environment = os.environ | {"PYTHONHASHSEED": "7"}
    theirs = subprocess.check_output([sys.executable, "-c", DIGESTS], env=environment, cwd=ROOT)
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
