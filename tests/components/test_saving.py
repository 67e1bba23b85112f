import pickle
import shutil

import pytest
import spacy

from spacy_esl.errors import ModelError
from spacy_esl.learn.storage import MAGIC, seal

from .helpers import NAMES, TEXT, analysis


def test_pickle(trained):
    assert analysis(pickle.loads(pickle.dumps(trained))(TEXT)) == analysis(trained(TEXT))


def test_bytes(trained):
    copy = type(trained).from_config(trained.config).from_bytes(trained.to_bytes())
    assert analysis(copy(TEXT)) == analysis(trained(TEXT))


def test_saving_a_loaded_model_changes_no_byte(trained, model_dir, tmp_path):
    trained.to_disk(tmp_path)
    for name in NAMES:
        file = f"{name}/model.esl"
        assert (tmp_path / file).read_bytes() == (model_dir / file).read_bytes()


def test_two_loads_are_independent(trained, nlp):
    expected = analysis(trained(TEXT))
    assert analysis(nlp(TEXT)) == expected
    nlp.get_pipe("esl_tagger").from_bytes(seal({}))
    assert analysis(trained(TEXT)) == expected


def test_an_untrained_pipeline_can_be_saved(tmp_path):
    nlp = spacy.blank("xx")
    nlp.add_pipe("esl_parser")
    nlp.to_disk(tmp_path)
    with pytest.raises(ModelError, match="not trained"):
        spacy.load(tmp_path)(TEXT)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda data: data[:-1], "checksum"),
        (lambda data: data[:99] + bytes([data[99] ^ 1]) + data[100:], "checksum"),
        (lambda data: b"", "not a spacy-esl model"),
        (lambda data: pickle.dumps(list(range(99))), "not a spacy-esl model"),
        (lambda data: MAGIC + b"\x63\0" + data[len(MAGIC) + 2 :], "format 99.*upgrade"),
        (lambda data: seal({"tasks": {"task": {"kind": "oracle"}}}), "unknown task.*upgrade"),
        (lambda data: seal({"tasks": 3}), "malformed"),
    ],
)
def test_a_damaged_or_newer_model_is_refused(model_dir, tmp_path, damage, cause):
    folder = shutil.copytree(model_dir, tmp_path / "model")
    file = folder / "esl_senter/model.esl"
    file.write_bytes(damage(file.read_bytes()))
    with pytest.raises(ModelError, match=f"esl_senter.model.esl.*{cause}"):
        spacy.load(folder)


def test_a_missing_model_file_is_named(tmp_path):
    with pytest.raises(ModelError, match=r"model\.esl"):
        spacy.blank("xx").add_pipe("esl_tagger").from_disk(tmp_path)


def test_another_components_model_is_refused(trained):
    tagger = spacy.blank("xx").add_pipe("esl_tagger")
    with pytest.raises(ModelError, match="esl_tagger"):
        tagger.from_bytes(trained.get_pipe("esl_senter").to_bytes())
