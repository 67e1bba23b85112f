"""The manual's examples run as they are written, and the names that it gives exist."""

import json
import re
import shlex
import shutil
import subprocess
import sys
from argparse import ArgumentParser
from importlib import import_module, invalidate_caches
from pathlib import Path

import pytest
import spacy.cli
from typer.testing import CliRunner

from spacy_esl.corpus import read_corpus, read_docs, write_conllu

from ..paths import DEMO, ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"```(\w*)\n(.*?)```", re.DOTALL)
WITH_EXAMPLES = [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))]
BENCHMARKS = re.findall(
    r"`python -m benchmarks (.+?)`", (ROOT / "docs/results.md").read_text("utf-8")
)
TRAINING_SENTENCES = 30
STORY = 'Mira opened her shop.\n\n"The ovens are hot," she said.\n'
# Why a block with this text is not run here.
SKIPS = {
    "python3 -m venv": "makes an environment, as .ci/run does",
    "dask scheduler": "starts a cluster, as tests/streaming/test_workers.py does",
    "spacy project assets": "downloads corpora; .ci/run runs the demo",
}


@pytest.fixture
def desk(tmp_path, monkeypatch):
    """A working folder with the files that the examples name."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.syspath_prepend(tmp_path / "site")
    shutil.copytree(ROOT / "configs", "configs")
    shutil.copy(DEMO / "dev.conllu", ".")
    shutil.copy(DEMO / "test.conllu", ".")
    shutil.copy(DEMO / "test.conllu", "more.conllu")
    sentences = list(read_corpus(DEMO / "train.conllu"))[:TRAINING_SENTENCES]
    with Path("train.conllu").open("w", encoding="utf-8") as stream:
        write_conllu(sentences, stream)
    lines = (" ".join(map("{}_{}".format, each.forms, each.xpos)) + "\n" for each in sentences)
    Path("tagged.txt").write_text("".join(lines), "utf-8")
    Path("reviews.csv").write_text('id,text\n1,"""Lovely,"" said Ana."\n', "utf-8")
    Path("corpus").mkdir()
    for name in "story.txt", "corpus/story.txt":
        Path(name).write_text(STORY, "utf-8")


def install(folder):
    """Install a pipeline's package into the working folder, with no index, and load it."""
    pytest.importorskip("pip")
    if folder.startswith("./pipelines/"):
        if not (ROOT / folder).exists():
            pytest.skip(f"needs {folder}, which the sdist does not have")
        shutil.copytree(ROOT / folder, folder)
    options = ["--quiet", "--no-index", "--no-deps", "--no-build-isolation", "--target", "site"]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, folder], check=True)
    invalidate_caches()
    assert spacy.load(Path(folder).name.partition("-")[0]).pipe_names


def run_command(line, cli):
    """What a line of shell prints."""
    match shlex.split(line, comments=True):
        case ["spacy-esl", *arguments]:
            return cli(*arguments).stdout
        case ["python", "-m", "spacy", *arguments]:
            result = CliRunner().invoke(spacy.cli.app, arguments, catch_exceptions=False)
            assert result.exit_code == 0, result.output
            return result.stdout
        case ["pip", "install", folder] if folder.startswith("./"):
            install(folder)
            return ""
    pytest.fail(f"Cannot run {line!r}")


def run_block(language, code, names, cli):
    """What each of the block's commands prints. A Python block may use earlier ones' `names`."""
    for text, reason in SKIPS.items():
        if text in code:
            pytest.skip(reason)
    if "en_core_web_sm" in code and not spacy.util.is_package("en_core_web_sm"):
        pytest.skip("needs en_core_web_sm")
    if language == "sh":
        return [run_command(line, cli) for line in code.replace("\\\n", "").splitlines()]
    if file := re.match(r"# (\w+\.py)", code):
        Path(file[1]).write_text(code, "utf-8")
    elif language == "json":
        Path("example.jsonl").write_text(code, "utf-8")
        docs = list(read_docs("example.jsonl", spacy.blank("en").vocab))
        assert [bool(doc.spans or doc.ents) for doc in docs] == [True] * code.count("\n")
    else:
        assert language == "python"
        exec(code, names)
    return []


def run_page(page, cli, subtests):
    """What each command prints. tests/inspection/test_manual.py runs the console sessions."""
    text, names, printed = page.read_text("utf-8"), {}, []
    for block in BLOCK.finditer(text):
        if block[1] != "console":
            with subtests.test(line=text.count("\n", 0, block.start()) + 1):
                printed += run_block(*block.groups(), names, cli)
    return printed


@pytest.mark.parametrize(
    "page", [page for page in WITH_EXAMPLES if page.stem != "extending"], ids=lambda page: page.stem
)
def test_the_examples_run(page, cli, desk, subtests):
    run_page(page, cli, subtests)


def test_the_extending_guides_task_is_trained_scored_and_written(cli, desk, subtests):
    shutil.copy(DEMO / "train.conllu", ".")  # The whole of it, or the task learns too little.
    *_, report, annotated = run_page(ROOT / "docs/extending.md", cli, subtests)
    assert float(re.search(r"Subjects +([\d.]+)", report)[1]) > 30  # Chance is about one in ten.
    tokens = [token for line in annotated.splitlines() for token in json.loads(line)["tokens"]]
    assert {token["pos"] for token in tokens if "subject" in token} == {"VERB"}


def test_the_api_reference_names_what_can_be_imported():
    text = (ROOT / "docs/api.md").read_text("utf-8")
    rows = re.findall(r"^\| `(spacy_esl[\w.]*)` \|(.*?)\|", text, re.MULTILINE)
    assert rows
    for module, cell in rows:
        assert set(re.findall(r"`(\w+)`", cell)) <= set(dir(import_module(module))), module


@pytest.mark.parametrize("command", BENCHMARKS)
def test_a_benchmark_takes_the_options_shown(command):
    name, *arguments = command.split()
    if name == "sequences":
        pytest.importorskip("pycrfsuite")
    if name == "raw-text":
        pytest.importorskip("udtools")
    parser = ArgumentParser()
    import_module(f"benchmarks.{name.replace('-', '_')}").add_options(parser)
    assert parser.parse_known_args(arguments)[1] == []
