"""How well confidence is calibrated, and what it costs, for both presets."""

import time
from pathlib import Path

import numpy as np
import spacy
from spacy.language import Language
from spacy.tokens import Doc

from spacy_esl.calibrating import calibrate_pipeline, dev_data_in
from spacy_esl.corpus import Sentence, read_corpus, read_docs, to_doc
from spacy_esl.inspection import inspector_for
from spacy_esl.learn.calibration import calibration_error
from spacy_esl.pipelines.saving import load_pipeline

from .treebanks import Treebank, make_parser, print_table

COMPONENTS = ("esl_tagger", "esl_parser")


def annotate(nlp: Language, gold: list[Sentence], confident: str = "") -> tuple[list[Doc], float]:
    """The Docs, and the CPU seconds that they took."""
    for name in COMPONENTS:
        nlp.get_pipe(name).confidence = name in confident
    docs = [to_doc(sentence, nlp.vocab, "none") for sentence in gold]
    started = time.process_time()
    return list(nlp.pipe(docs)), time.process_time() - started


def describe(name: str, confidence: list[float], right: list[bool]) -> dict[str, str]:
    chances, hits = np.array(confidence), np.array(right)
    ranked = hits[np.argsort(-chances, kind="stable")]
    doubtful = ranked[-len(ranked) // 10 :]
    return {
        f"{name}: right, %": f"{100 * hits.mean():.2f}",
        f"{name}: expected calibration error": f"{calibration_error(chances, hits):.4f}",
        f"{name}: surest half right, %": f"{100 * ranked[: len(ranked) // 2].mean():.2f}",
        f"{name}: mistakes in the least sure tenth, %": (
            f"{100 * np.sum(~doubtful) / np.sum(~hits):.0f}"
        ),
    }


def measure(treebank: Treebank, model: Path) -> dict[str, str]:
    nlp, gold = spacy.load(model), list(read_corpus(treebank.file()))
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
        "Pipeline's time with the tagger's, times": f"{with_tags / plain:.1f}",
        "Pipeline's time with the parser's, times": f"{with_heads / plain:.1f}",
    }


def measure_spans(model: str, name: str, corpus: Path) -> dict[str, str]:
    """With the calibration that the pipeline has."""
    nlp = load_pipeline(model)
    component = nlp.get_pipe(name)
    data = dev_data_in(nlp, component, list(read_docs(corpus, nlp.vocab)))
    inspector, predicted = (
        inspector_for(component.state.task),
        component.model.predict(data.words),
    )
    places, evidence = inspector.decisions(data.words, predicted)
    known, right = inspector.mark(predicted, data.gold, places)
    chances = component.state.statistics.confidence(evidence)[known]
    return {"Decisions": f"{known.sum():,}", **describe(name, chances, right[known])}


def main() -> None:
    parser = make_parser(__doc__, ["bosque"])
    parser.add_argument("--pipelines", nargs="+", type=Path, help="in place of the presets")
    parser.add_argument("--links", type=Path, help="instead, a corpus to judge coreference on")
    parser.add_argument("--speakers", type=Path, help="instead, a corpus to judge speakers on")
    options = parser.parse_args()
    if options.links or options.speakers:
        models = list(map(str, options.pipelines or ["en"]))
        for name, corpus in ("esl_coref", options.links), ("esl_quotes", options.speakers):
            if corpus:
                print_table(str(corpus), {m: measure_spans(m, name, corpus) for m in models})
        return
    for name in options.treebanks:
        treebank = Treebank(name, options)
        models = options.pipelines or [treebank.preset(each)[0] for each in ("accurate", "fast")]
        print_table(f"{name} {options.split}", {m.name: measure(treebank, m) for m in models})
    print("Calibrated on dev. Words and sentences are gold, and punctuation is scored.")


if __name__ == "__main__":
    main()
