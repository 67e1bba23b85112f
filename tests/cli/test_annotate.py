"""How `annotate` ends when it cannot finish. tests/streaming has what it reads and writes."""

import shutil
import subprocess
import sys

import pytest

from .. import grammar
from ..components.helpers import TEXT


@pytest.mark.parametrize(
    ("arguments", "text", "message"),
    [
        (["absent.txt"], "", "absent.txt: No such file"),
        ([], b"Mira lifts the jar.\n\ncaf\x81", "line 3: "),
        (["--format", "yaml"], TEXT, "table, jsonl"),
        (["--model", "absent"], TEXT, "'absent' is neither"),
        (["--gold-tags"], TEXT, "does not begin CoNLL-U"),
    ],
)
def test_a_failed_run_leaves_the_old_output(annotate, tmp_path, arguments, text, message):
    output = tmp_path / "out"
    output.write_text("before")
    (line,) = annotate("--output", output, *arguments, input=text, status=1).stderr.splitlines()
    assert message in line
    assert [path.read_text() for path in tmp_path.iterdir()] == ["before"]


@pytest.mark.parametrize("file", ["config.cfg", "meta.json", "tokenizer", "esl_tagger/model.esl"])
def test_a_damaged_model_gets_one_message(annotate, model_dir, tmp_path, file):
    model = shutil.copytree(model_dir, tmp_path / "model")
    (model / file).write_text("[oops")
    (line,) = annotate("--model", model, input=TEXT, status=1).stderr.splitlines()
    assert line.startswith("Error: Cannot load")


def test_a_closed_pipe_ends_quietly(model_dir, tmp_path):
    (tmp_path / "in.txt").write_text(f"{grammar.text(5)}\n\n" * 100)
    command = [sys.executable, "-m", "spacy_esl", "annotate", "--model", model_dir, "in.txt"]
    command += ["--input-format", "text"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=tmp_path, **pipes) as child:
        assert child.stdout.readline().startswith(b"ID")
        child.stdout.close()
        assert (child.stderr.read(), child.wait()) == (b"", 141)
