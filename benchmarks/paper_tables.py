"""The paper's Tables 1 to 4: basic, quadratic, hand-written and induced templates side by side.

See Fernandes and Milidiú, "Entropy-Guided Feature Induction for Structure Learning".
Each task is trained with each source of templates. To add one, give it an experiment and a `Row`.
"""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping, Sequence
from math import nan
from typing import NamedTuple

import spacy

from spacy_esl.metrics import bootstrap_difference

from .coreference import CorefExperiment
from .harness.options import add_data_options
from .harness.report import Figure, Results, Table
from .harness.sentence_tasks import SentenceExperiment
from .peers import written_templates
from .quotes import QuoteExperiment

GENERATORS = ("basic", "quadratic", "written", "efi")


class Row(NamedTuple):
    written: Sequence[str]
    quadratic_epochs: int  # Its thousands of templates make an epoch slow.
    published: Mapping[str, float]  # By generator.
    best_cited: float | None  # The paper's "state of the art".
    caveat: str  # How our data differs from the paper's.


ROWS = {
    "mac-morpho": Row(
        written_templates.TAGGING,
        quadratic_epochs=2,
        published={"efi": 97.12},
        best_cited=96.94,
        caveat="Version 1's official test set. The paper does not give its split, and may have "
        "trained on dev too.",
    ),
    "brown": Row(
        written_templates.TAGGING,
        quadratic_epochs=2,
        published={"efi": 96.72},
        best_cited=96.83,
        caveat="Our own split by file, with 190 tags. The paper's split is unknown.",
    ),
    "conll2000": Row(
        written_templates.CHUNKING,
        quadratic_epochs=5,
        published={"quadratic": 93.48, "efi": 94.12},
        best_cited=94.21,
        caveat="The same test set and given tags. We hold out a tenth of train. The paper decodes "
        "by Viterbi, and its quadratic figure is a kernel's.",
    ),
    "bosque-chunks": Row(
        written_templates.CHUNKING,
        quadratic_epochs=5,
        published={"quadratic": 86.67, "efi": 87.72},
        best_cited=87.46,
        caveat="Chunks derived by rule from Bosque 7.4, with gold tags. The paper's file is "
        "another, harder one: compare only the differences.",
    ),
    "bosque": Row(
        written_templates.PARSING,
        quadratic_epochs=1,
        published={"written": 90.06, "efi": 90.28},
        best_cited=93.03,
        caveat="UAS on UD Bosque with gold UPOS alone and punctuation scored. The paper has the "
        "CoNLL-X trees, and reaches 92.66 with two more basic features: compare only the "
        "differences.",
    ),
    "german-news": Row(
        written_templates.QUOTING,
        quadratic_epochs=4,
        published={"efi": 76.80},
        best_cited=71.26,
        caveat="Direct quotations with their speakers in German news, from raw text. The paper's "
        "corpus is GloboQuotes, which gives entities and coreference: compare only the "
        "differences.",
    ),
    "ontogum": Row(
        written_templates.LINKING,
        quadratic_epochs=1,
        published={},
        best_cited=None,
        caveat="The paper's Table 4 has efi 8.54 above basic, on the dev set of CoNLL-2012. Here "
        "basic templates also find the mentions, and written ones only link them.",
    ),
}
NOTES = """\
Intervals are 95%, from a paired bootstrap over sentences or documents. Speed is one run in CPU
time, Doc in to Doc out."""


def compare(
    corpus: SentenceExperiment | QuoteExperiment | CorefExperiment, generators: Sequence[str]
) -> Results:
    row, columns, counts = ROWS[corpus.name], {}, {}
    settings = {
        "basic": {"templates": "basic"},
        "quadratic": {"templates": "quadratic", "model.epochs": str(row.quadratic_epochs)},
        "written": {"templates": json.dumps(list(row.written))},
        "efi": {},
    }
    for name in generators:
        model, cost = corpus.train_component(name, **settings[name])
        counts[name] = corpus.count(model)[corpus.score]
        component = spacy.load(model).pipeline[-1][1]
        columns[name] = {
            "Score": Figure(100 * counts[name].f, ".2f"),
            "Published": Figure(row.published.get(name, nan), ".2f"),
            "Templates": Figure(sum(map(len, component.templates.values())), ","),
            "Epochs, at most": Figure(component.state.task.settings.epochs, "d"),
            "Training, CPU seconds": Figure(cost.cpu_seconds, ",.0f"),
            "Words a second": Figure(corpus.words_a_second(model), ",.0f"),
        }
    if "efi" in counts:
        for name in counts.keys() - {"efi"}:
            gain = bootstrap_difference(counts["efi"], counts[name])
            for title, value in zip(("efi's gain", "Interval, from", "to"), gain, strict=True):
                columns[name][title] = Figure(100 * value, "+.2f")
    yield Table(f"{corpus.title}, {corpus.score}", columns)
    if row.best_cited:
        yield f"The best other figure that the paper cites is {row.best_cited}."
    yield row.caveat


def add_options(parser: ArgumentParser) -> None:
    add_data_options(parser, list(ROWS))
    parser.add_argument("--templates", nargs="+", choices=GENERATORS, default=GENERATORS)


def run(options: Namespace) -> Results:
    for name in options.corpora:
        kind = {"german-news": QuoteExperiment, "ontogum": CorefExperiment}.get(
            name, SentenceExperiment
        )
        yield from compare(kind(name, options), options.templates)
    yield NOTES
