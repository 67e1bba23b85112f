"""The corpora of the paper's tasks, and the pipelines trained on them, cached."""

import argparse
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import spacy

from spacy_esl.corpus import Sentence, read_corpus
from spacy_esl.metrics import Counts, count_sentences
from spacy_esl.streaming.annotation import annotate_sentences

from .process import Cost
from .timing import time_pipe
from .treebanks import train_cached


class Recipe(NamedTuple):
    folder: str
    suffix: str
    lang: str
    component: str
    score: str
    arguments: Sequence[str] = ()


GOLD_TAGS = ("--gold-tags",)
FIRST_ORDER = (*GOLD_TAGS, "--set", "parser.tags=pos", "--algorithm", "chu-liu-edmonds")
RECIPES = {
    "mac-morpho": Recipe("pt-mac-morpho", "txt", "pt", "tagger", "tag_acc"),
    "brown": Recipe("en-brown", "txt", "en", "tagger", "tag_acc"),
    "conll2000": Recipe("en-conll2000", "txt", "en", "chunker", "chunks_f", GOLD_TAGS),
    "bosque-chunks": Recipe("pt-bosque-chunks", "txt", "pt", "chunker", "chunks_f", GOLD_TAGS),
    "bosque-trees": Recipe("ud-pt-bosque", "conllu", "pt", "parser", "dep_uas", FIRST_ORDER),
}


@dataclass(frozen=True)
class Corpus:
    name: str
    options: argparse.Namespace

    @property
    def recipe(self) -> Recipe:
        return RECIPES[self.name]

    @property
    def gold_tags(self) -> bool:
        return "--gold-tags" in self.recipe.arguments

    def file(self, split: str) -> Path:
        return self.options.data / self.recipe.folder / f"{split}.{self.recipe.suffix}"

    @cached_property
    def gold(self) -> list[Sentence]:
        return list(read_corpus(self.file(self.options.split)))

    @cached_property
    def n_words(self) -> int:
        return sum(map(len, self.gold))

    def train(self, label: str, *, on_all: bool = False, **settings: str) -> tuple[Path, Cost]:
        """With no dev file, `spacy-esl train` holds out a tenth of train.

        `on_all` learns from train and dev together. Nothing is held out, so no epoch is chosen.
        """
        recipe = self.recipe
        command = ["--lang", recipe.lang, "--components", recipe.component, *recipe.arguments]
        files = [file for file in map(self.file, ("train", "dev")) if file.exists()]
        if on_all:
            joined = self.options.cache / f"{self.name}-all.{recipe.suffix}"
            joined.write_bytes(b"\n".join(file.read_bytes() for file in files))
            files = [joined, files[-1]]
        for option, file in zip(("--train", "--dev"), files, strict=False):
            command += [option, str(file)]
        for key, value in settings.items():
            command += ["--set", f"{recipe.component}.{key}={value}"]
        model = self.options.cache / f"esl-{self.name}-{label}"
        return model, train_cached(model, command, self.options.retrain)

    def count(self, model: Path, known_forms: set[str] | None = None) -> dict[str, Counts]:
        passages = annotate_sentences(spacy.load(model), self.gold, gold_tags=self.gold_tags)
        predicted = [sentence for passage in passages for sentence in passage.sentences()]
        return count_sentences(self.gold, predicted, known_forms)

    def words_a_second(self, model: Path) -> float:
        """Doc in to Doc out, in CPU time."""
        return self.n_words / time_pipe(model, self.gold, gold_tags=self.gold_tags).cpu


def make_parser(description: str | None, corpora: Sequence[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    folders = ", ".join(RECIPES[name].folder for name in corpora if name in RECIPES)
    parser.add_argument("--data", type=Path, required=True, help=f"the folder with {folders}")
    parser.add_argument("--cache", type=Path, default=Path(".cache"), help="for trained models")
    parser.add_argument("--corpora", nargs="+", choices=corpora, default=corpora)
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--retrain", action="store_true", help="train ours again")
    return parser
