"""How well confidence is calibrated, and what it costs, for both presets."""

import time
from argparse import ArgumentParser, Namespace
from pathlib import Path

import numpy as np
import spacy
from spacy.language import Language
from spacy.tokens import Doc

from spacy_esl.calibrating import calibrate_pipeline, dev_data_in
from spacy_esl.corpus import Sentence, read_docs, to_doc
from spacy_esl.learn.calibration import calibration_error
from spacy_esl.pipelines.saving import load_pipeline

from .harness.experiment import PARSED_TREEBANKS, Experiment
from .harness.options import add_data_options, bundle
from .harness.report import Cells, Figure, Results, Table

COMPONENTS = ("esl_tagger", "esl_parser")


def annotate(
    nlp: Language, gold: list[Sentence], with_confidence: str = ""
) -> tuple[list[Doc], float]:
    """The Docs, and the CPU seconds that they took."""
    for name in COMPONENTS:
        nlp.get_pipe(name).confidence = name == with_confidence
    docs = [to_doc(sentence, nlp.vocab, "none") for sentence in gold]
    started = time.process_time()
    return list(nlp.pipe(docs)), time.process_time() - started


def describe(name: str, confidence: list[float], right: list[bool]) -> Cells:
    probabilities, hits = np.array(confidence), np.array(right)
    ranked = hits[np.argsort(-probabilities, kind="stable")]
    doubtful = ranked[-len(ranked) // 10 :]
    return {
        f"{name}: right, %": Figure(100 * hits.mean(), ".2f"),
        f"{name}: expected calibration error": Figure(
            calibration_error(probabilities, hits), ".4f"
        ),
        f"{name}: surest half right, %": Figure(100 * ranked[: len(ranked) // 2].mean(), ".2f"),
        f"{name}: mistakes in the least sure tenth, %": (
            Figure(100 * np.sum(~doubtful) / np.sum(~hits), ".0f")
        ),
    }


def measure(treebank: Experiment, model: Path) -> Cells:
    nlp, gold = spacy.load(model), treebank.sentences
    calibrate_pipeline(nlp, treebank.file("dev"))
    _, plain = annotate(nlp, gold)
    tagged, with_tags = annotate(nlp, gold, "esl_tagger")
    parsed, with_heads = annotate(nlp, gold, "esl_parser")
    judged = next(iter(nlp.get_pipe("esl_tagger").state.task.subtasks.values())).writes
    truth = [token for sentence in gold for token in to_doc(sentence, nlp.vocab)]
    tags, heads = ([token for doc in docs for token in doc] for docs in (tagged, parsed))
    return {
        **describe(
            "Tags",
            [token._.tag_confidence for token in tags],
            [
                all(getattr(a, n) == getattr(b, n) for n in judged)
                for a, b in zip(tags, truth, strict=True)
            ],
        ),
        **describe(
            "Heads",
            [token._.head_confidence for token in heads],
            [a.head.i == b.head.i for a, b in zip(heads, truth, strict=True)],
        ),
        "Pipeline's time with the tagger's, times": Figure(with_tags / plain, ".1f"),
        "Pipeline's time with the parser's, times": Figure(with_heads / plain, ".1f"),
    }


def measure_spans(model: str, name: str, corpus: Path) -> Cells:
    """With the calibration that the pipeline has."""
    nlp = load_pipeline(model)
    component = nlp.get_pipe(name)
    data = dev_data_in(nlp, component, list(read_docs(corpus, nlp.vocab)))
    inspector, predicted = (
        component.inspector,
        component.state.task.predict(data.words),
    )
    places, evidence = inspector.decisions(data.words, predicted)
    known, right = inspector.mark(predicted, data.gold, places)
    probabilities = component.state.statistics.confidence(evidence)[known]
    return {"Decisions": Figure(known.sum(), ","), **describe(name, probabilities, right[known])}


def add_options(parser: ArgumentParser) -> None:
    add_data_options(parser, PARSED_TREEBANKS, ["bosque"])
    parser.add_argument("--links", type=Path, help="instead, a corpus to judge coreference on")
    parser.add_argument("--speakers", type=Path, help="instead, a corpus to judge speakers on")


def run(options: Namespace) -> Results:
    if options.links or options.speakers:
        model = bundle(options)
        for name, corpus in ("esl_coref", options.links), ("esl_quotes", options.speakers):
            if corpus:
                yield Table(str(corpus), {model: measure_spans(model, name, corpus)})
        return
    for name in options.corpora:
        treebank = Experiment(name, options)
        models = {preset: treebank.preset(preset).model for preset in ("accurate", "fast")}
        yield Table(treebank.title, {key: measure(treebank, models[key]) for key in models})
    yield "Calibrated on dev. Words and sentences are gold, and punctuation is scored."
