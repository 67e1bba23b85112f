"""The benchmarks' command and cache, on the demo corpus."""

import json
import shutil
from importlib.util import find_spec

import pytest
import spacy

from benchmarks.__main__ import BENCHMARKS, main
from benchmarks.harness import cache
from benchmarks.harness.process import Cost
from benchmarks.harness.report import Figure, Table
from corpora.quotations import Article, read_polnear
from corpora.table import CORPORA
from spacy_esl.corpus import read_docs
from spacy_esl.quotation import Key, Quotation

from ..paths import DATA, DEMO


@pytest.fixture
def benchmark(tmp_path):
    """Runs a benchmark with the demo corpus in each treebank's place, and gives its first table."""
    for folder in "ud-en-ewt", "ud-pt-bosque":
        shutil.copytree(DEMO, tmp_path / folder)

    def run(*arguments):
        results = tmp_path / "results.json"
        main(list(map(str, [*arguments, "--data", tmp_path, "--json", results])))
        return json.loads(results.read_text("utf-8"))["tables"][0]["rows"]

    return run


@pytest.mark.parametrize("name", BENCHMARKS)
def test_each_benchmark_loads_and_lists_its_options(name, capsys):
    if name == "sequences" and not find_spec("pycrfsuite"):
        pytest.skip("needs python-crfsuite")
    with pytest.raises(SystemExit, match=r"^0$"):
        main([name, "--help"])
    assert "--json FILE" in capsys.readouterr().out


def test_raw_text_scores_a_given_model(benchmark, model_dir):
    rows = benchmark(
        "raw-text", "--corpora", "ewt", "bosque", f"--model=bosque-default={model_dir}"
    )
    assert rows["bosque"]["LAS"] < rows["ewt, the bundle"]["LAS"] <= 100
    assert rows["ewt in lower case"]["Words"] > 90


def test_tokenizer_scores_and_times_a_given_model(benchmark, model_dir, monkeypatch):
    monkeypatch.setattr("benchmarks.tokenizer.N_ROUNDS", 1)
    rows = benchmark("tokenizer", "--corpora", "bosque", f"--model={model_dir}")
    assert 90 < rows["bosque"]["Words"] <= 100
    assert "Ratio, word, new" in rows["bosque"]


def test_speed_reports_the_chosen_rows(benchmark, model_dir):
    models = "--model", model_dir, "--model", f"bosque-spacy={model_dir}"
    rows = benchmark("speed", "--rows", "fast", "--rounds", 1, *models)
    assert [list(cells) for cells in rows.values()] == [["Ours", "Peer", "Times as fast"]]


def test_a_model_is_trained_again_when_its_code_corpus_or_command_changes(tmp_path, monkeypatch):
    source, corpus, model = tmp_path / "code/tagger.py", tmp_path / "train", tmp_path / "model"
    source.parent.mkdir()
    source.write_text("one")
    corpus.write_text("one")
    runs = []

    def train(*arguments):
        runs.append(arguments)
        model.touch()
        return Cost(wall_seconds=len(runs), cpu_seconds=0, peak_megabytes=0)

    def run_reported(*arguments):
        return cache.train_cached(model, ["--train", corpus, *arguments]).wall_seconds

    monkeypatch.setattr(cache, "PACKAGE", source.parent)
    monkeypatch.setattr(cache, "run_module", train)
    assert run_reported() == run_reported() == 1
    source.write_text("two")
    assert run_reported() == run_reported() == 2
    corpus.write_text("two")
    assert run_reported() == 3
    assert run_reported("--preset", "fast") == 4


def test_a_table_is_rounded_in_markdown_and_exact_in_json():
    table = Table("Dev", {"LAS": {"a": Figure(81.256, ".2f"), "b": Figure(float("nan"), ".2f")}})
    assert str(table).splitlines() == [
        "| Dev |   LAS |",
        "| --- | ----: |",
        "| a   | 81.26 |",
        "| b   |       |",
    ]
    assert table.as_json()["rows"] == {"a": {"LAS": 81.256}, "b": {"LAS": None}}


@pytest.mark.skipif(not (DATA / "en-polnear").exists(), reason="needs PolNeAR")
def test_polnear_is_read_with_its_quotations():
    article = next(read_polnear(CORPORA["polnear"].path(DATA, "dev")))
    assert article.key.quotations
    assert all(each.end <= len(article.text) for each in article.key.quotations)


@pytest.mark.filterwarnings("ignore:.*inside a word")
def test_an_article_whose_span_cuts_a_word_can_be_trained_on(tmp_path):
    text = "Mira said that the ovens are hot."
    quotation = Quotation(((11, 32),), "indirect", cue=(5, 9), speaker=(0, 4))
    path = tmp_path / "quotes.jsonl"
    path.write_text(json.dumps(Article("one", text, Key([quotation])).as_record()), "utf-8")
    (doc,) = read_docs(path, spacy.blank("en").vocab)
    (quote,) = doc._.quotes
    assert (quote.speaker.text, quote.cue.text) == ("Mira", "said")
    assert quote.text.endswith("the ovens are hot")
