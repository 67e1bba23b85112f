"""Give a pipeline a learned tokenizer, and keep it where it beats spaCy's rules."""

from collections.abc import Mapping, Sequence
from typing import Any

from spacy.language import Language
from spacy.training import Example
from spacy.util import registry

from ..components.base.examples import by_kind
from ..components.tokenizer import LearnedTokenizer
from ..errors import EslError
from ..tasks.segmentation.tokenizer import shows_spacing
from ..tasks.training import EpochReport
from ..tokenizing import NAME as RULES
from ..tokenizing import usual_tokenizer

TOKENIZER = "tokenizer"  # Its name among components.
LEARNED = "spacy_esl.LearnedTokenizer.v1"
SETTINGS = ("templates", "budget", "margin", "dropout", "epochs", "seed")
HOPELESS_F = 0.9  # With no dev set, rules are kept unless they score less on the training set.


def tokenizer_config(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The config of an untrained tokenizer, given settings such as "tokenizer.epochs"."""
    config = {"@tokenizers": LEARNED}
    for key, value in settings.items():
        component, _, name = key.partition(".")
        if component == TOKENIZER:
            if name not in SETTINGS:
                choices = ", ".join(f"{TOKENIZER}.{name}" for name in SETTINGS)
                raise EslError(f"There is no setting {key!r}. Choose from {choices}.")
            config[name] = value
    return config


def set_tokenizer(nlp: Language, config: dict[str, Any]) -> None:
    """Replace the tokenizer, in the config too, so that a saved pipeline makes the same one."""
    make = registry.resolve({TOKENIZER: config}, validate=False)[TOKENIZER]
    nlp.tokenizer = make(nlp)
    nlp.config["nlp"][TOKENIZER] = config


def has_tokenizer(nlp: Language, *, trained: bool) -> bool:
    """Whether the pipeline has a tokenizer of the kind that learns, trained or not."""
    return isinstance(nlp.tokenizer, LearnedTokenizer) and nlp.tokenizer.is_trained == trained


def train_tokenizer(
    nlp: Language,
    examples: Sequence[Example],
    held_out: Sequence[Example],
    report: EpochReport,
    only_if_better: bool = False,
) -> dict[str, float]:
    """The dev scores of the pipeline's learned tokenizer, after training it.

    With `only_if_better`, the language's rules take its place if they do as well.
    """
    tokenizer = nlp.tokenizer
    assert isinstance(tokenizer, LearnedTokenizer)
    if own := by_kind(examples)[0]:  # Silver data teaches a tokenizer only if it is all there is.
        examples, held_out = own, by_kind(held_out)[0]
    gold = tokenizer.gold_tokens(examples)
    dev = tokenizer.gold_tokens(held_out) if held_out else None
    to_beat = 0.0
    if only_if_better:
        if not shows_spacing(gold):
            return _keep_usual(nlp)
        if dev is None and tokenizer.score_rules(gold) >= HOPELESS_F:
            return _keep_rules(nlp)
        if dev is not None and (to_beat := tokenizer.score_rules(dev)) == 1:
            return _keep_rules(nlp)
    report(0, {})
    scores = tokenizer.fit(gold, dev, report)
    if only_if_better and scores and scores["token_f"] <= to_beat:
        return _keep_rules(nlp)
    return scores


def _keep_rules(nlp: Language) -> dict[str, float]:
    """Set the rules that were scored, which Chinese and Korean do not usually use. No scores."""
    set_tokenizer(nlp, {"@tokenizers": RULES})
    return {}


def _keep_usual(nlp: Language) -> dict[str, float]:
    try:
        set_tokenizer(nlp, usual_tokenizer(nlp.lang or "xx"))
    except ImportError:  # It needs another package.
        return _keep_rules(nlp)
    return {}
