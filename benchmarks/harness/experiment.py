"""A corpus as one run sees it: its files, its gold sentences and the models trained on it."""

from argparse import Namespace
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from math import nan
from pathlib import Path
from typing import NamedTuple

from corpora.table import CORPORA
from spacy_esl.corpus import Sentence, read_corpus

from .cache import train_cached
from .options import given_model
from .process import Cost

PARSED_TREEBANKS = ("bosque", "ewt", "indonesian")
NOT_MEASURED = Cost(wall_seconds=nan, cpu_seconds=nan, peak_megabytes=nan)


class Trained(NamedTuple):
    model: Path
    cost: Cost = NOT_MEASURED


@dataclass(frozen=True)
class Experiment:
    name: str  # In the table of corpora.
    options: Namespace

    @property
    def lang(self) -> str:
        return CORPORA[self.name].lang

    @property
    def title(self) -> str:
        return f"{self.name} {self.options.split}"

    def has(self, split: str) -> bool:
        return split in CORPORA[self.name].files

    def file(self, split: str | None = None) -> Path:
        """The split's path; by default, that of the split being scored."""
        split = split or self.options.split
        if not self.has(split):
            raise SystemExit(f"Error: {self.name} has no {split} split.")
        path = CORPORA[self.name].path(self.options.data, split)
        if not path.exists():
            raise SystemExit(f"Error: there is no {path}.")
        return path

    def readable_file(self, split: str) -> Path:
        """The split in a format that `spacy-esl train` reads. Some corpora need converting."""
        return self.file(split)

    def cache_file(self, name: str) -> Path:
        self.options.cache.mkdir(parents=True, exist_ok=True)
        return self.options.cache / f"{self.name}-{name}"

    @cached_property
    def sentences(self) -> list[Sentence]:
        return list(read_corpus(self.file()))

    @cached_property
    def n_words(self) -> int:
        return sum(map(len, self.sentences))

    def train(self, label: str, *arguments: object, corpus: Path | None = None) -> Trained:
        """The result of `spacy-esl train` with these arguments, on `corpus` or the train split."""
        if given := given_model(self.options, f"{self.name}-{label}"):
            return Trained(given)
        command = ["--lang", self.lang, "--train", corpus or self.readable_file("train")]
        if self.has("dev"):
            command += ["--dev", self.readable_file("dev")]
        model = self.cache_file(label)
        return Trained(model, train_cached(model, [*command, *arguments]))

    def preset(self, preset: str) -> Trained:
        """A tagger and parser."""
        return self.train(preset, "--components", "tagger,parser", "--preset", preset)


def component_arguments(component: str, settings: Mapping[str, str]) -> list[str]:
    """The arguments that train one component with these settings."""
    arguments = ["--components", component]
    for key, value in settings.items():
        arguments += ["--set", f"{component}.{key}={value}"]
    return arguments
