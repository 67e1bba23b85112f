"""`spacy-esl evaluate`"""

import json
from pathlib import Path
from typing import Annotated, Any

from spacy.tokens import Doc
from typer import Argument, Option

from .. import evaluation
from ..components.base.scoring import STANDARD_SCORES
from ..components.declarations import our_components
from ..components.pipe import EslPipe
from ..corpus.layers import layers_of
from ..corpus.raw_text import ReadOptions, TextReader
from ..corpus.read import Item, read_items
from ..extensions import FACTORY_PREFIX, QUOTES_KEY
from ..pipelines import corpus_vocab
from ..pipelines.saving import load_pipeline, training_forms
from . import options

SCORED_BY_WORD = {"clusters", "chunks", "entities", "trees", "XPOS tags", "UPOS tags", "morphology"}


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
    items = list(
        read_items(gold, ReadOptions(TextReader(corpus_vocab(nlp))), input_format, encoding)
    )
    ours = list(our_components(nlp).values())
    on_text = {
        component: docs
        for component in ours
        if component.scored_on_text and (docs := list(filter(component.is_annotated, _docs(items))))
    }
    by_word = [item for item in items if not _has_only_quotations(item)] or items
    if any(doc.ents for doc in _docs(by_word)):  # A file that marks nothing then has no entities.
        by_word = [
            item for item in items if not _has_only_quotations(item) or _marks_entities(item)
        ]
    sentences = [sentence for item in by_word for sentence in item.sentences()]
    docs = _docs(by_word)
    from_text = all(sentence.from_text for sentence in sentences)
    has_speakers = any(sentence.speakers for sentence in sentences)
    # A rule made such a corpus's sentences, so the pipeline should find its own.
    raw = raw or (from_text and not has_speakers and not gold_tags)
    scores: dict[str, Any] = {}
    if not on_text or any(layers_of(item.content) & SCORED_BY_WORD for item in by_word):
        try:
            scores = evaluation.evaluate(
                nlp,
                sentences,
                gold_tags=gold_tags,
                raw=raw,
                known_forms=training_forms(model),
                gold_docs=docs if len(docs) == len(by_word) else (),
                by_type=True,
            )
        except evaluation.NothingToScoreError:
            if not on_text:
                raise

    given = ["text"] if raw or from_text or not scores else ["words", "sentences"]
    if gold_tags and scores:
        given.append("tags")
    if not raw and "coref_conll_f" in scores and has_speakers:
        given.append("speakers")
    n_words = sum(map(len, sentences))
    report: dict[str, Any] = dict(scores)
    conditions = {"gold": given, "punctuation_scored": True, "n_words": n_words}
    tables = [_table(ours, scores, n_words, given)] if scores else []
    for component, docs in on_text.items():
        own = evaluation.evaluate_on_text(nlp, component, docs)
        report |= own
        conditions[f"{component.factory.removeprefix(FACTORY_PREFIX)}_gold"] = ["text"]
        if component.matching_rule:
            conditions["matching"] = component.matching_rule
        tables.append(_text_table(component, own, docs))
    print(json.dumps(report | conditions, indent=2) if as_json else "\n\n".join(tables))


def _docs(items: list[Item]) -> list[Doc]:
    return [item.content for item in items if isinstance(item.content, Doc)]


def _has_only_quotations(item: Item) -> bool:
    """Whether it is a document with quotations and no other annotation to score.

    Such a document does not say that it has no clusters, so those predicted are not errors.
    """
    is_quoted = isinstance(item.content, Doc) and QUOTES_KEY in item.content.spans
    return is_quoted and not layers_of(item.content) & SCORED_BY_WORD


def _marks_entities(item: Item) -> bool:
    return isinstance(item.content, Doc) and item.content.has_annotation("ENT_IOB")


def _table(ours: list[EslPipe], scores: dict[str, Any], n_words: int, given: list[str]) -> str:
    start = "raw text, with nothing gold" if given == ["text"] else f"gold {', '.join(given)}"
    lines = [f"{n_words:,} words, from {start}. Punctuation is scored."]
    titles = STANDARD_SCORES | {name: title for each in ours for name, title in each.scores.items()}
    for name in dict.fromkeys([*titles, *scores]):
        if name == "ents_per_type":
            lines.append(f"{'':22}{'P':>6}{'R':>8}{'F1':>8}")
            for label, own in scores[name].items():
                lines.append(f"{label:22}" + "  ".join(f"{100 * own[key]:6.2f}" for key in "prf"))
        elif name in scores:
            lines.append(f"{titles.get(name, name):22}{100 * scores[name]:6.2f}")
    return "\n".join(lines)


def _text_table(component: EslPipe, scores: dict[str, float], docs: list[Doc]) -> str:
    """A line for each declared score. An F1 has its precision and recall before it."""
    n_words = sum(not token.is_space for doc in docs for token in doc)
    heading = f"{n_words:,} words, from raw text, with nothing gold. {component.matching_rule}"
    lines = [heading.rstrip()]
    if any(name.endswith("_f") for name in component.scores):
        lines.append(f"{'':22}{'P':>6}{'R':>8}{'F1':>8}")
    for name, title in component.scores.items():
        if name in scores:
            stem = name.removesuffix("_f")
            shown = [each for each in (f"{stem}_p", f"{stem}_r", name) if each in scores]
            lines.append(f"{title:22}" + "  ".join(f"{100 * scores[each]:6.2f}" for each in shown))
    return "\n".join(lines)
