"""The workflows in project.yml, and the step that verifies their files. `.ci/run` runs the demo."""

import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest
import typer
from weasel.util import load_project_config

from corpora import __main__ as corpora
from spacy_esl.cli import app
from spacy_esl.cli.options import parse_components
from spacy_esl.pipelines import blank_pipeline

ROOT = Path(__file__).parents[1]
DEMO = ROOT / "assets/demo"
ARCHIVES = ROOT.parent / "shared/data/nltk-archives"


@pytest.fixture
def project(tmp_path):
    shutil.copy(ROOT / "project.yml", tmp_path)
    return lambda **names: load_project_config(
        tmp_path, overrides={f"vars.{name}": value for name, value in names.items()}
    )


def test_every_step_is_a_command_that_we_have(project):
    ours = typer.main.get_command(app).commands
    for line in (line for command in project()["commands"] for line in command["script"]):
        _, _, module, *arguments = shlex.split(line)
        if module == "spacy_esl":
            given = ours[arguments[0]].make_context(arguments[0], arguments[1:]).params
            if arguments[0] == "train":
                blank_pipeline(given["lang"], parse_components(given["components"]))
        elif module != "spacy":
            path = ROOT / module.replace(".", "/")
            assert path.with_suffix(".py").is_file() or (path / "__main__.py").is_file()


def test_a_path_with_a_space_stays_one_argument(project):
    def arguments(value):
        names = [name for name, usual in project()["vars"].items() if "/" in str(usual)]
        commands = project(**dict.fromkeys([*names, "data"], value))["commands"]
        return [word for each in commands for line in each["script"] for word in shlex.split(line)]

    plain = arguments("my_tb")
    assert "my_tb/train.conllu" in plain
    assert arguments("my tb") == [word.replace("my_tb", "my tb") for word in plain]


def test_each_workflow_verifies_first_and_makes_what_it_needs(project):
    config = project()
    commands = {command["name"]: command for command in config["commands"]}
    for first, *later in config["workflows"].values():
        (check,) = commands[first]["script"]
        assert check.startswith("python -m corpora ")
        ready = {*shlex.split(check), "configs/accurate.cfg"}
        for name in later:
            assert ready.issuperset(commands[name].get("deps", ())), name
            ready.update(commands[name].get("outputs", ()))


def test_another_treebank_goes_from_its_downloads_to_its_folder(project, tmp_path, monkeypatch):
    config = project(lang="fi", treebank="tdt", repository="UD_Finnish-TDT")
    wanted = [asset for asset in config["assets"] if not asset.get("extra")]
    assert wanted[0]["url"].endswith("/UD_Finnish-TDT/r2.16/fi_tdt-ud-train.conllu")
    (check,) = (
        each["script"][0] for each in config["commands"] if each["name"] == "verify-treebank"
    )
    monkeypatch.chdir(tmp_path)
    Path("downloads").mkdir()
    for asset in wanted:
        with pytest.raises(SystemExit, match="spacy project assets"):
            corpora.main(shlex.split(check)[3:])
        assert not any(Path("corpus").iterdir())
        shutil.copy(DEMO / asset["dest"].rpartition("-")[2], asset["dest"])
    corpora.main(shlex.split(check)[3:])
    assert Path("corpus/ud-fi-tdt/dev.conllu").read_bytes() == (DEMO / "dev.conllu").read_bytes()


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("ud-pt-bosque/dev.conllu", "its checksum is not in"),
        ("ud-pt-bosque/train.conllu", "should have 171,776"),
    ],
)
def test_a_public_corpus_must_be_the_right_one(tmp_path, name, message):
    (tmp_path / name).parent.mkdir()
    shutil.copy(DEMO / "dev.conllu", tmp_path / name)
    with pytest.raises(SystemExit, match=message):
        corpora.main([str(tmp_path / name)])


@pytest.mark.parametrize("content", [None, "", "<html>Too many requests</html>\n"])
def test_ones_own_file_must_be_a_corpus(tmp_path, content):
    if content is not None:
        (tmp_path / "mine.conllu").write_text(content)
    with pytest.raises(SystemExit, match=r"mine\.conllu"):
        corpora.main([str(tmp_path / "mine.conllu")])


def test_a_cut_download_leaves_nothing(tmp_path):
    with ZipFile(tmp_path / "conll2000.zip", "w") as archive:
        archive.writestr("conll2000/train.txt", "Owls NNS B-NP\n")
    with pytest.raises(SystemExit, match="cannot be made"):
        corpora.main([str(tmp_path / "en-conll2000"), "--downloads", str(tmp_path)])
    assert not (tmp_path / "en-conll2000").exists()


@pytest.mark.skipif(not ARCHIVES.exists(), reason="needs NLTK's archives")
@pytest.mark.parametrize("name", ["en-conll2000", "pt-bosque-chunks"])
def test_recipes_give_the_known_files(tmp_path, capsys, name):
    corpora.main([str(tmp_path / name), "--downloads", str(ARCHIVES)])
    assert "test.txt: the checksum is right" in capsys.readouterr().out


def test_those_who_do_not_use_the_plugin_load_almost_none_of_it():
    code = (
        "import spacy, sys; before = {*sys.modules}; spacy.blank('en');"
        "spacy.registry.cli.get_all(); print(*{*sys.modules} - before)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    ours = {name for name in loaded if name.startswith(("spacy_esl", "scipy"))}
    assert ours == {"spacy_esl", "spacy_esl.factories", "spacy_esl.spacy_command"}
