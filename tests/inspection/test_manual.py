"""The examples in docs/seeing-inside.md run, and print in the form that it shows."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from .. import grammar

MANUAL = (Path(__file__).parents[2] / "docs/seeing-inside.md").read_text("utf-8")


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", MANUAL, re.DOTALL)


@pytest.fixture(autouse=True)
def folder(stacked_dir, dev_file, tmp_path, monkeypatch):
    shutil.copytree(stacked_dir, tmp_path / "model")
    shutil.copy(dev_file, tmp_path / "dev.conllu")
    (tmp_path / "story.txt").write_text(grammar.text(3))
    monkeypatch.chdir(tmp_path)


def test_the_python_runs():
    assert blocks("python")
    for code in blocks("python"):
        exec(code, {})


def test_the_commands_run(cli):
    for line in "".join(blocks("sh")).splitlines():
        cli(*shlex.split(line)[1:])
    assert "displacy" in Path("story.html").read_text("utf-8")


def outline(explanation):
    """What retraining leaves alone: the question, and the form of each line."""
    title, *reasons, rest = explanation.splitlines()
    return (
        re.fullmatch(r"(.+?): .+, not .+, by [\d.]+", title)[1],
        [bool(re.fullmatch(r" +[+-]\d+\.\d\d  .+=.+", line)) for line in reasons],
        bool(re.fullmatch(r" +[+-]\d+\.\d\d +\d+ more", rest)),
    )


def test_the_output_has_the_form_shown(cli):
    (block,) = blocks("console")
    command, _, output = block.partition("\n")
    assert outline(cli(*shlex.split(command)[2:]).stdout) == outline(output)
