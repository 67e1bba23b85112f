"""What an import really loads. import-linter sees neither compiled modules nor `__init__` files."""

import os
import subprocess
import sys

import pytest

EVERY_MODULE = """
import importlib, pkgutil
package = importlib.import_module("spacy_esl.{}")
for module in pkgutil.walk_packages(package.__path__, package.__name__ + "."):
    importlib.import_module(module.name)
"""
# Importing spaCy takes far longer than the rest, so each program gets a fork of one process.
FORKS = """
import os, sys, spacy
for program in sys.argv[1:]:
    if os.fork() == 0:
        exec(program)
        print(*sys.modules, flush=True)
        os._exit(0)
    assert os.wait()[1] == 0
"""
BASE = {"_util", "errors", "limits", "quotation"}
# The modules that belong to one component alone.
OWN_MODULES = {
    "senter": ["components.senter"],
    "tagger": ["components.tagger", "tasks.tagging"],
    "lemmatizer": ["components.lemmatizer", "tasks.lemmatization"],
    "chunker": ["components.chunker", "tasks.chunking"],
    "ner": ["components.ner", "tasks.entities"],
    "parser": ["components.parser", "tasks.parsing"],
    "ensemble": ["components.ensemble", "tasks.ensemble"],
    "coref": ["components.coref", "tasks.coref"],
    "quotes": ["components.quotes", "tasks.quotes"],
}
BUILDS_ON = {"ner": ["chunker"], "ensemble": ["parser"]}
SENTENCE_COMPONENTS = ["senter", "tagger", "parser"]
PROGRAMS = {
    "unused": "spacy.blank('en'); spacy.registry.cli.get_all()",
    **{name: f"spacy.blank('xx').add_pipe('esl_{name}')" for name in OWN_MODULES},
    **{
        f"{name} at work": f"nlp = spacy.blank('en'); nlp.add_pipe('esl_{name}', "
        "config={'pretrained': 'en'}); nlp('It runs.')"
        for name in SENTENCE_COMPONENTS
    },
}


def modules_after(code):
    """The names in `sys.modules` once a new process has run the code."""
    command = [sys.executable, "-c", f"{code}\nimport sys; print(*sys.modules)"]
    return set(subprocess.check_output(command, text=True).split())


@pytest.fixture(scope="module")
def modules_of():
    """The names in `sys.modules` after each of `PROGRAMS`."""
    if not hasattr(os, "fork"):
        pytest.skip("needs os.fork")
    output = subprocess.check_output([sys.executable, "-c", FORKS, *PROGRAMS.values()], text=True)
    return dict(zip(PROGRAMS, (set(line.split()) for line in output.splitlines()), strict=True))


def within(modules, package):
    return {name for name in modules if f"{name}.".startswith(f"{package}.")}


@pytest.mark.parametrize(
    ("package", "below"),
    [
        ("learn", set()),
        ("decode", set()),
        ("metrics", set()),
        ("tasks", {"learn", "decode", "metrics"}),
    ],
)
def test_the_engine_loads_neither_spacy_nor_a_higher_layer(package, below):
    loaded = modules_after(EVERY_MODULE.format(package))
    assert not within(loaded, "spacy")
    layers = {name.split(".")[1] for name in loaded if name.startswith("spacy_esl.")}
    assert layers - BASE - below == {package}


@pytest.mark.parametrize("name", OWN_MODULES)
def test_one_component_loads_no_other(modules_of, name):
    loaded = modules_of[name]
    assert f"spacy_esl.components.{name}" in loaded
    for other in OWN_MODULES.keys() - {name, *BUILDS_ON.get(name, ())}:
        for module in OWN_MODULES[other]:
            assert not within(loaded, f"spacy_esl.{module}")


@pytest.mark.parametrize("name", SENTENCE_COMPONENTS)
def test_a_component_at_work_loads_no_other_nor_inspectors_nor_corpus_readers(modules_of, name):
    loaded = modules_of[f"{name} at work"]
    assert f"spacy_esl.components.{name}" in loaded
    unwanted = ["inspection", "corpus", "tasks.coref", "tasks.quotes", "tasks.ensemble"]
    unwanted += [f"components.{other}" for other in OWN_MODULES.keys() - {name}]
    assert not [each for each in unwanted if within(loaded, f"spacy_esl.{each}")]


def test_those_who_do_not_use_the_plugin_load_almost_none_of_it(modules_of):
    loaded = modules_of["unused"]
    ours = {"spacy_esl", "spacy_esl.factories", "spacy_esl.spacy_command"}
    assert not within(loaded, "scipy")
    assert within(loaded, "spacy_esl") == ours
