"""What a saved host's meta.json says of the weights that it took, and of what it needs."""

import shutil

import pytest
import spacy
import srsly
from spacy.cli.package import package

from spacy_esl.components.base.host_meta import complete_meta

TREEBANK = {"name": "A treebank", "author": "Its makers", "license": "CC BY 4.0"}
CREDIT = {"name": "lender", "author": "Mira", "license": "CC BY-SA 4.0", "sources": [TREEBANK]}


@pytest.fixture(scope="module")
def lender(model_dir, tmp_path_factory):
    folder = shutil.copytree(model_dir, tmp_path_factory.mktemp("lender") / "model")
    srsly.write_json(folder / "meta.json", srsly.read_json(folder / "meta.json") | CREDIT)
    return folder


def saved_meta(nlp, folder):
    nlp.to_disk(folder)
    return srsly.read_json(folder / "meta.json")


@pytest.mark.parametrize("way", ["pretrained", "source"])
def test_a_host_carries_the_credit_once_and_keeps_its_own(lender, tmp_path, way):
    nlp = spacy.blank("en", meta={"license": "MIT", "sources": ["My notes"]})
    for name in "esl_senter", "esl_parser":
        if way == "source":
            nlp.add_pipe(name, source=spacy.load(lender))
        else:
            nlp.add_pipe(name, config={"pretrained": str(lender)})
    meta = saved_meta(nlp, tmp_path / "host")
    assert meta["license"] == "MIT AND CC BY-SA 4.0"
    assert [each["name"] for each in meta["sources"]] == ["My notes", "en_lender", "A treebank"]
    assert saved_meta(spacy.load(tmp_path / "host"), tmp_path / "again") == meta


def test_the_credit_reaches_a_package(lender, tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("esl_tagger", config={"pretrained": str(lender)})
    nlp.to_disk(tmp_path / "host")
    package(tmp_path / "host", tmp_path, create_sdist=False)
    readme = (tmp_path / "en_pipeline-0.0.0/README.md").read_text("utf-8")
    assert "A treebank (Its makers)" in readme
    assert "`CC BY-SA 4.0`" in readme


def test_an_owner_may_edit_their_own_meta(lender, tmp_path):
    nlp = spacy.load(lender)
    nlp.meta.update(name="renamed", license="MIT", sources=[])
    meta = saved_meta(nlp, tmp_path)
    assert (meta["license"], meta["sources"]) == ("MIT", [])


@pytest.mark.parametrize(
    ("lang", "requirements"), [("ja", ["sudachipy>=0.6", "sudachidict_core"]), ("vi", ["pyvi"])]
)
def test_a_tokenizers_packages_are_required(tmp_path, lang, requirements):
    spacy.util.get_lang_class(lang).default_config.to_disk(tmp_path / "config.cfg")
    declared = ["sudachipy>=0.6"] if lang == "ja" else []
    srsly.write_json(tmp_path / "meta.json", {"requirements": declared})
    complete_meta(tmp_path, [])
    assert srsly.read_json(tmp_path / "meta.json")["requirements"] == requirements
