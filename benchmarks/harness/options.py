"""The options that benchmarks share."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from corpora.table import CORPORA

BUNDLE = "bundle"
MODEL_HELP = f"""a pipeline to use in place of training one. NAME is {BUNDLE}, or a model's name in
the cache, such as bosque-fast or bosque-spacy. With no NAME, it stands for each of our models"""


class GivenModel(NamedTuple):
    name: str
    path: Path


def add_data_options(
    parser: ArgumentParser, corpora: Collection[str] = (), default: Collection[str] | None = None
) -> None:
    """Add --corpora too if there are any to choose from. By default, all are chosen."""
    parser.add_argument("--data", type=Path, required=True, help="has a folder for each corpus")
    parser.add_argument("--split", choices=("dev", "test"), default="test", help="to score")
    parser.add_argument("--cache", type=Path, default=Path(".cache"), help="for trained models")
    parser.add_argument(
        "--model",
        dest="models",
        type=_parse_model,
        action="append",
        default=[],
        metavar="[NAME=]DIR",
        help=MODEL_HELP,
    )
    if corpora:
        chosen = list(corpora if default is None else default)
        parser.add_argument("--corpora", nargs="+", choices=corpora, default=chosen)


def given_model(options: Namespace, name: str, *, is_ours: bool = True) -> Path | None:
    """The pipeline that --model puts in this model's place, if any."""
    paths = dict(options.models)
    return paths.get(name, paths.get("") if is_ours else None)


def bundle(options: Namespace) -> str:
    """What `spacy_esl.load` and `pretrained` take for the English pipeline."""
    return str(given_model(options, BUNDLE) or "en")


def _parse_model(text: str) -> GivenModel:
    name, _, folder = text.rpartition("=")
    if name not in ("", BUNDLE) and not name.startswith(tuple(f"{each}-" for each in CORPORA)):
        raise ArgumentTypeError(f"{name!r} is neither {BUNDLE} nor CORPUS-MODEL")
    if not Path(folder, "config.cfg").is_file():
        raise ArgumentTypeError(f"{folder} is not a saved pipeline")
    return GivenModel(name, Path(folder))
