"""What users read of the bundle's coreference: replacements on OntoGUM, then GAP and WinoBias."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence

import numpy as np
import spacy
from spacy.language import Language
from spacy.tokens import Doc

import spacy_esl
from corpora.pronouns import PronounQuestion, read_gap, read_winobias
from spacy_esl.corpus import read_docs
from spacy_esl.evaluation.replacements import count_replacements, judge_replacements
from spacy_esl.extensions import LINKS_KEY
from spacy_esl.learn.calibration import calibration_error

from .coreference import REPLACEMENT_TITLES, ClusterCounts, clusters_in, resolve
from .harness.experiment import Experiment
from .harness.options import add_data_options, bundle
from .harness.report import Cells, Figure, Results, Table, percentages

THRESHOLDS = 0.9, 0.8, 0.7, 0.6, 0.5, 0.0
SPARE_TOKENS = 2  # By which a mention may exceed the name that it covers.


def replacements(nlp: Language, gold: list[Doc]) -> Results:
    """From gold words, sentences and speakers, as `spacy-esl evaluate` has them."""
    found = resolve(nlp, gold, speakers=True)
    pairs = list(zip(gold, found, strict=True))
    rows = {"default": percentages(count_replacements(pairs).scores, REPLACEMENT_TITLES)}
    for threshold in THRESHOLDS:
        for doc in found:
            if LINKS_KEY in doc.spans:
                doc.spans[LINKS_KEY].attrs["threshold"] = threshold
        rows[str(threshold)] = percentages(count_replacements(pairs).scores, REPLACEMENT_TITLES)
    yield Table.from_rows("OntoGUM, by threshold", rows)
    verdicts = np.array([each for pair in pairs for each in judge_replacements(*pair)])
    confidence = np.array([each.confidence or 0 for doc in found for each in doc._.replacements])
    conll = ClusterCounts.of(gold, list(map(clusters_in, found))).f
    yield (
        f"CoNLL F1 is {100 * conll:.2f}. With every pronoun replaced, the calibration error is "
        f"{calibration_error(confidence, verdicts):.3f}."
    )


def choices(question: PronounQuestion, doc: Doc) -> Iterator[tuple[bool, bool]]:
    """For each candidate, whether it is chosen and whether it is right.

    It is chosen if the pronoun's cluster has a mention that is headed in it, or just covers it.
    """
    clusters = {(m.start_char, m.end_char): each for each in doc._.coref_clusters for m in each}
    mentions = clusters.get(question.pronoun, [])
    for extent, is_right in question.candidates.items():
        name = doc.char_span(*extent, alignment_mode="expand")
        is_chosen = name is not None and any(
            name.start <= each.root.i < name.end
            or (
                each.start
                <= name.start
                < name.end
                <= each.end
                <= each.start + len(name) + SPARE_TOKENS
            )
            for each in mentions
        )
        yield is_chosen, is_right


def score_questions(nlp: Language, questions: Sequence[PronounQuestion]) -> Cells:
    docs = nlp.pipe(question.text for question in questions)
    pairs = zip(questions, docs, strict=True)
    chosen, right = np.array([each for pair in pairs for each in choices(*pair)]).T
    n_found = (chosen & right).sum()
    return {
        "Precision": Figure(100 * n_found / max(chosen.sum(), 1), ".1f"),
        "Recall": Figure(100 * n_found / right.sum(), ".1f"),
        "F1": Figure(200 * n_found / (chosen.sum() + right.sum()), ".1f"),
    }


def gap(nlp: Language, questions: Sequence[PronounQuestion]) -> Table:
    parts = {
        "all": questions,
        "masculine": [each for each in questions if not each.is_feminine],
        "feminine": [each for each in questions if each.is_feminine],
    }
    rows = {name: score_questions(nlp, own) for name, own in parts.items()}
    return Table.from_rows("GAP validation", rows)


def winobias(nlp: Language, options: Namespace) -> Table:
    """Type 1 takes knowledge of the world. In type 2, syntax shows who is meant."""
    rows: dict[str, Cells] = {}
    for kind in (1, 2):
        own = rows[f"type {kind}"] = {}
        for side, title in {"pro": "Stereotyped", "anti": "Not"}.items():
            name = f"coref-en-winobias/{side}_stereotyped_type{kind}.txt.{options.split}"
            own[title] = score_questions(nlp, list(read_winobias(options.data / name)))["Recall"]
    return Table.from_rows(f"WinoBias {options.split}, right", rows)


def add_options(parser: ArgumentParser) -> None:
    add_data_options(parser)


def run(options: Namespace) -> Results:
    nlp = spacy_esl.load(bundle(options))
    if nlp.has_pipe("esl_quotes"):
        nlp.disable_pipe("esl_quotes")
    gold = read_docs(Experiment("ontogum", options).file(), spacy.blank("en").vocab)
    yield from replacements(nlp, list(gold))
    if options.split == "test":  # The bundle learned from GAP's only other file.
        yield gap(nlp, list(read_gap(options.data / "coref-en-gap/validation.tsv")))
    yield winobias(nlp, options)
