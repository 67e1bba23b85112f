"""spaCy's CPU pipeline, trained with its stock commands and kept in a cache."""

from dataclasses import asdict
from pathlib import Path

import srsly

from .process import Cost, run_module


def train_spacy(treebank: Path, lang: str, cache: Path, max_steps: int = 0) -> tuple[Path, Cost]:
    """Train a morphologizer and parser on gold words, a sentence a Doc, until dev stalls.

    `max_steps`, if not 0, stops it sooner.
    """
    folder = cache / f"spacy-{treebank.name}"
    receipt = folder / "cost.json"
    if not receipt.exists():
        folder.mkdir(parents=True, exist_ok=True)
        config = folder / "config.cfg"
        run_module(
            *("spacy", "init", "config", config, "--force", "--lang", lang),
            *("--pipeline", "morphologizer,parser", "--optimize", "efficiency"),
        )
        overrides: list[object] = ["--training.max_steps", max_steps] if max_steps else []
        for split in ("train", "dev"):
            run_module("spacy", "convert", treebank / f"{split}.conllu", folder)
            overrides += [f"--paths.{split}", folder / f"{split}.spacy"]
            overrides += [f"--corpora.{split}.gold_preproc", "true"]
        cost = run_module("spacy", "train", config, "--output", folder, *overrides)
        srsly.write_json(receipt, asdict(cost))
    return folder / "model-best", Cost(**srsly.read_json(receipt))
