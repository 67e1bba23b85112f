"""What spaCy finds through entry points.

spaCy imports this whenever any Language is made, so the components load only when asked for.
"""

from collections.abc import Callable
from typing import Any

from spacy.language import Language
from spacy.util import registry
from thinc.api import Model

SHARED = {
    "model": {"@architectures": "spacy_esl.Perceptron.v1"},
    "templates": "efi",
    "features": [],
    "overwrite": True,
    "pretrained": None,
    "n_threads": 1,
}
ALL_TAGS = ["pos", "morph", "tag"]
TREE_SCORE_WEIGHTS = {
    **{"dep_uas": 0.5, "dep_las": 0.5, "dep_las_per_type": None},
    **{"sents_f": 0.0, "sents_p": None, "sents_r": None},
}
CLUSTER_SCORE_WEIGHTS: dict[str, float | None] = {
    "coref_conll_f": 1.0,
    **dict.fromkeys(("coref_muc_f", "coref_b3_f", "coref_ceafe_f"), 0.0),
}
# An ensemble gains from members that err differently: in their search, and in their direction.
MEMBERS = [
    "second-order",
    "arc-eager",
    "two-planar",
    {"algorithm": "arc-eager", "direction": "right-to-left"},
    {"algorithm": "stack-lazy", "direction": "right-to-left"},
]


@registry.architectures("spacy_esl.Perceptron.v1")
def make_perceptron(
    budget: int | None = None,
    margin: float | None = None,
    dropout: float | None = None,
    epochs: int | None = None,
    seed: int = 0,
) -> Model:
    """A setting left as None takes its task's default."""
    from .components.base.architecture import perceptron

    return perceptron(budget=budget, margin=margin, dropout=dropout, epochs=epochs, seed=seed)


@registry.tokenizers("spacy_esl.Tokenizer.v1")
def make_tokenizer() -> Callable[[Language], Any]:
    from .tokenizing import SafeTokenizer

    return SafeTokenizer.for_language


@registry.tokenizers("spacy_esl.LearnedTokenizer.v1")
def make_learned_tokenizer(
    templates: str | list[str] = "efi",
    budget: int | None = None,
    margin: float | None = None,
    dropout: float | None = None,
    epochs: int | None = None,
    seed: int = 0,
) -> Callable[[Language], Any]:
    """A setting left as None takes the task's default."""
    options = dict(locals())
    from .components.tokenizer import LearnedTokenizer

    return lambda nlp: LearnedTokenizer(nlp.vocab, nlp.Defaults, options)


@Language.factory(
    "esl_senter",
    assigns=["token.is_sent_start"],
    default_config=SHARED,
    default_score_weights={"sents_f": 1.0, "sents_p": None, "sents_r": None},
)
def make_senter(
    nlp: Language,
    name: str,
    model: Model,
    templates: str | list[str],
    features: list[str],
    overwrite: bool,
    pretrained: str | None,
    n_threads: int,
) -> Any:
    settings = dict(locals())
    from .components.senter import SenterPipe

    return SenterPipe(**settings)


@Language.factory(
    "esl_tagger",
    assigns=["token.tag", "token.pos", "token.morph"],
    default_config=SHARED | {"tags": ALL_TAGS, "confidence": False},
    default_score_weights={"pos_acc": 0.4, "tag_acc": 0.3, "morph_acc": 0.3},
)
def make_tagger(
    nlp: Language,
    name: str,
    model: Model,
    templates: str | list[str],
    features: list[str],
    overwrite: bool,
    pretrained: str | None,
    n_threads: int,
    tags: list[str],
    confidence: bool = False,
) -> Any:
    settings = dict(locals())
    from .components.tagger import TaggerPipe

    return TaggerPipe(**settings)


@Language.factory(
    "esl_lemmatizer",
    assigns=["token.lemma"],
    default_config=SHARED | {"tags": ALL_TAGS, "train_tags": "jackknife", "confidence": False},
    default_score_weights={"lemma_acc": 1.0},
)
def make_lemmatizer(
    nlp: Language,
    name: str,
    model: Model,
    templates: str | list[str],
    features: list[str],
    overwrite: bool,
    pretrained: str | None,
    n_threads: int,
    tags: list[str],
    train_tags: str,
    confidence: bool,
) -> Any:
    settings = dict(locals())
    from .components.lemmatizer import LemmatizerPipe

    return LemmatizerPipe(**settings)


@Language.factory(
    "esl_chunker",
    assigns=["doc.spans"],
    default_config=SHARED
    | {"decoder": "segment", "tags": ALL_TAGS, "train_tags": "jackknife"}
    | {"spans_key": "chunks", "noun_chunks": False, "ents": False},
    default_score_weights={"chunks_f": 1.0, "chunks_p": None, "chunks_r": None},
)
def make_chunker(
    nlp: Language,
    name: str,
    model: Model,
    templates: str | list[str],
    features: list[str],
    overwrite: bool,
    pretrained: str | None,
    n_threads: int,
    decoder: str,
    tags: list[str],
    train_tags: str,
    spans_key: str,
    noun_chunks: bool,
    ents: bool,
) -> Any:
    settings = dict(locals())
    from .components.chunker import ChunkerPipe

    return ChunkerPipe(**settings)


