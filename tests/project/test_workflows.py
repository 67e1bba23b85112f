"""The workflows in project.yml, and the step that verifies their files. `.ci/run` runs the demo."""

import gzip
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest
import typer
from weasel.util import load_project_config, parse_config_overrides

from bundle.en.__main__ import FOLDERS
from corpora import __main__ as corpora
from scripts.step import read_argument
from spacy_esl.cli import app
from spacy_esl.cli.options import parse_components
from spacy_esl.pipelines import blank_pipeline

from ..paths import DATA, DEMO, ROOT

ARCHIVES = DATA / "nltk-archives"


@pytest.fixture
def project(tmp_path):
    shutil.copy(ROOT / "project.yml", tmp_path)
    return lambda **names: load_project_config(
        tmp_path, overrides={f"vars.{name}": value for name, value in names.items()}
    )


def step(config, name):
    """The arguments of the module that a command of one line runs."""
    (line,) = next(each["script"] for each in config["commands"] if each["name"] == name)
    return list(map(read_argument, shlex.split(line)[4:]))


def test_every_step_is_a_command_that_we_have(project):
    ours = typer.main.get_command(app).commands
    for line in (line for command in project()["commands"] for line in command["script"]):
        _, _, _, module, *arguments = shlex.split(line)
        if module == "spacy_esl":
            given = ours[arguments[0]].make_context(arguments[0], arguments[1:]).params
            if arguments[0] == "train":
                blank_pipeline(given["lang"], parse_components(given["components"]))
        elif module != "spacy":
            path = ROOT / module.replace(".", "/")
            assert path.with_suffix(".py").is_file() or (path / "__main__.py").is_file()


@pytest.mark.parametrize("posix", [True, False], ids=["posix", "windows"])
def test_a_path_with_a_space_stays_one_argument(project, posix):
    def arguments(value, posix):
        names = [name for name, usual in project()["vars"].items() if "/" in str(usual)]
        commands = project(**dict.fromkeys([*names, "data"], value))["commands"]
        lines = (line for command in commands for line in command["script"])
        return [read_argument(word) for line in lines for word in shlex.split(line, posix=posix)]

    plain = arguments("my_tb", posix=True)
    assert "my_tb/train.conllu" in plain
    assert arguments("my tb", posix) == [word.replace("my_tb", "my tb") for word in plain]


def test_training_takes_a_preset_and_options_from_the_command_line(project):
    given = parse_config_overrides(["--vars.preset", "fast", "--vars.options", '"--gold-tags"'])
    config = project(**{key.removeprefix("vars."): value for key, value in given.items()})
    assert step(config, "train-parser")[-3:] == ["--preset", "fast", "--gold-tags"]


def test_a_step_uses_the_installed_package_beside_an_uncompiled_one(tmp_path):
    for folder in "assets", "scripts", "corpora":
        shutil.copytree(ROOT / folder, tmp_path / folder)
    (tmp_path / "spacy_esl").mkdir()
    (tmp_path / "spacy_esl/__init__.py").write_text("raise ImportError('Not compiled')")
    command = [sys.executable, "-m", "scripts.step", "corpora", DEMO / "dev.conllu"]
    assert "words" in subprocess.check_output(command, cwd=tmp_path, text=True)


def test_each_workflow_verifies_first_and_makes_what_it_needs(project):
    config = project()
    commands = {command["name"]: command for command in config["commands"]}
    for first, *later in config["workflows"].values():
        (check,) = commands[first]["script"]
        assert check.startswith("python -m scripts.step corpora ")
        verified = shlex.split(check)
        ready = {*verified, *(f"{Path(each).parent.as_posix()}/" for each in verified)}
        ready.add("configs/accurate.cfg")
        for name in later:
            assert ready.issuperset(commands[name].get("deps", ())), name
            ready.update(commands[name].get("outputs", ()))


def test_every_corpus_of_the_bundle_is_verified(project):
    verified = {Path(path).parts[1] for path in step(project(), "verify-bundle")}
    assert verified == set(re.split(", | and ", FOLDERS))


@pytest.mark.parametrize(("lang", "treebank"), [("fi", "tdt"), ("id", "gsd")])
def test_another_treebank_goes_from_its_downloads_to_its_folder(
    project, tmp_path, monkeypatch, lang, treebank
):
    config = project(lang=lang, treebank=treebank, repository="UD_Other")
    wanted = [asset for asset in config["assets"] if not asset.get("extra")]
    assert wanted[0]["url"].endswith(f"/UD_Other/r2.16/{lang}_{treebank}-ud-train.conllu")
    assert len({asset["dest"] for asset in config["assets"]}) == len(config["assets"])
    monkeypatch.chdir(tmp_path)
    Path("downloads").mkdir()
    for asset in wanted:
        with pytest.raises(SystemExit, match="spacy project assets"):
            corpora.main(step(config, "verify-treebank"))
        assert not any(Path("corpus").iterdir())
        shutil.copy(DEMO / asset["dest"].rpartition("-")[2], asset["dest"])
    corpora.main(step(config, "verify-treebank"))
    laid_out = Path(f"corpus/ud-{lang}-{treebank}/dev.conllu")
    assert laid_out.read_bytes() == (DEMO / "dev.conllu").read_bytes()


def test_a_gzipped_treebank_is_verified_and_scored(project, tmp_path):
    for file in DEMO.glob("*.conllu"):
        (tmp_path / f"{file.name}.gz").write_bytes(gzip.compress(file.read_bytes()))
    config = project(folder=tmp_path.as_posix())
    corpora.main(step(config, "verify-treebank"))
    assert step(config, "evaluate-parser")[-1] == str(tmp_path / "test.conllu.gz")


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
