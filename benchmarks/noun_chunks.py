"""`doc.noun_chunks` in en_core_web_sm, with its own parser and with ours in that one's place."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

import spacy
from spacy.language import Language

from .harness.experiment import Experiment
from .harness.options import add_data_options, bundle
from .harness.report import Figure, Results, Table

HOST = "en_core_web_sm"


def find_chunks(nlp: Language, texts: Sequence[str]) -> set[tuple[int, int, int]]:
    """Each noun chunk's text number, start and end."""
    docs = enumerate(nlp.pipe(texts))
    return {(number, span.start, span.end) for number, doc in docs for span in doc.noun_chunks}


def add_options(parser: ArgumentParser) -> None:
    add_data_options(parser)
    parser.add_argument("--sentences", type=int, default=200, help="from the start of EWT")


def run(options: Namespace) -> Results:
    ewt = Experiment("ewt", options)
    texts = [sentence.text for sentence in ewt.sentences[: options.sentences]]
    nlp = spacy.load(HOST)
    own = find_chunks(nlp, texts)
    nlp.replace_pipe("parser", "esl_parser", config={"pretrained": bundle(options)})
    rows = {
        name: {
            "Noun chunks": Figure(len(chunks), "d"),
            "Of the host's number, %": Figure(100 * len(chunks) / len(own), ".1f"),
            "Of the host's spans, %": Figure(100 * len(chunks & own) / len(own), ".1f"),
        }
        for name, chunks in {"Its own parser": own, "esl_parser": find_chunks(nlp, texts)}.items()
    }
    yield Table.from_rows(f"{HOST}, {len(texts)} sentences of {ewt.title}", rows)
