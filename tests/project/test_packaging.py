"""What is installed, and how people are told to install it."""

import re
from pathlib import Path

import pytest

import spacy_esl

from ..paths import ROOT

PACKAGE = Path(spacy_esl.__file__).parent
# A requirement by name, with no URL. The project is on no index, so that name could be anyone's.
BY_NAME = re.compile(
    r"""\b(?:pipx?3? install|uv add|uv tool install|poetry add|conda install)\b[^\n`&;|]*?"""
    r"""[ "']spacy[-_]esl(?![\w/-])(?!(?:\[[\w,]*\])? ?@)"""
)


@pytest.mark.parametrize(
    ("line", "is_by_name"),
    [
        ('pip install "{}[dask]"', True),
        ("pip install -U numpy {}", True),
        ("uv add {}", True),
        ("pip install ./{}", False),
        ('pip install "{}[dask] @ git+file:///clone"', False),
        ("pip install . && {} annotate", False),
    ],
)
def test_an_install_by_name_is_recognised(line, is_by_name):
    assert bool(BY_NAME.search(line.format("spacy-esl"))) == is_by_name


def test_nothing_installs_this_project_by_name():
    files = [*ROOT.glob("*.md"), *ROOT.glob("*.yml"), *ROOT.glob("docs/*.md")]
    files += [*ROOT.glob("configs/*"), *PACKAGE.rglob("*.py"), *PACKAGE.rglob("*.pyx")]
    assert [file.name for file in files if BY_NAME.search(file.read_text("utf-8"))] == []
