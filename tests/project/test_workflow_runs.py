"""Every workflow of project.yml runs on tiny data, with its commands split as on Windows."""

import gzip
import shlex
import shutil
import sys
from dataclasses import replace
from functools import cache
from itertools import islice
from pathlib import Path

import pytest
import spacy
import srsly
from weasel.cli import run as weasel

import spacy_esl
from benchmarks.harness.process import Cost
from bundle import package
from bundle.verify import folders
from corpora.__main__ import checksum
from corpora.table import CORPORA, KNOWN
from scripts import step
from spacy_esl.corpus import read_corpus
from spacy_esl.learn import induction
from spacy_esl.learn.settings import Settings

from .. import grammar, story
from ..paths import DATA, DEMO, ROOT

pytestmark = pytest.mark.filterwarnings("ignore:.*found in sys.modules:RuntimeWarning")

SPLITS = {"train": 30, "dev": 8, "test": 8}  # Sentences.
TRAINED = {
    "demo": "esl_parser",
    "senter": "esl_senter",
    "tagger": "esl_tagger",
    "parser": "esl_parser",
    "ensemble": "esl_ensemble",
    "stock": "esl_parser",
    "chunker": "esl_chunker",
    "coref": "esl_coref",
    "quotes": "esl_quotes",
}
# With the folder that each writes. The second takes parts from the first.
ENGLISH = {"bundle": "spacy_esl/pretrained/en", "en_esl_web": "pipelines/en_esl_web"}
SHIPPED = [ENGLISH, *({name: f"pipelines/{name}"} for name in ("pt_esl_news", "id_esl_news"))]
# Added to a step, since the whole of it would train dozens of models.
NARROWED = {
    "paper-tables": ["--corpora", "conll2000", "--templates", "basic"],
    "ensemble-tables": ["--folds", "2", "--epochs", "1", "--jobs", "1"],
}


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs a workflow in this process, with no search for templates and one epoch."""
    shutil.copy(ROOT / "project.yml", tmp_path)
    shutil.copytree(ROOT / "configs", tmp_path / "configs")
    shutil.copytree(DEMO, tmp_path / "assets/demo")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", [])
    monkeypatch.setattr(srsly, "read_yaml", cache(srsly.read_yaml))  # Once, and not for each step.
    monkeypatch.setattr(weasel, "split_command", lambda line: shlex.split(line, posix=False))
    monkeypatch.setattr(weasel, "run_command", run_step)
    monkeypatch.setattr(induction, "search_templates", single_features)
    updated = Settings.updated
    monkeypatch.setattr(Settings, "updated", lambda *given: replace(updated(*given), epochs=1))

    def run_workflow(name, **variables):
        overrides = {f"vars.{key}": str(value) for key, value in variables.items()}
        weasel.project_run(tmp_path, name, overrides=overrides)

    return run_workflow


def run_step(command, **_):
    assert command[1:3] == ["-m", "scripts.step"]
    try:
        step.run([*command[3:], *NARROWED.get(command[4], ())])
    except SystemExit as stop:
        assert not stop.code, command


def single_features(choices, features, settings, beside, fits):
    return list(filter(fits, ((name,) for name in features)))[: settings.budget]


def test_these_are_all_the_workflows(run, tmp_path):
    tested = {"tables"}.union(TRAINED, *SHIPPED)
    assert set(weasel.load_project_config(tmp_path)["workflows"]) == tested


@pytest.mark.parametrize("name", TRAINED)
def test_a_workflow_ends_with_a_package(run, name):
    (folder := Path("my corpus")).mkdir()
    variables = {"folder": folder, "lang": "xx", "build": "none"}
    for split, size in SPLITS.items():
        sentences = grammar.sentences(size, seed=size)
        grammar.save(sentences, folder / f"{split}.conllu")
        for task in "coref", "quotes":
            variables[f"{task}_{split}"] = story.save(folder / f"{split}.jsonl")
            variables[f"{task}_lang"] = "xx"
        if split != "dev":
            variables[f"chunks_{split}"] = grammar.save(sentences, folder / f"{split}.txt")
    run(name, **variables)
    (config,) = Path("packages").glob(f"*_esl_{name}-*/*/*/config.cfg")
    assert TRAINED[name] in spacy.util.load_config(config)["nlp"]["pipeline"]


def test_the_tables_are_printed(run, capsys, monkeypatch):
    def train_here(*arguments):
        run_step(["python", "-m", "scripts.step", *map(str, arguments)])
        return Cost(wall_seconds=1, cpu_seconds=1, peak_megabytes=1)

    monkeypatch.setattr("benchmarks.harness.cache.run_module", train_here)
    # spaCy takes seconds to make each Indonesian tokenizer.
    monkeypatch.setitem(CORPORA, "indonesian", CORPORA["indonesian"]._replace(lang="xx"))
    copular = [each for each in read_corpus(DEMO / "train.conllu") if "cop" in each.deprels][:2]
    for name in KNOWN:
        if name.endswith((".conllu", ".txt")):
            Path("corpus", name).parent.mkdir(parents=True, exist_ok=True)
            sentences = grammar.sentences(SPLITS[Path(name).stem])
            grammar.save(sentences + (copular if "-id-" in name else []), Path("corpus", name))
            monkeypatch.setitem(KNOWN, name, [checksum(Path("corpus", name))])
    run("tables")
    printed = capsys.readouterr().out
    assert "chunks_f" in printed
    assert "Table 5" in printed


def copy_start(source, target):
    """Copy the start of a corpus's file, or some of a folder's files."""
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        for file in sorted(source.iterdir())[:2]:
            copy_start(file, target / file.name)
    elif source.suffix == ".conll":
        first, end, _ = source.read_bytes().partition(b"#end document\n")
        target.write_bytes(first + end)
    elif source.suffix == ".ann" or source.match("quotations/*/*") or ".tar" in source.suffixes:
        shutil.copy(source, target)
    else:
        opened = gzip.open if source.suffix == ".gz" else open
        with opened(source, "rb") as lines, opened(target, "wb") as copy:
            copy.writelines(
                islice(lines, 1) if ".jsonl" in source.suffixes else first_sentences(lines)
            )


def first_sentences(lines):
    """The lines of a few sentences, or of a few records if no line is blank."""
    start = list(islice(lines, 600))
    blanks = [number for number, line in enumerate(start) if not line.strip()]
    return start[: blanks[-1] + 1 if blanks else 20]


@pytest.mark.skipif(not DATA.exists(), reason="needs the shipped pipelines' corpora")
@pytest.mark.parametrize("workflows", SHIPPED, ids="-".join)
def test_the_shipped_pipelines_are_rebuilt(run, tmp_path, monkeypatch, workflows):
    if workflows is ENGLISH:
        pytest.importorskip("en_core_web_sm")
    needed = {each for path in workflows.values() for each in folders(Path(path).name, tmp_path)}
    for file in (each for each in KNOWN if Path(each).parts[0] in needed):
        copy_start(DATA / file, Path("corpus", file))
        monkeypatch.setitem(KNOWN, file, [checksum(Path("corpus", file))])
    monkeypatch.setattr(package, "ROOT", tmp_path)
    monkeypatch.setattr(package, "BUNDLED", tmp_path / "spacy_esl/pretrained")
    words = enumerate(sorted(set(grammar.text(30).split())))
    Path("vectors.txt").write_text("".join(f"{word} {k % 7} {k % 11} 1\n" for k, word in words))
    for name, folder in workflows.items():
        run(name, vectors="vectors.txt", pt_vectors="vectors.txt", teacher="en_core_web_sm")
        doc = spacy_esl.load(folder)("Mira opened the door.")
        assert all(map(doc.has_annotation, ("POS", "LEMMA", "DEP", "ENT_IOB")))
        assert Path(folder, "README.md").is_file()
