"""Score a pipeline on a corpus."""

from collections.abc import Container, Iterator, Sequence

from spacy.language import Language
from spacy.tokens import Doc

from .corpus import Sentence, group_documents
from .corpus.documents import with_clusters
from .errors import EslError
from .metrics import score
from .metrics.mentions import score_mentions
from .metrics.quotes import score_quotations
from .quotes import answer_key, get_quotes
from .streaming.annotation import annotate_sentences, annotate_texts, finds_clusters

SEGMENTATION_SCORES = ("token_f", "words_f", "sents_f")
# The column of a Sentence that each of the other scores judges.
TAG_SCORES = {"pos_acc": "upos", "tag_acc": "xpos", "morph_acc": "feats"}
STRUCTURE_SCORES = {"dep_uas": "heads", "dep_las": "heads"} | dict.fromkeys(
    ("chunks_p", "chunks_r", "chunks_f"), "chunks"
)


class NothingToScoreError(EslError):
    """The pipeline predicts nothing that the corpus annotates."""


def evaluate(
    nlp: Language,
    gold: Sequence[Sentence],
    *,
    gold_tags: bool = False,
    raw: bool = False,
    known_forms: Container[str] | None = None,
) -> dict[str, float]:
    """Fractions for whatever the pipeline predicts and the corpus has, with punctuation scored.

    The pipeline is given the gold words and sentences, or with `raw` only the text.
    """
    if raw and gold_tags:
        raise EslError("Raw text has no tags, so choose either gold tags or raw text.")
    if raw and finds_clusters(nlp) and any(sentence.mentions for sentence in gold):
        texts = ("\n\n".join(raw_texts(document)) for document in group_documents(gold))
        passages = annotate_texts(nlp, texts)
    elif raw:
        passages = annotate_texts(nlp, raw_texts(gold))
    else:
        passages = annotate_sentences(nlp, gold, gold_tags=gold_tags)
    predicted = [sentence for passage in passages for sentence in passage.sentences()]
    scores = score_predictions(
        gold, predicted, gold_tags=gold_tags, raw=raw, known_forms=known_forms
    )
    if finds_clusters(nlp) and not _sets_sentences(nlp):
        scores.pop("sents_f", None)  # Those that it found stayed private.
    return scores


def _sets_sentences(nlp: Language) -> bool:
    return any("token.is_sent_start" in nlp.get_pipe_meta(name).assigns for name in nlp.pipe_names)


def evaluate_quotations(nlp: Language, gold: Sequence[Doc]) -> dict[str, float]:
    """From each document's text alone."""
    passages = annotate_texts(nlp, (doc.text for doc in gold))
    found = ([quote.in_characters() for quote in get_quotes(each.doc)] for each in passages)
    return score_quotations(map(answer_key, gold), found)


def score_predictions(
    gold: Sequence[Sentence],
    predicted: Sequence[Sentence],
    *,
    gold_tags: bool = False,
    raw: bool = False,
    known_forms: Container[str] | None = None,
) -> dict[str, float]:
    """The scores of what was predicted, leaving out whatever the pipeline was given."""
    unscored = set() if raw else set(SEGMENTATION_SCORES)
    for name, column in TAG_SCORES.items():
        if gold_tags or not any(any(getattr(sentence, column)) for sentence in predicted):
            unscored |= {name, f"unknown_{name}"}
    for name, column in STRUCTURE_SCORES.items():
        if all(getattr(sentence, column) is None for sentence in predicted):
            unscored.add(name)
    if not any(any(sentence.lemmas) for sentence in predicted):
        unscored.add("lemma_acc")
    scores = score(gold, predicted, known_forms)
    if any(each.mentions for each in gold) and any(each.mentions is not None for each in predicted):
        scores |= score_mentions(with_clusters(gold), with_clusters(predicted))
    if scores.keys() <= unscored:
        raise NothingToScoreError(
            "There is nothing to score: the pipeline predicts nothing that the corpus annotates "
            "beyond what it was given. Sentence splitting is scored from raw text (--raw)."
        )
    return {name: value for name, value in scores.items() if name not in unscored}


def raw_texts(sentences: Sequence[Sentence]) -> Iterator[str]:
    """A corpus's text, broken only where it marks a new document or paragraph."""
    pieces: list[str] = []
    for sentence in sentences:
        comments = (comment.lstrip("# ") for comment in sentence.comments)
        if pieces and any(comment.startswith(("newdoc", "newpar")) for comment in comments):
            yield "".join(pieces).rstrip()
            pieces = []
        pieces += [token.form + " " * token.space_after for token in sentence.tokens()]
    yield "".join(pieces).rstrip()
