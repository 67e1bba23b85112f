"""Quotations and their speakers in PolNeAR, German news and LitBank, and what finding them costs.

Each corpus trains `spacy-esl train --components quotes` with its default settings. "bundle" trains
on the bundled model's corpus and is scored on PolNeAR, as is the bundled model itself.
"""

import argparse
import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import spacy
import srsly
from spacy.language import Language
from spacy.tokens import Doc, DocBin

import spacy_esl
from bundle.quotations import quotation_docs
from corpora.quotations import READERS, Article
from spacy_esl.corpus.quote_records import make_doc
from spacy_esl.corpus.raw_text import TextReader
from spacy_esl.metrics import Counts
from spacy_esl.metrics.quotes import count_quotations
from spacy_esl.quotation import DIRECT, LEAST_OVERLAP, Quotation, overlap

from .corpora import Recipe
from .process import Cost
from .treebanks import print_table, train_cached

RECIPES = {
    "polnear": Recipe("en-polnear", "jsonl", "en", "quotes", "direct_quotes"),
    "german": Recipe("de-news-quotes", "jsonl", "de", "quotes", "direct_quotes"),
    "litbank": Recipe("en-litbank", "jsonl", "en", "quotes", "quotes"),
    "bundle": Recipe("en-polnear", "spacy", "en", "quotes", "direct_quotes"),
}
TITLES = {
    "direct_quote_spans": "Direct, span F1",
    "direct_quotes": "Direct, pair F1",
    "quote_spans": "All, span F1",
    "quotes": "All, pair F1",
}
N_ROUNDS = 3


@dataclass(frozen=True)
class QuoteCorpus:
    """As `corpora.Corpus`, for whole texts."""

    name: str
    options: argparse.Namespace

    @property
    def recipe(self) -> Recipe:
        return RECIPES[self.name]

    @cached_property
    def gold(self) -> list[Article]:
        read = READERS["polnear" if self.name == "bundle" else self.name]
        return list(read(self.options.data, self.options.split))

    @cached_property
    def files(self) -> list[Path]:
        """Train and dev, in a format that the command reads."""
        data, splits, suffix = self.options.data, ("train", "dev"), self.recipe.suffix
        paths = [self.options.cache / f"{self.name}-{split}.{suffix}" for split in splits]
        self.options.cache.mkdir(parents=True, exist_ok=True)
        if self.name == "bundle":
            for path, docs in zip(
                paths, quotation_docs(data, spacy.blank("en").vocab), strict=True
            ):
                DocBin(docs=docs).to_disk(path)
        else:
            for path, split in zip(paths, splits, strict=True):
                srsly.write_jsonl(path, (a.as_record() for a in READERS[self.name](data, split)))
        return paths

    def train(self, label: str, **settings: str) -> tuple[Path, Cost]:
        command: list[object] = ["--lang", self.recipe.lang, "--components", "quotes"]
        command += ["--train", self.files[0], "--dev", self.files[1]]
        for key, value in settings.items():
            command += ["--set", f"quotes.{key}={value}"]
        model = self.options.cache / f"esl-{self.name}-quotes-{label}"
        return model, train_cached(model, command, self.options.retrain)

    def count(self, model: Path | str) -> dict[str, Counts]:
        """From raw text."""
        docs = spacy_esl.load(str(model)).pipe(article.text for article in self.gold)
        return count_quotations([each.key for each in self.gold], map(_found, docs))

    def words_a_second(self, model: Path) -> float:
        nlp = spacy.load(model)
        docs = [nlp.make_doc(article.text) for article in self.gold]
        started = time.process_time()
        return sum(map(len, nlp.pipe(docs))) / (time.process_time() - started)


def _found(doc: Doc) -> list[Quotation]:
    return [quote.in_characters() for quote in doc._.quotes]


def news_scores(corpus: QuoteCorpus, model: Path | str) -> dict[str, float]:
    counts = corpus.count(model)
    return {title: counts[name].f for name, title in TITLES.items()}


