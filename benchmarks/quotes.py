"""Quotations and their speakers in PolNeAR, German news and LitBank, and what finding them costs.

Each corpus trains `spacy-esl train --components quotes` with its default settings.
"""

import time
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import spacy
import srsly
from spacy.language import Language
from spacy.tokens import Doc, DocBin

import spacy_esl
from bundle.en.quotations import quotation_docs
from corpora.quotations import READERS, Article
from spacy_esl.corpus.formats.quotations import make_doc
from spacy_esl.corpus.raw_text import TextReader
from spacy_esl.metrics import Counts
from spacy_esl.metrics.quotes import count_quotations
from spacy_esl.quotation import DIRECT, LEAST_OVERLAP, Quotation, overlap

from .harness.experiment import Experiment, Trained, component_arguments
from .harness.options import add_data_options, bundle
from .harness.report import Figure, Results, Table

CORPORA = ("polnear", "german-news", "litbank-quotes")
TITLES = {
    "direct_quote_spans": "Direct, span F1",
    "direct_quotes": "Direct, pair F1",
    "quote_spans": "All, span F1",
    "quotes": "All, pair F1",
}
SETTINGS: dict[str, dict[str, str]] = {"efi": {}, "basic": {"templates": "basic"}}
N_ROUNDS = 3


class QuoteExperiment(Experiment):
    score = "direct_quotes"

    @cached_property
    def gold(self) -> list[Article]:
        return list(READERS[self.name](self.file()))

    def readable_file(self, split: str) -> Path:
        converted = self.cache_file(f"{split}.jsonl")
        articles = READERS[self.name](self.file(split))
        srsly.write_jsonl(converted, (article.as_record() for article in articles))
        return converted

    def train_component(self, label: str, **settings: str) -> Trained:
        return self.train(f"quotes-{label}", *component_arguments("quotes", settings))

    def count(self, model: Path | str) -> dict[str, Counts]:
        """From raw text."""
        docs = spacy_esl.load(str(model)).pipe(article.text for article in self.gold)
        return count_quotations([each.key for each in self.gold], map(_found, docs))

    def words_a_second(self, model: Path) -> float:
        nlp = spacy.load(model)
        docs = [nlp.make_doc(article.text) for article in self.gold]
        started = time.process_time()
        return sum(map(len, nlp.pipe(docs))) / (time.process_time() - started)


class BundleCorpusExperiment(QuoteExperiment):
    """Trains on the bundled model's corpus in place of its own."""

    def readable_file(self, split: str) -> Path:
        train, dev = quotation_docs(self.options.data, spacy.blank("en").vocab)
        path = self.cache_file(f"bundle-{split}.spacy")
        DocBin(docs=train if split == "train" else dev).to_disk(path)
        return path

    def train_component(self, label: str, **settings: str) -> Trained:
        return super().train_component(f"bundle-{label}", **settings)


def _found(doc: Doc) -> list[Quotation]:
    return [quote.in_characters() for quote in doc._.quotes]


def news_scores(corpus: QuoteExperiment, model: Path | str) -> dict[str, float]:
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
        docs = list(nlp.pipe(docs, disable=[] if clusters == "predicted" else ["esl_coref"]))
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
    given = list(book.key.clusters) if clusters.endswith("gold") else []
    if clusters == "narration's gold":
        parts = [part for each in spans for part in each.parts]
        given = [
            [mention for mention in cluster if not any(overlap(mention, part) for part in parts)]
            for cluster in given
        ]
    return make_doc(TextReader(nlp.vocab), book.text, spans, given)


def time_share(model: str, texts: Sequence[str]) -> float:
    """The CPU time of `esl_quotes` over that of the rest of the bundled pipeline, on raw text."""
    rest, own = [], []
    for _ in range(N_ROUNDS):
        nlp = spacy_esl.load(model)  # Afresh, so that no cache holds these words.
        nlp('"Warm up," she said.')
        started = time.process_time()
        docs = list(nlp.pipe(texts, disable=["esl_quotes"]))
        middle = time.process_time()
        list(nlp.get_pipe("esl_quotes").pipe(docs))  # type: ignore[attr-defined]
        rest.append(middle - started)
        own.append(time.process_time() - middle)
    return min(own) / min(rest)


def report(corpus: QuoteExperiment, models: dict[str, Path | str]) -> Table:
    columns = {}
    for label, model in models.items():
        if corpus.name == "litbank-quotes":
            scores = fiction_scores(corpus.gold, model, corpus.options.coref)
        else:
            scores = news_scores(corpus, model)
        columns[label] = {title: Figure(100 * value, ".1f") for title, value in scores.items()}
    return Table(corpus.title, columns)


def add_options(parser: ArgumentParser) -> None:
    add_data_options(parser)
    parser.add_argument("--corpora", nargs="*", choices=CORPORA, default=CORPORA)
    parser.add_argument("--templates", nargs="+", choices=SETTINGS, default=list(SETTINGS))
    parser.add_argument("--coref", default="en", help="the pipeline whose resolver LitBank gets")
    parser.add_argument("--bundled", action="store_true", help="score and time the bundled model")
    parser.add_argument(
        "--bundle-corpus", action="store_true", help="train on its corpus, and score on PolNeAR"
    )


def run(options: Namespace) -> Results:
    def trained(corpus: QuoteExperiment) -> dict[str, Path | str]:
        return {
            key: corpus.train_component(key, **SETTINGS[key]).model for key in options.templates
        }

    for name in options.corpora:
        corpus = QuoteExperiment(name, options)
        yield report(corpus, trained(corpus))
    if options.bundle_corpus:
        corpus = BundleCorpusExperiment("polnear", options)
        yield report(corpus, trained(corpus))
        yield "Those models were trained on the bundled model's corpus."
    if options.bundled:
        for name in "polnear", "litbank-quotes":
            corpus = QuoteExperiment(name, options)
            yield report(corpus, {"bundled": bundle(options)})
            share = time_share(bundle(options), [article.text for article in corpus.gold])
            yield f"esl_quotes adds {share:.1%} to the bundled pipeline's time on {name}."
