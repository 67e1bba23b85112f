"""The command line of a recipe, and the end of its run."""

from argparse import ArgumentParser
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from spacy.language import Language

from spacy_esl.corpus import Sentence
from spacy_esl.evaluation import evaluate
from spacy_esl.pipelines.saving import save_pipeline

from ..package import ship
from .steps import Builder

TREE_SCORES = ("token_f", "sents_f", "pos_acc", "morph_acc", "dep_uas", "dep_las")


def argument_parser(description: str | None, folders: Sequence[str]) -> ArgumentParser:
    parser = ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, required=True, help=f"holds {', '.join(folders)}")
    parser.add_argument(
        "--silver", type=Path, help="a .conllu.gz file to keep model-labelled text in, and to reuse"
    )
    parser.add_argument("--output", type=Path, help="by default, its folder in pipelines")
    return parser


def scores_on(
    nlp: Language, test: Sequence[Sentence], *names: str, raw: bool = False
) -> dict[str, float]:
    """The named scores, from gold words or from the `raw` text."""
    scores = evaluate(nlp, test, raw=raw)
    return {name: round(scores[name], 4) for name in names if name in scores}


def finish(name: str, builder: Builder, meta: Mapping[str, Any], output: Path | None) -> None:
    """Save the trained pipeline as a package."""
    with TemporaryDirectory() as folder:
        save_pipeline(builder.nlp, folder, builder.forms)
        ship(name, Path(folder), meta, output)
