"""The manual's links lead somewhere, and the README is its index."""

import re
from pathlib import Path

import pytest

import spacy_esl

from ..paths import ROOT
from .test_docs import BLOCK, PAGES


def anchors(page):
    titles = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text("utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", title).lower().replace(" ", "-") for title in titles}


def links(page):
    text = re.sub(r"`.*?`", "", BLOCK.sub("", page.read_text("utf-8")))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = (page.parent / path).resolve() if path else page
        if target.is_relative_to(ROOT / "spacy_esl"):  # Its wheel may be what is being tested.
            target = Path(spacy_esl.__file__).parents[1] / target.relative_to(ROOT)
        if not target.is_relative_to(ROOT / "pipelines") or (ROOT / "pipelines").exists():
            yield target, anchor  # The sdist has no pipelines.


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in links(page):
        assert target.exists()
        assert not anchor or anchor in anchors(target), f"{target.name}#{anchor}"


def test_the_readme_lists_every_page():
    assert set(PAGES[1:]) <= {target for target, _ in links(PAGES[0])}
