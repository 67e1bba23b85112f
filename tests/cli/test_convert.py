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
