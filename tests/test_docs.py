"""The guides' examples run as they are written."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
import spacy.cli
from typer.testing import CliRunner

from spacy_esl.corpus import read_corpus

ROOT = Path(__file__).parents[1]
GUIDES = ["README", "docs/apps", "docs/training", "docs/extending", "docs/components"]
BLOCK = re.compile(r"```(\w*)\n(.*?)```", re.DOTALL)


@pytest.fixture
def desk(tmp_path, monkeypatch):
    """A working folder with the files that the examples name."""
    shutil.copytree(ROOT / "assets/demo", tmp_path, dirs_exist_ok=True)
    shutil.copytree(ROOT / "configs", tmp_path / "configs")
    shutil.copy(tmp_path / "test.conllu", tmp_path / "more.conllu")
    pairs = (zip(s.forms, s.xpos, strict=True) for s in read_corpus(tmp_path / "dev.conllu"))
    lines = (" ".join(map("_".join, words)) + "\n" for words in pairs)
    (tmp_path / "tagged.txt").write_text("".join(lines), "utf-8")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)


def run_command(line, cli):
    match shlex.split(line, comments=True):
        case ["spacy-esl", *arguments]:
            cli(*arguments)
        case ["python", "-m", "spacy", *arguments]:
            result = CliRunner().invoke(spacy.cli.app, arguments, catch_exceptions=False)
            assert result.exit_code == 0, result.output
        case ["pip", "install", folder]:
            assert Path(folder, "setup.py").is_file()
        case ["python3", "-m", "venv", *_]:
            pass  # .ci/run makes environments.
        case _:
            pytest.fail(f"Cannot run {line!r}")


@pytest.mark.parametrize("page", GUIDES)
def test_the_examples_run(page, cli, desk):
    blocks, names = BLOCK.findall((ROOT / f"{page}.md").read_text("utf-8")), {}
    assert blocks
    for language, code in blocks:
        if "en_core_web_sm" in code and not spacy.util.is_package("en_core_web_sm"):
            continue
        if language == "sh":
            for line in code.replace("\\\n", "").splitlines():
                run_command(line, cli)
        elif file := re.match(r"# (\w+\.py)", code):
            with Path(file[1]).open("a", encoding="utf-8") as stream:
                stream.write(code)
        elif language == "python":
            exec(code, names)
