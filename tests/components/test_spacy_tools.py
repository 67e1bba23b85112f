"""What spaCy's own commands and conventions expect of a trainable component."""

import pytest
import spacy.cli
from typer.testing import CliRunner

from ..paths import ROOT
from .helpers import TEXT, examples, tags

CONFIGS = sorted((ROOT / "configs").glob("*.cfg"))


@pytest.fixture(scope="module")
def paths(cli, dev_file, tmp_path_factory):
    corpus = tmp_path_factory.mktemp("docbin") / "dev.spacy"
    cli("convert", dev_file, corpus)
    return ["--paths.train", str(corpus), "--paths.dev", str(corpus)]


def debug(*arguments):
    result = CliRunner().invoke(spacy.cli.app, ["debug", *map(str, arguments)])
    assert result.exit_code == 0, (result.output, result.exception)
    return result.output


@pytest.mark.parametrize("config", CONFIGS, ids=lambda path: path.stem)
def test_each_config_is_complete(config, paths):
    assert "Config is valid" in debug("config", config, *paths)


def test_debug_model_trains_and_predicts(paths):
    quick = [f"--components.esl_{name}.templates=basic" for name in ("tagger", "parser")]
    config = ROOT / "configs/tagger_parser.cfg"
    assert "model looks good" in debug("model", config, "esl_parser", *paths, *quick)


def test_debug_data_reads_the_corpus(paths):
    config, quick = ROOT / "configs/tagger.cfg", "--components.esl_tagger.templates=basic"
    result = CliRunner().invoke(spacy.cli.app, ["debug", "data", str(config), *paths, quick])
    assert "Pipeline can be initialized with data" in result.output
    assert "Summary" in result.output


def test_labels_may_be_added_before_training():
    nlp = spacy.blank("xx")
    tagger = nlp.add_pipe("esl_tagger", config={"templates": "basic"})
    assert [tagger.add_label(label) for label in ("NOUN", "RARE", "NOUN")] == [1, 1, 0]
    nlp.initialize(lambda: examples(nlp))
    assert tagger.add_label("VERB") == 0
    assert tagger.labels.count("NOUN") == tagger.labels.count("RARE") == 1


def test_the_model_can_be_excluded_from_saving_and_loading(nlp, tmp_path):
    tagger, before = nlp.get_pipe("esl_tagger"), tags(nlp(TEXT))
    untrained = spacy.blank("en").add_pipe("esl_tagger")
    assert tagger.to_bytes(exclude=["model"]) == untrained.to_bytes()
    assert not untrained.from_bytes(tagger.to_bytes(), exclude=["model"]).is_initialized
    tagger.to_disk(tmp_path, exclude=["model"])
    assert not untrained.from_disk(tmp_path).is_initialized
    tagger.from_disk(tmp_path, exclude=["model"])
    assert tags(nlp(TEXT)) == before
