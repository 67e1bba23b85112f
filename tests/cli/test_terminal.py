"""No command lets a control character through to a terminal."""

import io
import json
import sys

import pytest

from spacy_esl.cli import main

WORD = "jar\x1b[2J\x9b1m\x07\u202e"
TEXT = f"Mira lifts the {WORD} ."


class Terminal(io.StringIO):
    def isatty(self):
        return True


def is_escaped(output):
    return "\\u001b" in output and not set(output) & set("\x1b\x9b\x07\u202e")


def test_the_table_is_escaped_wherever_it_goes(annotate):
    table = annotate(input=json.dumps({"text": TEXT, WORD: WORD})).stdout
    header, *rows = table.strip().splitlines()[1:]
    assert is_escaped(table)
    assert all(row[header.index("UPOS") - 1 :].split(" ")[1].isupper() for row in rows)


def test_an_explanation_is_escaped(cli, model_dir):
    assert is_escaped(cli("explain", "--model", model_dir, TEXT).stdout)


def test_a_message_is_escaped(annotate):
    assert is_escaped(annotate(f"{WORD}.txt", status=1).stderr)


@pytest.mark.parametrize("format", ["conllu", "jsonl", "html"])
def test_data_is_escaped_only_on_a_terminal(annotate, model_dir, tmp_path, monkeypatch, format):
    (path := tmp_path / "in.txt").write_text(TEXT, "utf-8")
    assert "\u202e" in annotate("--format", format, path).stdout
    monkeypatch.setattr(sys, "stdout", terminal := Terminal())
    with pytest.raises(SystemExit):
        main(["annotate", "--model", str(model_dir), "--format", format, str(path)])
    assert is_escaped(terminal.getvalue())
