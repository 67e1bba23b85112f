"""What `annotate` makes of its inputs' and outputs' names."""

import bz2
import gzip
import json
import lzma
import shutil
import subprocess
import sys
import warnings

import pytest

from spacy_esl.corpus import Source, read_corpus
from spacy_esl.streaming.inputs import Reading, read_records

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
        ("old.rejected --output old", "is an input"),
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
def test_one_file_can_be_annotated_in_place(annotate, here, name):
    annotate("in/a.txt", "--output", name)
    annotate(name, "--output", f"copy-{name}")
    expected = annotate(f"copy-{name}").stdout
    annotate(name, "--output", name)
    assert annotate(name).stdout == expected
    for others in ["in/b.txt"], ["--format", "table"]:
        assert "is an input" in annotate(name, *others, "--output", name, status=1).stderr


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


def test_a_folder_of_treebanks_gives_treebanks(annotate, here, dev_file):
    (here / "bank").mkdir()
    shutil.copy(dev_file, "bank/a.conllu")
    annotate("bank", "--output", "bank/out/")
    assert "Skipped as finished: 1" in annotate("bank", "--output", "bank/out/").stderr
    assert [path.name for path in here.glob("bank/out/a*")] == ["a.conllu"]


def test_disabled_components_do_not_run_and_count_on_a_rerun(annotate, here):
    def run(*arguments):
        result = annotate("in", "--output", "out/", *arguments)
        return result.stderr.split()[2], "dep" in (here / "out/a.jsonl").read_text()

    assert run() == ("2.", True)
    assert run("--disable", "parser,esl_tagger", "--workers", 2) == ("2.", False)
    assert run("--disable", "esl_tagger", "--disable", "parser") == ("0.", False)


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
    ("arguments", "warning"),
    [
        ("x.csv", "it is a table"),
        ("x.zip --format jsonl", "plain jsonl"),
        ("x.json", "not one JSON value"),
        ("x.spacy --format jsonl", "despite its name"),
        ("x.conll --format conllu", ""),
        ("x.txt --format jsonl", ""),
        ("x.csv --format table", ""),
    ],
)
def test_a_misleading_name_gets_a_warning(annotate, here, arguments, warning):
    said = annotate("in/a.txt", "--output", *arguments.split()).stderr
    assert warning in said and bool(said) == bool(warning)


def warnings_on_reading(path, text, format=None):
    path.write_text(text)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        list(read_records(Source(path), Reading(format)))
    return [str(each.message) for each in caught]


@pytest.mark.parametrize(
    ("text", "format"),
    [
        ('[{"text": "Owls hunt."}]', "jsonl"),
        ('["Owls hunt.", "Bats fly."]', "jsonl"),
        ('{\n  "text": "Owls hunt."\n}', "jsonl"),
        ("Owls NNS B-NP\nhunt VBP B-VP\n. . O\n", "columns"),
        ("-DOCSTART- -X- -X- O\n\nOwls NNS B-NP O\n", "columns"),
        ("Owls\tNOUN\nhunt\tVERB\n.\tPUNCT\n", "tags"),
        ("Owls_N\nhunt_V\n._.\n", "underscore"),
        ("The/at owls/nns-tl hunt/vb ./.", "slash"),
        ('"# text = Owls, bats"' + "\t" * 9 + ("\n1\tOwls" + "\t_" * 8) * 2, "conllu"),
    ],
)
def test_what_is_not_prose_gets_a_warning(tmp_path, text, format):
    (warning,) = warnings_on_reading(tmp_path / "in.txt", text)
    assert "in.txt, line 1" in warning and f"--input-format {format} " in warning
    assert not warnings_on_reading(tmp_path / "in.txt", text, "text")


@pytest.mark.parametrize(
    "text",
    [
        "Hello world",
        "Dear Mira\nThank you\nYours truly",
        "ACT ONE\nSCENE TWO\nENTER MIRA",
        '["Owls hunt," she said.]',
        "[1] Owls and/or bats",
        "{Owls hunt}",
        "1/2/2020 3/4/2021 5/6/2022",
    ],
)
def test_prose_gets_none(tmp_path, text):
    assert not warnings_on_reading(tmp_path / "in.txt", text)
