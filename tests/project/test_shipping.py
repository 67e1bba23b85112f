"""The packages that the recipes write: their files, their cards, and how they are found."""

import importlib
import runpy
import shutil
import sys
import tempfile

import pytest
import setuptools
import spacy
import srsly

import spacy_esl
from bundle.package import ship
from bundle.sources import SOURCES, cite
from spacy_esl.components.base import pretrained
from spacy_esl.errors import EslError, ModelError

from ..components.helpers import TEXT, analysis, tree

NAME = "en_esl_web"
META = {
    "description": "A tiny pipeline.",
    "sources": cite({"ud-en-ewt": "Trees", "ner-id-nergrit": "Entities"}),
    "limits": ["It knows few words."],
    "performance_on": "On an invented treebank",
    "evaluations": {"On its test set": {"dep_las": 0.1234}},
}


@pytest.fixture(scope="module")
def package(model_dir, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pipelines") / NAME
    ship(NAME, model_dir, META, folder)
    return folder


@pytest.fixture
def installed(package, monkeypatch):
    """The package's module, which also answers to the name "zz"."""
    monkeypatch.syspath_prepend(package)
    monkeypatch.setitem(pretrained.PACKAGES, "zz", NAME)
    monkeypatch.delitem(sys.modules, NAME, raising=False)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    yield importlib.import_module(NAME)
    del sys.modules[NAME]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_pip_is_not_sent_to_an_index_for_spacy_esl(package, monkeypatch):
    before, given = contents(package), {}
    monkeypatch.chdir(package)
    monkeypatch.setattr(setuptools, "setup", given.update)
    runpy.run_path("setup.py", run_name="__main__")
    assert (given["name"], given["version"]) == (NAME, spacy_esl.__version__)
    assert given["install_requires"] == ["spacy>=3.8,<4"]
    assert contents(package) == before


def test_a_package_is_found_by_each_name(installed, package, trained, cli):
    expected = analysis(trained(TEXT))
    assert analysis(installed.load(exclude=[])(TEXT)) == expected
    for name in "zz", NAME, str(package), str(package / NAME):
        assert analysis(spacy_esl.load(name)(TEXT)) == expected
    assert "nsubj" in cli("annotate", "--model", "zz", input=TEXT).stdout


@pytest.mark.parametrize("version", [None, "0.1.0"])
def test_a_missing_or_old_plugin_is_named(installed, monkeypatch, version):
    monkeypatch.setattr(installed, "get_package_version", lambda name: version)
    with pytest.raises(ImportError, match=f"needs spacy-esl>=.*, but {version or 'none'} is"):
        installed.load()


def test_a_missing_package_is_named_with_its_command(monkeypatch):
    monkeypatch.setattr(pretrained, "find_spec", lambda name: None)
    with pytest.raises(ModelError, match=r"pip install \./pipelines/id_esl_news"):
        spacy_esl.load("id")
    for name in "pt", "pt_esl_news":
        with pytest.raises(ModelError, match=r"pip install \./pipelines/pt_esl_news"):
            spacy.blank("pt").add_pipe("esl_tagger", config={"pretrained": name})


def test_a_saved_host_no_longer_needs_the_package(installed, trained, tmp_path, monkeypatch):
    nlp = spacy.blank("en")
    nlp.add_pipe("esl_parser", config={"pretrained": "zz"})
    nlp.to_disk(tmp_path)
    monkeypatch.setattr(pretrained, "find_spec", lambda name: None)
    assert tree(spacy.load(tmp_path)(TEXT)) == tree(trained(TEXT))


def test_the_card_and_the_notice_come_from_the_meta(package):
    card = (package / "README.md").read_text("utf-8")
    notice = " ".join((package / "LICENSES_SOURCES").read_text("utf-8").split())
    for text in "`nsubj`", "- It knows few words.", "On an invented treebank", "| 12.3 |":
        assert text in card
    for key in "ud-en-ewt", "ner-id-nergrit":
        assert SOURCES[key]["terms"] in card
        assert SOURCES[key]["terms"] in notice
    assert "Apache License" in notice
    assert "MIT License" not in notice


def test_the_bundles_notice_has_each_of_its_sources():
    notice = " ".join((pretrained.BUNDLED / "NOTICE").read_text("utf-8").split())
    for source in srsly.read_json(pretrained.BUNDLED / "en/meta.json")["sources"]:
        for key in source.keys() & {"url", "use", "terms"}:
            assert source[key] in notice, "Run: python -m bundle.package en en"


def test_only_what_changes_is_written(model_dir, tmp_path, capsys):
    folder = tmp_path / "en"
    ship("en", model_dir, META, folder)
    shutil.copytree(folder / "esl_tagger", folder / "esl_old")
    capsys.readouterr()
    ship("en", model_dir, META | {"limits": ["Another."]}, folder)
    written = [line for line in capsys.readouterr().out.splitlines() if "esl_old" not in line]
    assert [line.partition(":")[0] for line in written] == ["Wrote README.md", "Wrote meta.json"]
    assert not (folder / "esl_old").exists()
    assert srsly.read_json(folder / "meta.json")["limits"] == ["Another."]


def test_mistakes_are_refused_and_lose_nothing(model_dir, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    (tmp_path / "thesis.tex").touch()
    with pytest.raises(EslError, match="would be lost"):
        ship("en", model_dir, META, tmp_path)
    with pytest.raises(EslError, match="so it is not pt_esl_news"):
        ship("pt_esl_news", model_dir, META, tmp_path / "new")
    with pytest.raises(EslError, match="lacks limits"):
        ship("en", model_dir, META | {"limits": []}, tmp_path / "new")
    assert len(list(tmp_path.glob("*/en/esl_parser/model.esl"))) == 2
    with pytest.raises(ValueError, match="no licence for en-polnear"):
        cite({"en-polnear": "Quotations"})


def test_model_labelled_text_credits_the_text_too():
    names = [source["name"] for source in cite({"silver-en-web": "Trees"})]
    assert SOURCES["text-en-oanc"]["name"] in names