def fiction_scores(books: Sequence[Article], model: Path | str, coref: str) -> dict[str, float]:
    """A speaker is right if it is a mention of the right entity."""
    nlp, keys = spacy_esl.load(str(model)), [book.key for book in books]
    if "esl_coref" not in nlp.pipe_names:
        nlp.add_pipe("esl_coref", before="esl_quotes", config={"pretrained": coref})

    def count(docs: Sequence[Doc], least: float = 1) -> dict[str, Counts]:
        return count_quotations(keys, map(_direct_parts, docs), least)

    def from_text(*disabled: str) -> dict[str, Counts]:
        return count(list(nlp.pipe((book.text for book in books), disable=disabled)))

    plain, resolved = from_text("esl_coref"), from_text()
    scores = {"Exact span F1": plain["quote_spans"].f, "Pair F1": plain["quotes"].f}
    scores["Pair F1, predicted coreference"] = resolved["quotes"].f
    component: Any = nlp.get_pipe("esl_quotes")
    component.overwrite = False
    for clusters in ("gold", "narration's gold", "predicted", "no"):
        docs = [_with_gold_quotations(nlp, book, clusters) for book in books]
        docs = list(nlp.pipe(docs, disable=["esl_coref"] * (clusters != "predicted")))
        accuracy = count(docs, LEAST_OVERLAP)["quotes"].recall
        scores[f"Speaker accuracy, gold quotations, {clusters} coreference"] = accuracy
    return scores


def _direct_parts(doc: Doc) -> list[Quotation]:
    """LitBank marks only direct speech, and has each part as a quotation."""
    direct = (each for each in _found(doc) if each.type == DIRECT)
    return [each._replace(parts=(part,)) for each in direct for part in each.parts]


def _with_gold_quotations(nlp: Language, book: Article, clusters: str) -> Doc:
    """The narration's clusters leave out "I" and "you" in speech, which give much away."""
    spans = [Quotation(each.parts, each.type) for each in book.key.quotations]
    parts = [part for each in spans for part in each.parts] * (clusters == "narration's gold")
    given = [
        [mention for mention in cluster if not any(overlap(mention, part) for part in parts)]
        for cluster in book.key.clusters * clusters.endswith("gold")
    ]
    return make_doc(TextReader(nlp.vocab), book.text, spans, given)


def time_share(texts: Sequence[str]) -> float:
    """The CPU time of `esl_quotes` over that of the rest of the bundled pipeline, on raw text."""
    rest, own = [], []
    for _ in range(N_ROUNDS):
        nlp = spacy_esl.load("en")  # Afresh, so that no cache holds these words.
        nlp('"Warm up," she said.')
        started = time.process_time()
        docs = list(nlp.pipe(texts, disable=["esl_quotes"]))
        middle = time.process_time()
        list(nlp.get_pipe("esl_quotes").pipe(docs))  # type: ignore[attr-defined]
        rest.append(middle - started)
        own.append(time.process_time() - middle)
    return min(own) / min(rest)


def report(corpus: QuoteCorpus, models: dict[str, Path | str]) -> None:
    columns = {}
    for label, model in models.items():
        if corpus.name == "litbank":
            scores = fiction_scores(corpus.gold, model, corpus.options.coref)
        else:
            scores = news_scores(corpus, model)
        columns[label] = {title: f"{100 * value:.1f}" for title, value in scores.items()}
    print_table(f"{corpus.name} {corpus.options.split}", columns)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder with the corpora")
    parser.add_argument("--cache", type=Path, default=Path(".cache"), help="for trained models")
    parser.add_argument("--corpora", nargs="*", choices=RECIPES, default=list(RECIPES))
    parser.add_argument(
        "--templates", nargs="+", choices=("efi", "basic"), default=("efi", "basic")
    )
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--retrain", action="store_true", help="train ours again")
    parser.add_argument("--coref", default="en", help="the pipeline whose resolver LitBank gets")
    parser.add_argument("--bundled", action="store_true", help="score and time the bundled model")
    options = parser.parse_args()
    settings: dict[str, dict[str, str]] = {"efi": {}, "basic": {"templates": "basic"}}
    for corpus in (QuoteCorpus(name, options) for name in options.corpora):
        report(
            corpus, {name: corpus.train(name, **settings[name])[0] for name in options.templates}
        )
    for corpus in (
        QuoteCorpus(name, options) for name in ("polnear", "litbank") if options.bundled
    ):
        report(corpus, {"bundled": "en"})
        share = time_share([article.text for article in corpus.gold])
        print(f"esl_quotes adds {share:.1%} to the bundled pipeline's time on {corpus.name}.\n")


if __name__ == "__main__":
    main()
