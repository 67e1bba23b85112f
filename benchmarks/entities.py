"""The recogniser, trained on Universal NER alone: its scores, its confidence and its speed."""

import time
from argparse import ArgumentParser, Namespace
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import spacy
from spacy.language import Language

from spacy_esl.corpus import Sentence, group_documents, read_corpus, to_doc
from spacy_esl.evaluation import evaluate
from spacy_esl.learn.calibration import calibration_error

from .harness.cache import train_cached
from .harness.options import add_data_options, given_model
from .harness.report import Cells, Figure, Results, Table, percentages

# Each corpus's language and folder, and the pipeline that has its vectors by default.
CORPORA = {
    "ewt": ("en", "ner-en-ewt", "en_core_web_lg"),
    "bosque": ("pt", "ner-pt-bosque", "pt_core_news_md"),
}
CASES: dict[str, Callable[[str], str]] = {"lower": str.lower, "upper": str.upper}
TITLES = {"ents_p": "P", "ents_r": "R", "ents_f": "F1"}
PEER = "en_core_web_sm"


def add_options(parser: ArgumentParser) -> None:
    add_data_options(parser, CORPORA)
    parser.add_argument("--vectors", type=Path, help="has the vectors' pipelines, if not installed")


def run(options: Namespace) -> Results:
    rows = {}
    for name in options.corpora:
        lang, folder, vectors = CORPORA[name]
        files = {path.name.split(".")[0]: path for path in (options.data / folder).glob("*.iob2*")}
        model = given_model(options, f"{name}-ner")
        if model is None:
            model = options.cache / f"{name}-ner"
            corpora = ["--train", files["train"], "--dev", files["dev"]]
            source = str(options.vectors / vectors) if options.vectors else vectors
            train_cached(model, ["--lang", lang, "--components=ner", "--vectors", source, *corpora])
        gold = list(read_corpus(files[options.split]))
        rows[name] = measure(spacy.load(model), gold)
        if lang == "en" and spacy.util.is_package(PEER):
            ratio = seconds(spacy.load(PEER), "ner", gold) / seconds(
                spacy.load(model), "esl_ner", gold
            )
            rows[name][f"Times as fast as {PEER}'s"] = Figure(ratio, ".0f")
    yield Table.from_rows(f"Entities, {options.split}, from gold words", rows)


def measure(nlp: Language, gold: Sequence[Sentence]) -> Cells:
    cells = percentages(evaluate(nlp, gold), TITLES)
    for title, case in CASES.items():
        changed = [replace(each, forms=list(map(case, each.forms))) for each in gold]
        cells |= percentages(evaluate(nlp, changed), {"ents_f": f"F1, {title} case"})
    return cells | {"Calibration error, %": Figure(100 * confidence_error(nlp, gold), ".1f")}


def confidence_error(nlp: Language, gold: Sequence[Sentence]) -> float:
    nlp.get_pipe("esl_ner").confidence = True  # type: ignore[attr-defined]
    confidence, right = [], []
    for document in group_documents(gold):
        answers = {(each.start, each.end, each.label) for each in to_doc(document, nlp.vocab).ents}
        for span in nlp(to_doc(document, nlp.vocab, "none")).ents:
            confidence.append(span._.ent_confidence)
            right.append((span.start, span.end, span.label) in answers)
    return calibration_error(np.array(confidence), np.array(right))


def seconds(nlp: Language, name: str, gold: Sequence[Sentence]) -> float:
    """The CPU time of one component over the documents, in batches."""
    component = nlp.get_pipe(name)
    component(nlp.make_doc("Warm up."))
    docs = [to_doc(document, nlp.vocab, "none") for document in group_documents(gold)]
    started = time.process_time()
    deque(component.pipe(docs), maxlen=0)  # type: ignore[attr-defined]
    return time.process_time() - started
