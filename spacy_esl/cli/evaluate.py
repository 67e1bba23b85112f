"""`spacy-esl evaluate`"""

import json
from pathlib import Path
from typing import Annotated

from spacy.language import Language
from spacy.tokens import Doc
from typer import Argument, Option

from .. import evaluation
from ..corpus import Source, read_corpus, read_docs
from ..corpus.read import holds_quotations
from ..metrics.quotes import MATCHING_RULE
from ..pipelines import corpus_vocab
from ..saving import load_pipeline, training_forms
from . import options

TITLES = {
    "token_f": "Tokens F1",
    "words_f": "Words F1",
    "sents_f": "Sentences F1",
    "pos_acc": "UPOS",
    "unknown_pos_acc": "UPOS, unknown words",
    "tag_acc": "XPOS",
    "unknown_tag_acc": "XPOS, unknown words",
    "morph_acc": "Morphology",
    "dep_uas": "UAS",
    "dep_las": "LAS",
    "chunks_p": "Chunks precision",
    "chunks_r": "Chunks recall",
    "chunks_f": "Chunks F1",
    "coref_conll_f": "Coreference CoNLL F1",
} | {
    f"coref_{metric}_{kind[0].lower()}": f"{title} {kind}"
    for metric, title in {
        "muc": "MUC",
        "b3": "B3",
        "ceafe": "CEAF-e",
        "mentions": "Mentions",
    }.items()
    for kind in ("precision", "recall", "F1")
}
QUOTE_TITLES = {
    "quote_spans": "Quotations",
    "quotes": "  with speakers",
    "direct_quote_spans": "Direct quotations",
    "direct_quotes": "  with speakers",
}


def evaluate(
    gold: Annotated[Path, Argument(metavar="GOLD", help="An annotated corpus.")],
    model: options.Model = "en",
    gold_tags: options.GoldTags = False,
    raw: Annotated[
        bool, Option("--raw", help="Start from the corpus's text, not its words and sentences.")
    ] = False,
    as_json: Annotated[bool, Option("--json", help="Print fractions, as JSON.")] = False,
    encoding: options.Encoding = None,
    input_format: options.InputFormat = None,
) -> None:
    """Score a pipeline as the official scorers would."""
    nlp = load_pipeline(model)
    source = Source(gold, encoding) if str(gold) == "-" else gold
    if "esl_quotes" in nlp.pipe_factories.values() and holds_quotations(
        source, input_format, encoding
    ):
        docs = read_docs(source, corpus_vocab(nlp), format=input_format, encoding=encoding)
        _report_quotations(nlp, list(docs), as_json)
        return
    sentences = list(read_corpus(source, format=input_format, encoding=encoding, lang=nlp.lang))
    scores = evaluation.evaluate(
        nlp,
        sentences,
        gold_tags=gold_tags,
        raw=raw,
        known_forms=training_forms(model),
    )
    given = ["text"] if raw else ["words", "sentences", *["tags"] * gold_tags]
    if not raw and "coref_conll_f" in scores and any(each.speakers for each in sentences):
        given.append("speakers")
    n_words = sum(map(len, sentences))
    if as_json:
        conditions = {"gold": given, "punctuation_scored": True, "n_words": n_words}
        print(json.dumps(scores | conditions, indent=2))
        return
    start = "raw text, with nothing gold" if raw else f"gold {', '.join(given)}"
    print(f"{n_words:,} words, from {start}. Punctuation is scored.")
    for name in dict.fromkeys([*TITLES, *scores]):
        if name in scores:
            print(f"{TITLES.get(name, name):22}{100 * scores[name]:6.2f}")


def _report_quotations(nlp: Language, docs: list[Doc], as_json: bool) -> None:
    scores = evaluation.evaluate_quotations(nlp, docs)
    n_words = sum(not token.is_space for doc in docs for token in doc)
    if as_json:
        conditions = {"gold": ["text"], "punctuation_scored": True, "n_words": n_words}
        print(json.dumps(scores | conditions | {"matching": MATCHING_RULE}, indent=2))
        return
    print(f"{n_words:,} words, from raw text, with nothing gold. {MATCHING_RULE}")
    print(f"{'':22}{'P':>6}{'R':>8}{'F1':>8}")
    for name, title in QUOTE_TITLES.items():
        if f"{name}_f" in scores:
            print(f"{title:22}" + "  ".join(f"{100 * scores[f'{name}_{k}']:6.2f}" for k in "prf"))
