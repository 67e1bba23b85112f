"""The precision and coverage of `speaker_name` in PDNC's novels, each of which is one Doc.

A gold quotation takes the name of the direct quotation at the middle of its first part. A pronoun,
or a description that stands by its cue, is no name. A name is right if it is one of the speaker's
aliases, but for case, full stops and a leading "the". Coverage is right names over gold quotations.
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from spacy.tokens import Doc

import spacy_esl
from corpora.pdnc import Line, Novel, read_pdnc
from spacy_esl.metrics.quotes import plain_name
from spacy_esl.quotation import DIRECT
from spacy_esl.quotes import Quote

from .harness.options import add_data_options, bundle
from .harness.report import Cells, Figure, Results, Table

PRONOUNS = {"i", "you", "he", "she", "it", "we", "they", "who"}
KINDS = ("Explicit", "Anaphoric", "Implicit")


class Outcome(NamedTuple):
    line: Line
    quote: Quote | None
    name: str | None

    @property
    def is_right(self) -> bool:
        return plain_name(self.name or "") in map(plain_name, self.line.aliases)


def outcomes(novel: Novel, doc: Doc) -> Iterator[Outcome]:
    owners: dict[int, Quote] = {}
    for quote in reversed(doc._.quotes):  # An outer quotation has the last word.
        for part in quote.parts if quote.type == DIRECT else ():
            owners |= dict.fromkeys(range(part.start_char, part.end_char), quote)
    for line in novel.lines:
        quote = owners.get(sum(line.first_part) // 2)
        yield Outcome(line, quote, _name(quote) if quote else None)


def _name(quote: Quote) -> str | None:
    name = quote.speaker_name
    if name is None or name.lower() in PRONOUNS:
        return None
    is_own = quote.cue and quote.speaker and name == " ".join(quote.speaker.text.split())
    return None if is_own and not name.split()[-1][0].isupper() else name


def figures(judged: Sequence[Outcome]) -> Cells:
    n_right, n_named = sum(each.is_right for each in judged), sum(bool(e.name) for e in judged)
    return {
        "Precision": Figure(100 * n_right / max(n_named, 1), ".1f"),
        "Coverage": Figure(100 * n_right / max(len(judged), 1), ".1f"),
        "Quotations": Figure(len(judged), ",.0f"),
    }


def add_options(parser: ArgumentParser) -> None:
    add_data_options(parser)


def run(options: Namespace) -> Results:
    nlp = spacy_esl.load(bundle(options))
    rows = {
        novel.name: list(outcomes(novel, nlp(novel.text)))
        for novel in read_pdnc(options.data, options.split)
    }
    everything = [each for judged in rows.values() for each in judged]
    rows |= {kind: [each for each in everything if each.line.kind == kind] for kind in KINDS}
    rows["All"] = everything
    yield Table.from_rows("Speaker names", {name: figures(each) for name, each in rows.items()})
