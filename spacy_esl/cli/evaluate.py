"""`spacy-esl evaluate`"""

import json
from pathlib import Path
from typing import Annotated

from spacy.tokens import Doc
from typer import Argument, Option

from .. import evaluation
from ..corpus.layers import layers_of
from ..corpus.read import Item, read_items
from ..extensions import QUOTES_KEY
from ..metrics.quotes import MATCHING_RULE
from ..pipelines import corpus_vocab
from ..pipelines.saving import load_pipeline, training_forms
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
    "lemma_acc": "Lemmas",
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
SCORED_BY_WORD = {"clusters", "chunks", "trees", "XPOS tags", "UPOS tags", "morphology"}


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
    items = list(read_items(gold, corpus_vocab(nlp), format=input_format, encoding=encoding))
    by_word = [item for item in items if not _has_only_quotations(item)]
    sentences = [sentence for item in by_word or items for sentence in item.sentences()]
    docs = [item.content for item in items if isinstance(item.content, Doc)]
    finds_quotations = "esl_quotes" in nlp.pipe_factories.values()
    quoted = [doc for doc in docs if finds_quotations and QUOTES_KEY in doc.spans]
    scores: dict[str, float] = {}
    if not quoted or any(layers_of(item.content) & SCORED_BY_WORD for item in by_word):
        try:
            scores = evaluation.evaluate(
                nlp, sentences, gold_tags=gold_tags, raw=raw, known_forms=training_forms(model)
            )
        except evaluation.NothingToScoreError:
            if not quoted:
                raise
    quote_scores = evaluation.evaluate_quotations(nlp, quoted) if quoted else {}
    given = ["text"] if raw or not scores else ["words", "sentences", *["tags"] * gold_tags]
    if not raw and "coref_conll_f" in scores and any(each.speakers for each in sentences):
        given.append("speakers")
    n_words = sum(map(len, sentences))
    if as_json:
        conditions = {"gold": given, "punctuation_scored": True, "n_words": n_words}
        if quoted:
            conditions |= {"quotes_gold": ["text"], "matching": MATCHING_RULE}
        print(json.dumps(scores | quote_scores | conditions, indent=2))
        return
    tables = [_table(scores, n_words, given)] if scores else []
    print(*tables, *([_quote_table(quote_scores, quoted)] if quoted else []), sep="\n\n")


def _has_only_quotations(item: Item) -> bool:
    """Such a document does not say that it has no clusters, so those predicted are not errors."""
    is_quoted = isinstance(item.content, Doc) and QUOTES_KEY in item.content.spans
    return is_quoted and not layers_of(item.content) & SCORED_BY_WORD


def _table(scores: dict[str, float], n_words: int, given: list[str]) -> str:
    start = "raw text, with nothing gold" if given == ["text"] else f"gold {', '.join(given)}"
    lines = [f"{n_words:,} words, from {start}. Punctuation is scored."]
    for name in dict.fromkeys([*TITLES, *scores]):
        if name in scores:
            lines.append(f"{TITLES.get(name, name):22}{100 * scores[name]:6.2f}")
    return "\n".join(lines)


def _quote_table(scores: dict[str, float], docs: list[Doc]) -> str:
    n_words = sum(not token.is_space for doc in docs for token in doc)
    lines = [
        f"{n_words:,} words, from raw text, with nothing gold. {MATCHING_RULE}",
        f"{'':22}{'P':>6}{'R':>8}{'F1':>8}",
    ]
    for name, title in QUOTE_TITLES.items():
        if f"{name}_f" in scores:
            cells = (f"{100 * scores[f'{name}_{kind}']:6.2f}" for kind in "prf")
            lines.append(f"{title:22}" + "  ".join(cells))
    return "\n".join(lines)
