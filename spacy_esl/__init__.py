"""Fast linear components for spaCy, by Entropy-Guided Structure Learning."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pathlib import Path

    from spacy.language import Language
    from spacy.tokens import Span, Token

    from .distillation import Distilled
    from .pipelines.explaining import Choice, Explanation
    from .quotes import Quote

__version__ = "0.2.0"


def load(name: str = "en", **kwargs: Any) -> "Language":
    """A language's pipeline, or an installed or saved one. Other arguments go to `spacy.load`."""
    from .components.base.pretrained import find_pipeline
    from .limits import MAX_DOCUMENT_CHARACTERS
    from .pipelines.saving import load_folder

    nlp = load_folder(find_pipeline(name), **kwargs)
    if all(factory.startswith("esl_") for factory in nlp.pipe_factories.values()):
        nlp.max_length = MAX_DOCUMENT_CHARACTERS  # spaCy's default is for neural components.
    return nlp


def distill(
    teacher: "str | Path", text: "str | Path", output: "str | Path", **options: Any
) -> "Distilled":
    """A fast pipeline, saved in `output`, that has learned from a teacher's labels on some text.

    The options are those of `spacy_esl.distillation.distill`.
    """
    from . import distillation

    return distillation.distill(teacher, text, output, **options)


def explain(
    nlp: "Language",
    target: "Token | Span | Quote",
    question: str,
    against: "Choice | Quote" = None,
    *,
    word: int | None = None,
) -> "Explanation":
    """Why the pipeline gave a token, span or quotation of a Doc the answer that it did.

    `question` is "pos", "tag", "morph", "head", "antecedent" or "speaker". `against` names an
    answer in place of the runner-up. `word` picks one of a contraction's words, from 0.
    """
    from .pipelines import explaining

    return explaining.explain(nlp, target, question, against, word=word)
