"""spaCy's CPU pipeline: a morphologizer and parser, trained with its stock commands."""

from importlib.metadata import version
from pathlib import Path

from ..harness.cache import cached
from ..harness.experiment import Experiment, Trained
from ..harness.options import given_model
from ..harness.process import Cost, run_module

# By these steps, the score on dev has levelled off.
MAX_STEPS = {"bosque": 4200, "ewt": 4200, "indonesian": 1600}


def train_spacy(treebank: Experiment, max_steps: int | None = None) -> Trained:
    """The best checkpoint from training on gold words, with a Doc for each sentence."""
    if given := given_model(treebank.options, f"{treebank.name}-spacy", is_ours=False):
        return Trained(given)
    folder = treebank.cache_file(f"spacy-{max_steps}" if max_steps else "spacy")
    steps = max_steps or MAX_STEPS[treebank.name]
    inputs = [Path(__file__), version("spacy"), treebank.file("train"), treebank.file("dev"), steps]
    cost = cached(folder, inputs, lambda: _train(treebank, folder, steps))
    return Trained(folder / "model-best", cost)


def _train(treebank: Experiment, folder: Path, max_steps: int) -> Cost:
    folder.mkdir(exist_ok=True)
    config = folder / "config.cfg"
    choices = ["--lang", treebank.lang, "--pipeline", "morphologizer,parser"]
    run_module("spacy", "init", "config", config, "--force", "--optimize", "efficiency", *choices)
    overrides: list[object] = ["--training.max_steps", max_steps]
    overrides += ["--training.eval_frequency", min(200, max_steps - 1)]  # Saving needs a score.
    for split in ("train", "dev"):
        run_module("spacy", "convert", treebank.file(split), folder)
        overrides += [f"--paths.{split}", folder / f"{split}.spacy"]
        overrides += [f"--corpora.{split}.gold_preproc", "true"]
    return run_module("spacy", "train", config, "--output", folder, *overrides)