@Language.factory(
    "esl_ner",
    assigns=["doc.ents", "token.ent_iob", "token.ent_type"],
    default_config=SHARED
    | {"overwrite": False, "gazetteers": [], "recall_bias": 0.0, "confidence": False},
    default_score_weights={"ents_f": 1.0, "ents_p": 0.0, "ents_r": 0.0, "ents_per_type": None},
)
def make_ner(
    nlp: Language,
    name: str,
    model: Model,
    templates: str | list[str],
    features: list[str],
    overwrite: bool,
    pretrained: str | None,
    n_threads: int,
    gazetteers: list[str],
    recall_bias: float,
    confidence: bool,
) -> Any:
    settings = dict(locals())
    from .components.ner import NerPipe

    return NerPipe(**settings)


@Language.factory(
    "esl_parser",
    assigns=["token.head", "token.dep", "token.is_sent_start", "doc.sents"],
    default_config=SHARED
    | {"algorithm": "second-order", "tags": ALL_TAGS, "train_tags": "jackknife"}
    | {"direction": "left-to-right", "beam": 1, "guides": [], "confidence": False}
    | {"noun_chunks": True},
    default_score_weights=TREE_SCORE_WEIGHTS,
)
def make_parser(
    nlp: Language,
    name: str,
    model: Model,
    templates: str | list[str],
    features: list[str],
    overwrite: bool,
    pretrained: str | None,
    n_threads: int,
    algorithm: str,
    direction: str,
    beam: int,
    guides: list[str | dict[str, Any]],
    tags: list[str],
    train_tags: str,
    confidence: bool = False,
    noun_chunks: bool = True,
) -> Any:
    settings = dict(locals())
    from .components.parser import ParserPipe

    return ParserPipe(**settings)


@Language.factory(
    "esl_ensemble",
    assigns=["token.head", "token.dep", "token.is_sent_start", "doc.sents"],
    default_config=SHARED
    | {"members": MEMBERS, "method": "chu-liu-edmonds", "weights": "member", "choose": True}
    | {"confidence": False, "train_threads": 2, "tags": ALL_TAGS, "train_tags": "jackknife"},
    default_score_weights=TREE_SCORE_WEIGHTS,
)
def make_ensemble(
    nlp: Language,
    name: str,
    model: Model,
    templates: str | list[str],
    features: list[str],
    overwrite: bool,
    pretrained: str | None,
    n_threads: int,
    members: list[str | dict[str, Any]],
    method: str,
    weights: str | list[float],
    choose: bool,
    confidence: bool,
    train_threads: int,
    tags: list[str],
    train_tags: str,
) -> Any:
    settings = dict(locals())
    from .components.ensemble import EnsemblePipe

    return EnsemblePipe(**settings)


@Language.factory(
    "esl_coref",
    assigns=["doc.spans", "doc._.coref_clusters"],
    default_config=SHARED
    | {"singletons": None, "mentions": None, "threshold": 0.75, "confidence": False}
    | {"root_loss": 1.5, "cluster_features": True, "word_classes": None}
    | {"tags": ALL_TAGS, "train_tags": "jackknife"},
    default_score_weights=CLUSTER_SCORE_WEIGHTS,
)
def make_coref(
    nlp: Language,
    name: str,
    model: Model,
    templates: str | list[str],
    features: list[str],
    overwrite: bool,
    pretrained: str | None,
    n_threads: int,
    confidence: bool,
    singletons: bool | None,
    mentions: str | None,
    threshold: float,
    root_loss: float,
    cluster_features: bool,
    word_classes: str | None,
    tags: list[str],
    train_tags: str,
) -> Any:
    settings = dict(locals())
    from .components.coref import CorefPipe

    return CorefPipe(**settings)


@Language.factory(
    "esl_quotes",
    assigns=["doc.spans", "doc._.quotes"],
    default_config=SHARED
    | {"tags": ALL_TAGS, "train_tags": "jackknife", "confidence": False, "name_threshold": 0.5},
    default_score_weights={
        "quotes_f": 1.0,
        "quotes_p": None,
        "quotes_r": None,
        "quote_spans_f": 0.0,
    },
)
def make_quotes(
    nlp: Language,
    name: str,
    model: Model,
    templates: str | list[str],
    features: list[str],
    overwrite: bool,
    pretrained: str | None,
    n_threads: int,
    tags: list[str],
    train_tags: str,
    confidence: bool,
    name_threshold: float,
) -> Any:
    settings = dict(locals())
    from .components.quotes import QuotesPipe

    return QuotesPipe(**settings)
