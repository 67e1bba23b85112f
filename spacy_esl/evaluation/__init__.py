"""Score a pipeline on a corpus.

The standard scores come from the official scorers, for whatever any component predicts. A
component of this package is also scored on any task of its own, as its declarations say.
"""

from collections.abc import Container, Iterator, Sequence
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ..components.declarations import our_components, reads_documents
from ..components.pipe import EslPipe
from ..corpus import Sentence, group_documents, to_doc
from ..corpus.documents import with_clusters
from ..errors import EslError
from ..metrics import score
from ..metrics.mentions import score_mentions
from ..metrics.scores import score_entity_types
from ..pipelines import corpus_vocab
from ..streaming.annotation import annotate_sentences, annotate_texts
from ..streaming.passage import Passage
from .own_tasks import gold_units, is_scored_by_task, task_scores
from .replacements import count_replacements

SEGMENTATION_SCORES = ("token_f", "words_f", "sents_f")
# The column of a Sentence that each of the other standard scores judges.
TAG_SCORES = {"pos_acc": "upos", "tag_acc": "xpos", "morph_acc": "feats"}
STRUCTURE_SCORES = {
    "dep_uas": "heads",
    "dep_las": "heads",
    "chunks_p": "chunks",
    "chunks_r": "chunks",
    "chunks_f": "chunks",
    "ents_p": "entities",
    "ents_r": "entities",
    "ents_f": "entities",
}


class NothingToScoreError(EslError):
    """The pipeline predicts nothing that the corpus annotates."""

    def __init__(self, *_: object) -> None:
        super().__init__(
            "There is nothing to score: the pipeline predicts nothing that the corpus annotates "
            "beyond what it was given. Sentence splitting is scored from raw text (--raw)."
        )


def evaluate(
    nlp: Language,
    gold: Sequence[Sentence],
    *,
    gold_tags: bool = False,
    raw: bool = False,
    known_forms: Container[str] | None = None,
    gold_docs: Sequence[Doc] = (),
    by_type: bool = False,
) -> dict[str, Any]:
    """Fractions for whatever the pipeline predicts and the corpus has, with punctuation scored.

    The pipeline is given the gold words and sentences, or with `raw` only the text. `gold_docs`
    are the Docs that the sentences came from, if they did, which may hold more annotation.
    `by_type` adds "ents_per_type" to any scores of entities.
    """
    if raw and gold_tags:
        raise EslError("Raw text has no tags, so choose either gold tags or raw text.")
    own_tasks = [each for each in our_components(nlp).values() if is_scored_by_task(each)]
    by_document = any(each.scope == "document" for each in own_tasks) or (
        reads_documents(nlp) and any(sentence.mentions or sentence.entities for sentence in gold)
    )

    def annotate(sentences: Sequence[Sentence]) -> list[Passage]:
        if not raw:
            return list(annotate_sentences(nlp, sentences, gold_tags=gold_tags))
        if not by_document:
            return list(annotate_texts(nlp, raw_texts(sentences)))
        texts = ("\n\n".join(raw_texts(document)) for document in group_documents(sentences))
        return list(annotate_texts(nlp, texts))

    passages = annotate(gold)
    predicted = [sentence for passage in passages for sentence in passage.sentences()]
    scores: dict[str, Any] = _standard_scores(gold, predicted, gold_tags, raw, known_forms)
    if by_type and "ents_f" in scores:
        scores["ents_per_type"] = score_entity_types(gold, predicted)
    if "coref_conll_f" in scores and not raw:
        scores |= _replacement_scores(nlp, passages)
    unscored: Sequence[str] = ()
    if any(sentence.from_text for sentence in gold):
        unscored = SEGMENTATION_SCORES  # A rule made the corpus's own.
    elif not any(len(each.doc) > 1 and each.doc.has_annotation("SENT_START") for each in passages):
        unscored = ["sents_f"]  # Any sentences that the pipeline found stayed private.
    scores = {name: value for name, value in scores.items() if name not in unscored}

    for component in own_tasks:
        references = gold_units(nlp, component, gold, gold_docs)
        annotated = [(doc, own) for doc, own in references if component.is_annotated(doc)]
        docs = [doc for doc, _ in annotated]
        if component.can_learn([Example(doc, doc) for doc in docs]):
            sentences = [sentence for _, own in annotated for sentence in own]
            results = passages if len(annotated) == len(references) else annotate(sentences)
            outputs = component.predict([each.doc for each in results], gold_tags)
            scores |= task_scores(component, docs, sentences, outputs, raw)
    if not scores:
        raise NothingToScoreError
    return scores


def evaluate_on_text(nlp: Language, component: EslPipe, gold: Sequence[Doc]) -> dict[str, float]:
    """A component's own scores, with the pipeline given only each document's text."""
    passages = annotate_texts(nlp, (doc.text for doc in gold))
    examples = [Example(each.doc, doc) for each, doc in zip(passages, gold, strict=True)]
    return {name: value for name, value in component.score(examples).items() if value is not None}


def score_predictions(
    gold: Sequence[Sentence],
    predicted: Sequence[Sentence],
    *,
    gold_tags: bool = False,
    raw: bool = False,
    known_forms: Container[str] | None = None,
) -> dict[str, float]:
    """The standard scores of what was predicted, leaving out whatever the pipeline was given."""
    scores = _standard_scores(gold, predicted, gold_tags, raw, known_forms)
    if not scores:
        raise NothingToScoreError
    return scores


def raw_texts(sentences: Sequence[Sentence]) -> Iterator[str]:
    """A corpus's text, broken only where it marks a new document or paragraph."""
    pieces: list[str] = []
    for sentence in sentences:
        comments = (comment.lstrip("# ") for comment in sentence.comments)
        if pieces and any(comment.startswith(("newdoc", "newpar")) for comment in comments):
            yield "".join(pieces).rstrip()
            pieces = []
        pieces += [f"{each.form} " if each.space_after else each.form for each in sentence.tokens()]
    yield "".join(pieces).rstrip()


def _replacement_scores(nlp: Language, passages: Sequence[Passage]) -> dict[str, float]:
    """The scores, unless no pronoun is replaced or could be. Each passage is a document."""
    vocab = corpus_vocab(nlp)
    counts = count_replacements((to_doc(each.origin or (), vocab), each.doc) for each in passages)
    return counts.scores if counts.made or counts.possible else {}


def _standard_scores(
    gold: Sequence[Sentence],
    predicted: Sequence[Sentence],
    gold_tags: bool,
    raw: bool,
    known_forms: Container[str] | None,
) -> dict[str, float]:
    unscored = set() if raw else set(SEGMENTATION_SCORES)
    for name, column in TAG_SCORES.items():
        if gold_tags or not any(any(getattr(sentence, column)) for sentence in predicted):
            unscored |= {name, f"unknown_{name}"}
    for name, column in STRUCTURE_SCORES.items():
        if all(getattr(sentence, column) is None for sentence in predicted):
            unscored.add(name)
    if not any(sentence.entities for sentence in gold):
        unscored |= {"ents_p", "ents_r", "ents_f"}
    if not any(any(sentence.lemmas) for sentence in predicted):
        unscored.add("lemma_acc")
    scores = score(gold, predicted, known_forms)
    if any(each.mentions for each in gold) and any(each.mentions is not None for each in predicted):
        scores |= score_mentions(with_clusters(gold), with_clusters(predicted))
    return {name: value for name, value in scores.items() if name not in unscored}
