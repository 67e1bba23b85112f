import json
from pathlib import Path

import pytest
from spacy.cli.evaluate import evaluate
from spacy.cli.train import train
from spacy.util import dot_to_object, load_config

from spacy_esl.corpus import read_corpus
from spacy_esl.pipelines import PRESETS

CONFIGS = Path(__file__).parents[2] / "configs"
MAIN_SCORES = {
    "senter": "sents_f",
    "tagger": "pos_acc",
    "tagger_parser": "dep_las",
    "accurate": "dep_las",
}


def test_conllu_survives_a_docbin(cli, dev_file, tmp_path):
    cli("convert", dev_file, tmp_path)
    back = cli("convert", tmp_path / "dev.spacy", "-", "--format", "conllu")
    assert back.stdout == dev_file.read_text()


def test_the_name_gives_the_format(cli, dev_file, tmp_path):
    cli("convert", dev_file, tmp_path / "dev.conllx")
    heads = [[s.heads for s in read_corpus(path)] for path in (dev_file, tmp_path / "dev.conllx")]
    assert heads[0] == heads[1]
    assert "--format" in cli("convert", dev_file, tmp_path / "dev.xyz", status=1).stderr


def test_the_name_gives_the_compression(cli, dev_file, tmp_path):
    for suffix in ".gz", ".bz2", ".xz":
        cli("convert", dev_file, path := tmp_path / f"dev.conllu{suffix}")
        assert path.stat().st_size < dev_file.stat().st_size / 2
        assert list(read_corpus(path)) == list(read_corpus(dev_file))
    refusal = cli("convert", dev_file, tmp_path / "a.zip", "--format", "conllu", status=1)
    assert ".zip is not written" in refusal.stderr


def test_a_result_in_the_input_folder_is_not_read_as_input(cli, dev_file, tmp_path):
    (tmp_path / "a.conllu").write_text(dev_file.read_text())
    assert "Warning" not in cli("convert", tmp_path, tmp_path / "all.conllu").stderr
    assert (tmp_path / "all.conllu").read_text() == dev_file.read_text()
    assert "earlier result" in cli("convert", tmp_path, tmp_path / "all.conllu", status=1).stderr


def test_exact_spacing_is_kept(cli, tmp_path):
    rows = [("1", "Owls", r"SpacesAfter=\s\s"), ("2", "hunt", r"SpacesAfter=\n")]
    text = "".join("\t".join([number, form, *"_" * 7, misc]) + "\n" for number, form, misc in rows)
    record = cli("convert", "-", "-", "--format", "cluster-offsets", input=text).stdout
    assert json.loads(record)["text"] == "Owls  hunt\n"
    cli("convert", "-", tmp_path / "a.spacy", input=text)
    assert text in cli("convert", tmp_path / "a.spacy", "-", "--format", "conllu").stdout


@pytest.mark.parametrize(
    "command",
    [
        "convert in/a.conllu in/a.conllu",
        "convert in/a.conllu in --format conllu",
        "convert in in/a.conllu",
        "convert in/a.conllu link.conllu",
        "convert link.conllu in/absent/../a.conllu",
        "convert in/a.conllu hard.conllu",
        "convert b.txt b.ann --format quotes",
        "vote link.conllu hard.conllu --output in/a.conllu",
    ],
)
def test_an_input_is_never_written_over(cli, dev_file, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in").mkdir()
    contents = {"in/a.conllu": dev_file.read_text(), "b.txt": "Go.", "b.ann": "T1\tQuote 0 3\tGo."}
    for name, text in contents.items():
        (tmp_path / name).write_text(text)
    (tmp_path / "link.conllu").symlink_to("in/a.conllu")
    (tmp_path / "hard.conllu").hardlink_to("in/a.conllu")
    assert "is an input" in cli(*command.split(), status=1).stderr
    assert {name: (tmp_path / name).read_text() for name in contents} == contents


@pytest.mark.parametrize("name", MAIN_SCORES)
def test_stock_spacy_trains_and_evaluates_each_config(cli, train_file, dev_file, tmp_path, name):
    for corpus in train_file, dev_file:
        cli("convert", corpus, tmp_path)
    overrides = {f"paths.{split}": str(tmp_path / f"{split}.spacy") for split in ("train", "dev")}
    overrides |= {"nlp.lang": "en", "training.max_epochs": 6}
    train(CONFIGS / f"{name}.cfg", tmp_path / "model", overrides=overrides)
    scores = evaluate(str(tmp_path / "model/model-best"), tmp_path / "dev.spacy")
    assert scores[MAIN_SCORES[name]] > 0.95


def test_the_accurate_config_has_the_presets_settings():
    components = load_config(CONFIGS / "accurate.cfg")["components"]
    for key, value in PRESETS["accurate"].items():
        assert dot_to_object(components, f"esl_{key}") == value


@pytest.mark.parametrize("path", sorted(CONFIGS.glob("*.cfg")), ids=lambda path: path.stem)
def test_each_config_calibrates_whatever_has_confidence(path):
    config = load_config(path, overrides={"paths.dev": "dev.spacy"}, interpolate=True)
    for name in set(config["nlp"]["pipeline"]) - {"esl_senter", "esl_chunker"}:
        assert config["initialize"]["components"][name]["dev"] == "dev.spacy"
