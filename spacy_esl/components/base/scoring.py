"""The standard scores, and what several components share in giving them."""

from collections.abc import Iterable
from typing import Any

from spacy.scorer import Scorer
from spacy.training import Example

_CLUSTER_METRICS = {"muc": "MUC", "b3": "B3", "ceafe": "CEAF-e", "mentions": "Mentions"}
# The titles of what the official scorers give: udeval, conlleval and that of CoNLL-2012.
STANDARD_SCORES = {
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
    "ents_p": "Entities precision",
    "ents_r": "Entities recall",
    "ents_f": "Entities F1",
    "coref_conll_f": "Coreference CoNLL F1",
    "replacements_precision": "Replaced, precision",
    "replacements_coverage": "Replaced, coverage",
} | {
    f"coref_{metric}_{letter}": f"{title} {measure}"
    for metric, title in _CLUSTER_METRICS.items()
    for letter, measure in {"p": "precision", "r": "recall", "f": "F1"}.items()
}


def standard_scores(*names: str) -> dict[str, str]:
    """These standard scores with their titles, for a component's `scores`."""
    return {name: STANDARD_SCORES[name] for name in names}


def score_sentences(examples: Iterable[Example]) -> dict[str, Any]:
    scores = Scorer.score_spans(
        examples, "sents", has_annotation=lambda doc: doc.has_annotation("SENT_START")
    )
    return {name: value for name, value in scores.items() if name != "sents_per_type"}
