"""The guides' examples run as they are written."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import spacy.cli
from typer.testing import CliRunner

from spacy_esl.corpus import read_corpus

from ..paths import DEMO, ROOT

GUIDES = ["README", "docs/apps", "docs/training", "docs/extending", "docs/components"]
BLOCK = re.compile(r"```(\w*)\n(.*?)```", re.DOTALL)


@pytest.fixture
def desk(tmp_path, monkeypatch):
    """A working folder with the files that the examples name."""
    shutil.copytree(DEMO, tmp_path, dirs_exist_ok=True)
    shutil.copytree(ROOT / "configs", tmp_path / "configs")
    shutil.copy(tmp_path / "test.conllu", tmp_path / "more.conllu")
    pairs = (zip(s.forms, s.xpos, strict=True) for s in read_corpus(tmp_path / "dev.conllu"))
    lines = (" ".join(map("_".join, words)) + "\n" for words in pairs)
    (tmp_path / "tagged.txt").write_text("".join(lines), "utf-8")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)


def install(folder):
    """Install a pipeline's package into the working folder, with no index, and load it."""
    pytest.importorskip("pip")
    options = ["--quiet", "--no-index", "--no-deps", "--no-build-isolation", "--target", "site"]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, folder], check=True)
    (config,) = Path("site").glob("*/*/config.cfg")
    assert spacy.load(config.parent).pipe_names


def run_command(line, cli):
    match shlex.split(line, comments=True):
        case ["spacy-esl", *arguments]:
            cli(*arguments)
        case ["python", "-m", "spacy", *arguments]:
            result = CliRunner().invoke(spacy.cli.app, arguments, catch_exceptions=False)
            assert result.exit_code == 0, result.output
        case ["pip", "install", folder]:
            install(folder)
        case ["python3", "-m", "venv", *_]:
            pytest.skip("makes an environment, as .ci/run does")
        case _:
            pytest.fail(f"Cannot run {line!r}")


def run_block(language, code, names, cli):
    if "en_core_web_sm" in code and not spacy.util.is_package("en_core_web_sm"):
        pytest.skip("needs en_core_web_sm")
    if language == "sh":
        for line in code.replace("\\\n", "").splitlines():
            run_command(line, cli)
    elif file := re.match(r"# (\w+\.py)", code):
        with Path(file[1]).open("a", encoding="utf-8") as stream:
            stream.write(code)
    elif language == "python":
        exec(code, names)


@pytest.mark.parametrize("page", GUIDES)
def test_the_examples_run(page, cli, desk, subtests):
    text, names = (ROOT / f"{page}.md").read_text("utf-8"), {}
    blocks = list(BLOCK.finditer(text))
    assert blocks
    for block in blocks:
        with subtests.test(line=text.count("\n", 0, block.start()) + 1):
            run_block(*block.groups(), names, cli)
