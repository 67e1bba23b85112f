"""Models whose checksum is right, and whose content is not."""

import os
import random
import re
import shutil
from contextlib import contextmanager

import pytest

import spacy_esl
from spacy_esl.components.base.state import state_from_bytes
from spacy_esl.errors import EslError, ModelError
from spacy_esl.learn.storage import seal, unseal
from spacy_esl.pipelines.saving import load_pipeline

from ..components.helpers import TEXT, assert_well_formed

N_CHANGES = int(os.environ.get("SPACY_ESL_CHANGES", "60"))  # For each component, of thousands.
WRONG_VALUES = [None, "", "x", b"x", -1, 0, 1, 2**31 - 1, 2**40, -1e30, float("nan"), [], {}, [[]]]


def places(value, path=()):
    """Each container and key in a state, under a name that its like in other tasks share."""
    is_record = isinstance(value, dict) and len(value) < 16
    keys = list(value if isinstance(value, dict) else range(len(value)))
    if is_record and ("kind" in value or "weights" in value):
        path = (str(value.get("kind")),)
    for key in keys if is_record else keys[:2] + keys[-2:]:
        inner = (*path, key if is_record and len(path) < 3 else None)
        yield inner, (value, key)
        if isinstance(value[key], dict | list):
            yield from places(value[key], inner)


def wrong_values(value, rng):
    yield from WRONG_VALUES
    if isinstance(value, bytes | list | str):
        yield from (value[:-1], value[: len(value) // 2], value[::-1], value * 2)
    if isinstance(value, bytes):
        yield from (rng.randbytes(len(value)), b"\xff" * len(value), bytes(len(value)))
    if isinstance(value, dict):
        yield dict(list(value.items())[1:])
    if isinstance(value, int | float):
        yield from (value + 1, value - 1, value * 2, -value)


@contextmanager
def replaced(container, key, value):
    original, container[key] = container[key], value
    try:
        yield
    finally:
        container[key] = original


def test_an_altered_model_works_or_names_its_file(pipeline):
    rng, n_refused = random.Random(0), 0
    doc = pipeline.make_doc(f'{TEXT} "I won," said Mira. She  smiled.')
    for _, component in pipeline.pipeline:
        state = unseal(component.to_bytes())
        changes = [
            (container, key, new)
            for container, key in dict(places(state)).values()
            for new in wrong_values(container[key], rng)
        ]
        for container, key, new in rng.sample(changes, min(N_CHANGES, len(changes))):
            with replaced(container, key, new):
                data = seal(state)
            try:
                altered = state_from_bytes(data, "altered.esl")
                with replaced(component.model.attrs, "state", altered):
                    assert_well_formed(component(doc.copy()))
            except EslError as error:
                # A model may ask for any column or feature, and is then told that it is missing.
                assert re.search("altered.esl|needs token|The feature", str(error)), (key, new)
                n_refused += 1
        doc = component(doc)
    assert n_refused


def test_the_command_names_a_model_that_fails_only_in_use(annotate, model_dir, tmp_path):
    file = shutil.copytree(model_dir, tmp_path / "model") / "esl_parser/model.esl"
    state = unseal(file.read_bytes())
    state["tasks"]["task"]["facts"]["reach"] = 0
    file.write_bytes(seal(state))
    result = annotate("--model", tmp_path / "model", "--workers", 2, input=TEXT, status=1)
    assert result.stderr.startswith(f"Error: The model from {file} failed")


@pytest.mark.parametrize(
    "file",
    [
        *("config.cfg", "meta.json", "tokenizer", "esl_parser/model.esl"),
        *("vocab/strings.json", "vocab/lookups.bin", "vocab/vectors", "vocab/vectors.cfg"),
    ],
)
def test_any_file_that_is_cut_short_is_named(model_dir, tmp_path, file):
    folder = shutil.copytree(model_dir, tmp_path / "model")
    data = (folder / file).read_bytes()
    (folder / file).write_bytes(data[: min(len(data) // 2, 60)])
    for load in spacy_esl.load, load_pipeline:
        with pytest.raises(ModelError) as error:
            load(str(folder))
        assert str(folder / file) in str(error.value)


def test_another_models_calibration_is_named(model_dir, tmp_path):
    folder = shutil.copytree(model_dir, tmp_path / "model")
    file = folder / "esl_tagger/calibration.json"
    shutil.copy(folder / "esl_parser/calibration.json", file)
    with pytest.warns(UserWarning, match=re.escape(f"{file} was made for another model")):
        load_pipeline(str(folder))


def test_another_components_model_is_named(model_dir, tmp_path):
    folder = shutil.copytree(model_dir, tmp_path / "model")
    file = folder / "esl_tagger/model.esl"
    shutil.copy(folder / "esl_parser/model.esl", file)
    (folder / "esl_tagger/calibration.json").unlink()
    for load in spacy_esl.load, load_pipeline:
        with pytest.raises(ModelError, match=re.escape(f"{file}: esl_tagger cannot use")):
            load(str(folder))


@pytest.mark.parametrize("length", [0, 1, 3])
def test_a_list_of_the_wrong_length_is_not_read_past_its_end(english, length):
    component = english.get_pipe("esl_quotes")
    state = unseal(component.to_bytes())
    state["tasks"]["task"]["facts"]["cue_scale"] = [1.0] * length
    altered = state_from_bytes(seal(state), "altered.esl")
    doc = english('"I won," said Mira.')
    with replaced(component.model.attrs, "state", altered), pytest.raises(ModelError):
        component(doc)
