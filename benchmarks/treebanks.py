"""The treebanks that parsers are measured on, and the pipelines trained on them, cached."""

import argparse
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import srsly

from .process import Cost, run_module
from .spacy_peer import train_spacy

# Each one's folder, its language, and the steps that spaCy may take, by when dev has levelled off.
TREEBANKS = {
    "bosque": ("ud-pt-bosque", "pt", 4200),
    "ewt": ("ud-en-ewt", "en", 4200),
    "indonesian": ("ud-id-gsd", "id", 1600),
}


@dataclass(frozen=True)
class Treebank:
    name: str
    options: argparse.Namespace

    @property
    def folder(self) -> Path:
        return self.options.data / TREEBANKS[self.name][0]

    @property
    def lang(self) -> str:
        return TREEBANKS[self.name][1]

    def file(self, split: str | None = None) -> Path:
        """By default, the split that is being scored."""
        return self.folder / f"{split or self.options.split}.conllu"

    def spacy(self) -> tuple[Path, Cost]:
        return train_spacy(self.folder, self.lang, self.options.cache, TREEBANKS[self.name][2])

    def preset(self, preset: str) -> tuple[Path, Cost]:
        return self.train(preset, "--components", "tagger,parser", "--preset", preset)

    def train(
        self, label: str, *arguments: object, corpus: Path | None = None
    ) -> tuple[Path, Cost]:
        model = self.options.cache / f"esl-{self.folder.name}-{label}"
        files = "--train", corpus or self.file("train"), "--dev", self.file("dev")
        command = "--lang", self.lang, *files, *arguments
        return model, train_cached(model, command, self.options.retrain)


def train_cached(model: Path, arguments: Sequence[object], retrain: bool) -> Cost:
    """Run `spacy-esl train`, unless `model` is the result of the same command."""
    receipt = model.with_name(f"{model.name}.json")
    command = ["train", *map(str, arguments)]
    cached = srsly.read_json(receipt) if receipt.exists() and model.exists() else {}
    if retrain or cached.get("command") != command:
        cost = run_module("spacy_esl", *command, "--output", model)
        cached = {"command": command, "cost": asdict(cost)}
        srsly.write_json(receipt, cached)
    return Cost(**cached["cost"])


def make_parser(description: str | None, treebanks: Sequence[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    folders = ", ".join(folder for folder, _, _ in TREEBANKS.values())
    parser.add_argument("--data", type=Path, required=True, help=f"the folder with {folders}")
    parser.add_argument("--cache", type=Path, default=Path(".cache"), help="for trained pipelines")
    parser.add_argument("--treebanks", nargs="+", choices=TREEBANKS, default=treebanks)
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--retrain", action="store_true", help="train ours again, but not spaCy's")
    return parser


def print_table(title: str, columns: dict[str, dict[str, str]]) -> None:
    """Markdown, from each column's cells by row."""
    names = dict.fromkeys(name for cells in columns.values() for name in cells)
    rows = [[title, *columns]]
    rows += [[name, *(cells.get(name, "") for cells in columns.values())] for name in names]
    first, *widths = (max(map(len, cells)) for cells in zip(*rows, strict=True))
    rows.insert(1, ["-" * first, *("-" * (width - 1) + ":" for width in widths)])
    for name, *cells in rows:
        print("|", " | ".join([name.ljust(first), *map(str.rjust, cells, widths)]), "|")
    print(flush=True)


def percentages(scores: dict[str, float], titles: dict[str, str]) -> dict[str, str]:
    return {title: f"{100 * scores[name]:.2f}" for name, title in titles.items() if name in scores}
