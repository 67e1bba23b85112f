"""Trained models, each kept for as long as what made it is unchanged."""

import json
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path

import spacy_esl

from .process import Cost, run_module

PACKAGE = Path(spacy_esl.__file__).parent


def train_cached(model: Path, arguments: Sequence[object]) -> Cost:
    """What `spacy-esl train` cost, which runs unless `model` is from the same code and input."""
    return cached(
        model,
        [PACKAGE, version("spacy"), *arguments],
        lambda: run_module("spacy_esl", "train", *arguments, "--output", model),
    )


def cached(model: Path, inputs: Iterable[object], train: Callable[[], Cost]) -> Cost:
    """What `train` cost, which runs unless `model` was made from inputs with the same digest."""
    record, key = model.with_name(f"{model.name}.json"), digest(inputs)
    if model.exists() and record.exists():
        saved = json.loads(record.read_text("utf-8"))
        if saved.get("digest") == key:
            return Cost(**saved["cost"])
    print(f"Training {model}", file=sys.stderr)
    model.parent.mkdir(parents=True, exist_ok=True)
    record.unlink(missing_ok=True)  # A stopped run may leave a model that it no longer describes.
    cost = train()
    record.write_text(json.dumps({"digest": key, "cost": asdict(cost)}), "utf-8")
    return cost


def digest(inputs: Iterable[object]) -> str:
    """SHA-256 of the inputs. A Path stands for the contents of its file or folder."""
    state = sha256()
    for item in inputs:
        if not isinstance(item, Path):
            state.update(f"{item}\0".encode())
            continue
        for file in filter(Path.is_file, [item, *sorted(item.rglob("*"))]):
            name = file.relative_to(item)
            if "__pycache__" not in name.parts:
                state.update(f"{name.as_posix()}\0".encode() + sha256(file.read_bytes()).digest())
    return state.hexdigest()
