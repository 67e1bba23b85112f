"""The model loader. An input is a list of edits to a saved model, which then loads and predicts."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from hashlib import sha256
from tempfile import TemporaryDirectory
from typing import Any

import spacy
from atheris import FuzzedDataProvider
from spacy.language import Language

from spacy_esl.components.base.state import state_from_bytes
from spacy_esl.errors import EslError
from spacy_esl.learn.storage import HEADER_END, VERSION_END, seal, unseal
from tests.components.helpers import TEXT, assert_well_formed
from tests.test_old_models import FROZEN, unpack

Place = tuple[Any, Any]  # A list or a map, and a key in it.
ODD_VALUES = [None, True, "", b"", -1, 0, 2**31 - 1, 2**40, 1e38, float("nan"), [], {}, [[]]]
MOST_EDITS = 3


class ModelTarget:
    def __init__(self) -> None:
        self.cases = []
        for nlp in _pipelines():
            doc = nlp.make_doc(f'{TEXT} "I won," said Mira. She  smiled.')
            for _, component in nlp.pipeline:
                state = unseal(component.to_bytes())  # type: ignore[attr-defined]
                self.cases.append((component, state, list(_places(state)), doc.copy()))
                doc = component(doc)
        self.seeds = [sha256(bytes([number])).digest() for number in range(64)]

    def run(self, data: bytes) -> None:
        choices = FuzzedDataProvider(data)
        component, state, places, doc = choices.PickValueInList(self.cases)
        with ExitStack() as undo, suppress(EslError):
            if choices.ConsumeIntInRange(0, 7):
                for _ in range(choices.ConsumeIntInRange(1, MOST_EDITS)):
                    container, key = choices.PickValueInList(places)
                    _replace(container, key, _changed(container[key], places, choices), undo)
                file = seal(state)
            else:
                file = _changed_file(seal(state), choices)
            _replace(component.model.attrs, "state", state_from_bytes(file), undo)
            assert_well_formed(component(doc.copy()))


def _pipelines() -> Iterator[Language]:
    for name in FROZEN:
        with TemporaryDirectory() as folder:
            yield spacy.load(unpack(name, folder))
    yield from map(spacy.load, filter(None, os.environ.get("FUZZ_PIPELINES", "").split(os.pathsep)))


def _places(value: Any) -> Iterator[Place]:
    """All of them, but for the middles of long lists and tables."""
    keys = list(value if isinstance(value, dict) else range(len(value)))
    is_record = isinstance(value, dict) and len(keys) < 30
    for key in keys if is_record or len(keys) < 4 else keys[:2] + keys[-1:]:
        yield value, key
        if isinstance(value[key], dict | list):
            yield from _places(value[key])


def _replace(container: Any, key: Any, value: Any, undo: ExitStack) -> None:
    undo.callback(container.__setitem__, key, container[key])
    container[key] = value


def _changed(value: Any, places: list[Place], choices: FuzzedDataProvider) -> Any:
    way = choices.ConsumeIntInRange(0, 9)
    if way == 0:
        return choices.PickValueInList(ODD_VALUES)
    if way == 1:  # A copy, since the value may hold the place that it is put in.
        container, key = choices.PickValueInList(places)
        return unseal(seal({"copy": container[key]}))["copy"]
    if isinstance(value, bytes):
        return _patched(value, choices, keep_length=way > 3)
    if isinstance(value, str):
        return _patched(value.encode(), choices, keep_length=False).decode(errors="replace")
    if isinstance(value, dict | list):
        items = list(value.items() if isinstance(value, dict) else value)
        start, end = (choices.ConsumeIntInRange(0, len(items)) for _ in range(2))
        return type(value)(items[:start] + items[end:])
    if isinstance(value, float):
        return choices.ConsumeFloat()
    return choices.ConsumeInt(choices.ConsumeIntInRange(1, 8))


def _patched(data: bytes, choices: FuzzedDataProvider, *, keep_length: bool) -> bytes:
    start = choices.ConsumeIntInRange(0, len(data))
    patch = choices.ConsumeBytes(choices.ConsumeIntInRange(0, 8))
    if keep_length:
        return (data[:start] + patch + data[start + len(patch) :])[: len(data)]
    return data[:start] + patch + data[choices.ConsumeIntInRange(start, len(data)) :]


def _changed_file(file: bytes, choices: FuzzedDataProvider) -> bytes:
    """Any bytes changed, and mostly the checksum made right again."""
    file = _patched(file, choices, keep_length=choices.ConsumeBool())
    if not choices.ConsumeIntInRange(0, 3):
        return file
    body = file[HEADER_END:]
    return file[:VERSION_END] + sha256(body).digest() + body
