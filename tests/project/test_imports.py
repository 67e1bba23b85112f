"""What an import really loads. import-linter sees neither compiled modules nor `__init__` files."""

import subprocess
import sys

import pytest

EVERY_MODULE = """
import importlib, pkgutil
package = importlib.import_module("spacy_esl.{}")
for module in pkgutil.walk_packages(package.__path__, package.__name__ + "."):
    importlib.import_module(module.name)
"""
BASE = {"_util", "errors", "limits", "quotation"}
# The modules that belong to one component alone.
OWN_MODULES = {
    "senter": ["components.senter"],
    "tagger": ["components.tagger", "tasks.tagging"],
    "chunker": ["components.chunker", "tasks.chunking"],
    "parser": ["components.parser", "tasks.parsing"],
    "ensemble": ["components.ensemble", "tasks.ensemble"],
    "coref": ["components.coref", "tasks.coref"],
    "quotes": ["components.quotes", "tasks.quotes"],
}
BUILDS_ON = {"ensemble": ["parser"]}


def modules_after(code):
    """The names in `sys.modules` once a new process has run the code."""
    command = [sys.executable, "-c", f"{code}\nimport sys; print(*sys.modules)"]
    return set(subprocess.check_output(command, text=True).split())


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
def test_one_component_loads_no_other(name):
    loaded = modules_after(f"import spacy; spacy.blank('xx').add_pipe('esl_{name}')")
    assert f"spacy_esl.components.{name}" in loaded
    for other in OWN_MODULES.keys() - {name, *BUILDS_ON.get(name, ())}:
        for module in OWN_MODULES[other]:
            assert not within(loaded, f"spacy_esl.{module}")


def test_those_who_do_not_use_the_plugin_load_almost_none_of_it():
    loaded = modules_after("import spacy; spacy.blank('en'); spacy.registry.cli.get_all()")
    ours = {"spacy_esl", "spacy_esl.factories", "spacy_esl.spacy_command"}
    assert not within(loaded, "scipy")
    assert within(loaded, "spacy_esl") == ours
