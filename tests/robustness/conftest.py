"""Tiny pipelines that between them have every component and every kind of task."""

import sys
from functools import cache

import pytest

from .. import grammar

PIPELINES = {
    "graph": (["senter", "tagger", "chunker", "parser"], {}),
    "beam": (
        ["chunker", "parser"],
        {"chunker.decoder": "viterbi", "parser.algorithm": "two-planar", "parser.beam": 3},
    ),
    "ensemble": (["ensemble"], {"ensemble.members": ["eisner", "stack-lazy", "arc-eager"]}),
}


@pytest.fixture(scope="session")
def tiny(quick_train):
    @cache
    def train(name):
        components, settings = PIPELINES[name]
        settings = settings | {f"{each}.model.epochs": 2 for each in components}
        if "ensemble" in components:
            settings |= {"ensemble.weights": "none", "ensemble.choose": False}
        return quick_train(components, grammar.sentences(40), settings)

    return train


@pytest.fixture(scope="session", params=PIPELINES)
def pipeline(request, tiny):
    """Shared, so do not change it."""
    return tiny(request.param)


@pytest.fixture
def frequent_switches():
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(usual)
