"""The workflows in project.yml, and the step that verifies their files. `.ci/run` runs the demo."""

import gzip
import shlex
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path
from zipfile import ZipFile

import pytest
import typer
from spacy.vocab import Vocab
from weasel.util import load_project_config, parse_config_overrides

from bundle.en.silver import Treebank
from bundle.package import NAMES
from bundle.sources import SOURCES
from bundle.verify import folders
from corpora import __main__ as corpora
from corpora.recipes import FILE_BY_FILE
from corpora.silver import make_silver
from corpora.table import KNOWN
from scripts.step import read_argument
from spacy_esl.cli import app
from spacy_esl.cli.options import parse_components
from spacy_esl.corpus import read_docs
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
        assert check.split()[3] in ("corpora", "bundle.verify")
        verified = shlex.split(check)
        ready = {*verified, *(f"{Path(each).parent.as_posix()}/" for each in verified)}
        ready.add("configs/accurate.cfg")
        for name in later:
            assert ready.issuperset(commands[name].get("deps", ())), name
            ready.update(commands[name].get("outputs", ()))


@pytest.mark.parametrize("name", NAMES)
def test_a_shipped_pipelines_corpora_are_known_and_credited(name, tmp_path):
    credited = {each["name"] for each in import_module(f"bundle.{name}.__main__").META["sources"]}
    for folder in folders(name, tmp_path):
        assert any(file.startswith(f"{folder}/") for file in KNOWN), folder
        assert SOURCES[folder]["name"] in credited


def test_each_file_is_laid_out_from_an_asset(project, tmp_path):
    for asset in project()["assets"]:
        (file := tmp_path / asset["dest"]).parent.mkdir(parents=True, exist_ok=True)
        file.write_text("-DOCSTART- X O\n\nAna X I-PER\nRio X I-LOC\n\tO\nSul X I-LOC\n")
    for folder in FILE_BY_FILE:
        corpora.lay_out(tmp_path / folder, tmp_path / "downloads", None)
    assert all((tmp_path / name).is_file() for name in KNOWN if Path(name).parts[0] in FILE_BY_FILE)
    columns = (tmp_path / "ner-id-nergrit/dev.tsv").read_text()
    assert columns.strip() == "Ana\tB-PER\nRio\tB-LOC\nSul\tI-LOC"


def test_other_text_will_do_if_it_has_the_form(tmp_path, capsys):
    (folder := tmp_path / "text-en-wikinews").mkdir()
    with pytest.raises(SystemExit, match=r"docs/training\.md says how"):
        corpora.main([str(folder)])
    (folder / "wikinews.jsonl.gz").write_bytes(gzip.compress(b'{"text": "Owls fly."}\n<doc>\n'))
    with pytest.raises(SystemExit, match="line 2: this is no JSON object"):
        corpora.main([str(folder)])
    (folder / "wikinews.jsonl.gz").write_bytes(gzip.compress(b'{"text": "Owls fly."}\n'))
    corpora.main([str(folder)])
    assert "2 words. It is not the copy" in capsys.readouterr().out


def test_a_teacher_labels_the_treebanks_text_and_other_text(model_dir, tmp_path):
    shutil.copytree(DEMO, tmp_path / "ud-en-ewt")
    (tmp_path / "text-en-wikinews").mkdir()
    article = '{"title": "Owls", "text": "Owls lift jars\\nThe baker opens the gate."}\n'
    (tmp_path / "text-en-wikinews/news.jsonl").write_text(article)
    make_silver(tmp_path, str(model_dir))
    docs = list(read_docs(tmp_path / "silver-en-web/train", Vocab()))
    assert {"Owls", "Owls lift jars", "The baker opens the gate."} < {doc.text for doc in docs}
    assert all(doc.has_annotation("DEP") for doc in docs)
    dev = Treebank(DEMO / "dev.conllu")
    assert all(map(dev.claim, read_docs(tmp_path / "silver-en-web/dev-web.spacy", Vocab())))
    assert len(dev.labelled) == len(dev.sentences)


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
