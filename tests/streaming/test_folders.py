"""An output folder: a result for each file, made once."""

import shutil

import pytest

from .helpers import contents, parse_lines, write_records


@pytest.fixture
def inputs(tmp_path):
    write_records(tmp_path / "in/a.jsonl", 3)
    write_records(tmp_path / "in/deep/a.jsonl", 2, seed=1)
    (tmp_path / "in/part.001").write_text("")
    return tmp_path / "in"


def test_each_file_has_its_result(annotate, inputs, tmp_path):
    annotate(inputs, "--output", f"{tmp_path}/out/", "--format", "conllu")
    results = contents(tmp_path / "out")
    assert results["part.001.conllu"] == b""
    for name in "a", "deep/a":
        alone = annotate(inputs / f"{name}.jsonl", "--format", "conllu").stdout
        assert results[f"{name}.conllu"].decode() == alone


def test_a_rerun_does_only_what_is_missing_or_out_of_date(annotate, inputs, model_dir, tmp_path):
    out = inputs / "out"  # It must not be taken for input.

    def n_written(*arguments):
        return annotate(inputs, "--output", f"{out}/", *arguments).stderr.split()[2]

    assert n_written() == "3."
    before, time = contents(out), (out / "a.jsonl").stat().st_mtime_ns
    assert n_written("--workers", 2) == "0."
    (out / "deep/a.jsonl").unlink()
    assert n_written() == "1."
    assert (contents(out), (out / "a.jsonl").stat().st_mtime_ns) == (before, time)
    write_records(inputs / "a.jsonl", 3, seed=2)
    assert n_written() == "1."
    other = shutil.copytree(model_dir, tmp_path / "other")
    assert n_written("--model", other) == "0."
    (other / "meta.json").write_text((other / "meta.json").read_text() + "\n")
    assert n_written("--model", other) == "3."


@pytest.mark.parametrize("name", ["a.jsonl", "a.jsonl.rejected"])
@pytest.mark.parametrize("size", [0, 30])
def test_a_result_that_was_cut_short_is_made_again(annotate, inputs, tmp_path, name, size):
    with (inputs / "a.jsonl").open("a") as stream:
        stream.write("oops\n")
    annotate(inputs, "--output", f"{tmp_path}/out/", status=3)
    before = contents(tmp_path / "out")
    (tmp_path / "out" / name).write_bytes(before[name][:size])
    assert "written: 1." in annotate(inputs, "--output", f"{tmp_path}/out/", status=3).stderr
    assert contents(tmp_path / "out") == before


def test_a_rerun_still_says_that_records_were_set_aside(annotate, inputs, tmp_path):
    with (inputs / "a.jsonl").open("a") as stream:
        stream.write("oops\n")
    for _ in range(2):
        annotate(inputs, "--output", f"{tmp_path}/out/", status=3)
        (rejection,) = parse_lines((tmp_path / "out/a.jsonl.rejected").read_text())
        assert rejection["record"] == "oops"


def test_an_unreadable_file_does_not_stop_the_others(annotate, inputs, tmp_path):
    (inputs / "b.txt.gz").write_bytes(b"\x1f\x8b\x08 cut short")
    result = annotate(inputs, "--output", f"{tmp_path}/out/", status=1)
    assert "b.txt.gz" in result.stderr and "1 of 4 files" in result.stderr
    results = contents(tmp_path / "out")
    assert results["deep/a.jsonl"] and "b.jsonl" not in results


def test_a_folder_of_treebanks_gives_treebanks(annotate, dev_file, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bank").mkdir()
    shutil.copy(dev_file, "bank/a.conllu")
    annotate("bank", "--output", "bank/out/")
    assert "Skipped as finished: 1" in annotate("bank", "--output", "bank/out/").stderr
    assert [path.name for path in tmp_path.glob("bank/out/a*")] == ["a.conllu"]


def test_disabled_components_do_not_run_and_count_on_a_rerun(annotate, inputs, tmp_path):
    def run(*arguments):
        result = annotate(inputs, "--output", f"{tmp_path}/out/", *arguments)
        return result.stderr.split()[2], "dep" in (tmp_path / "out/a.jsonl").read_text()

    assert run() == ("3.", True)
    assert run("--disable", "parser,esl_tagger", "--workers", 2) == ("3.", False)
    assert run("--disable", "esl_tagger", "--disable", "parser") == ("0.", False)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("in/a.jsonl in/deep/a.jsonl --output out/", "would both be written"),
        ("in/a.jsonl --output in", "is an input"),
        ("in --output in", "both the input and the results"),
        ("--output out/", "not standard input"),
        ("in --output out/ --workers 0", "1 or more"),
        ("in --output out/ --workers 2 --scheduler unused", "either"),
    ],
)
def test_a_bad_plan_is_refused(annotate, inputs, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    before = contents(tmp_path)
    assert message in annotate(*arguments.split(), input="", status=1).stderr
    assert contents(tmp_path) == before
