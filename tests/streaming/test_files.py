"""One output file: its name, and what it may never replace."""

import bz2
import gzip
import json
import lzma
import subprocess
import sys

import pytest

from spacy_esl.corpus import read_corpus

from ..components.helpers import TEXT
from .helpers import contents, parse_lines


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in").mkdir()
    for name in "in/a.txt", "in/b.txt", "old.rejected":
        (tmp_path / name).write_text(TEXT)
    (tmp_path / "link").symlink_to("in/a.txt")
    return tmp_path


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("in/a.txt --output in/a.txt", "is an input"),
        ("in/a.txt --output link", "is an input"),
        ("in --output in/b.txt", "is an input"),
        ("in/a.txt --rejected in/a.txt", "is an input"),
        ("old.rejected --output old", "old.rejected is"),
        ("in --output r.jsonl --rejected in/../r.jsonl", "both the results and the rejected"),
        ("in --rejected -", "both the results and the rejected"),
        ("in --output new --disable corf", "no 'corf' to disable. The pipeline has esl_senter"),
    ],
)
def test_a_bad_plan_is_refused(annotate, here, arguments, message):
    before = contents(here)
    assert message in annotate(*arguments.split(), status=1).stderr
    assert contents(here) == before


@pytest.mark.parametrize("name", ["a.conllu", "a.jsonl", "a.spacy", "a.conllu.gz"])
def test_no_file_is_annotated_in_place(annotate, here, name):
    annotate("in/a.txt", "--output", name)
    before = contents(here)
    assert "is an input" in annotate(name, "--output", name, status=1).stderr
    assert contents(here) == before


def test_only_our_own_rejected_records_are_deleted(annotate, here):
    assert "in the way" in annotate("in", "--output", "old", status=1).stderr
    annotate("in", "--output", "new", "--rejected", "old.rejected")
    assert (here / "old.rejected").read_text() == TEXT


def test_a_redirected_input_is_not_replaced(here):
    command = [sys.executable, "-m", "spacy_esl", "annotate", "--output", "in/a.txt"]
    with (here / "in/a.txt").open() as stream:
        result = subprocess.run(command, stdin=stream, capture_output=True, text=True)
    assert "is an input" in result.stderr and (here / "in/a.txt").read_text() == TEXT


def test_an_earlier_result_is_not_read(annotate, here):
    annotate("in", "--output", "in/all.txt")
    assert "earlier result" in annotate("in", "--output", "in/all.txt", status=1).stderr


@pytest.mark.parametrize("output", ["out.jsonl", "in/out/"])
def test_skipped_files_are_named(annotate, here, output):
    (here / "in/license.txt").write_text(TEXT)
    for _ in range(2):
        assert "Skipped: in/license.txt. " in annotate("in", "--output", output).stderr


def test_json_lines_from_many_files_name_theirs(annotate, here):
    def names(*inputs):
        records = parse_lines(annotate(*inputs, "--format", "jsonl").stdout)
        return [record.get("input_file") for record in records]

    assert names("in") == names("in/a.txt", "in/b.txt") == ["in/a.txt", "in/b.txt"]
    assert names("in/a.txt") == [None]


@pytest.mark.parametrize(
    ("name", "unpack"),
    [
        ("x.jsonl.gz", gzip.decompress),
        ("x.JSONL.BZ2", bz2.decompress),
        ("x.ndjson.xz", lzma.decompress),
        ("x.jsonlines", bytes),
        ("x.json", bytes),
    ],
)
def test_the_name_chooses_format_and_compression(annotate, here, name, unpack):
    annotate("in/a.txt", "--output", name)
    assert json.loads(unpack((here / name).read_bytes()))["text"] == TEXT


def test_conll_means_what_it_does_to_convert(annotate, cli, here):
    annotate("in/a.txt", "--output", "trees.conll")
    assert {line.count("\t") for line in (here / "trees.conll").read_text().splitlines()} == {0, 9}
    cli("annotate", "in/a.txt", "--output", "clusters.conll")
    assert next(read_corpus("clusters.conll")).format == "conll2012"


@pytest.mark.parametrize(
    ("arguments", "message"), [("x.xlsx", "Give --format"), ("x.zip --format jsonl", "choose .gz")]
)
def test_a_name_that_promises_another_format_is_refused(annotate, here, arguments, message):
    assert message in annotate("in/a.txt", "--output", *arguments.split(), status=1).stderr
    assert not list(here.glob("x.*"))
