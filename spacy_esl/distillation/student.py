"""Make an untrained pipeline that will give what a teacher gives."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ..components.declarations import assigns, our_components
from ..components.noun_chunks import NounChunks
from ..components.pipe import EslPipe
from ..errors import EslError
from ..extensions import FACTORY_PREFIX
from ..pipelines import add_components, draft_components
from ..pipelines.tokenizer import TOKENIZER
from ..tokenizing import NAME as SAFE_TOKENIZER
from ..tokenizing import STOCK_TOKENIZER, blank_language

SENTENCES = "token.is_sent_start"
UNLEARNED = ("doc.cats", "doc.spans", "token.ent_kb_id")
TRANSFORMER_OUTPUT = "doc._.trf_data"


def unused_components(teacher: Language) -> list[str]:
    """Those to skip in labelling: our own that link sentences, and any that merge tokens."""
    of_documents = {
        name
        for name, each in our_components(teacher).items()
        if each.scope == "document" and not each.trained_by_default
    }
    return [
        name
        for name in teacher.pipe_names
        if name in of_documents or teacher.get_pipe_meta(name).retokenizes
    ]


def blank_student(teacher: Language) -> Language:
    """A pipeline with no components, and the teacher's language, tokenizer and norms."""
    config = dict(teacher.config.interpolate()["nlp"][TOKENIZER])
    if config["@tokenizers"] == STOCK_TOKENIZER:
        config = {"@tokenizers": SAFE_TOKENIZER}
    student = blank_language(teacher.lang or "xx", config)
    student.vocab.lookups = teacher.vocab.lookups
    tokenizers: list[Any] = [teacher.tokenizer, student.tokenizer]
    if hasattr(tokenizers[0], "to_bytes"):
        tokenizers[1].from_bytes(tokenizers[0].to_bytes(exclude=["vocab"]), exclude=["vocab"])
    return student


def check_choices(
    teacher: Language, names: Sequence[str] | None, preset: str, settings: Mapping[str, Any]
) -> None:
    """Raise now what would otherwise be raised once all the text had been labelled."""
    named = [key.partition(".")[0] for key in settings] if names is None else names
    if TOKENIZER in named:
        raise EslError("A student has its teacher's tokenizer, and so trains none.")
    if set(teacher.pipe_names) <= set(unused_components(teacher)):
        raise EslError("The teacher has no component for a student to learn from.")
    if names is None and not named:
        named = ["senter"]  # Any will do, to check the preset.
    add_components(Language(), named, preset=preset, settings=settings)


def add_student_components(
    student: Language,
    teacher: Language,
    docs: Sequence[Doc],
    names: Sequence[str] | None,
    preset: str,
    settings: Mapping[str, Any],
) -> None:
    """Add those named, or else whichever can learn what the teacher has put on these Docs."""
    implied = _output_settings(teacher)
    drafts = draft_components(implied)
    chosen = list(_learnable(docs, drafts) if names is None else names)
    if not chosen:
        raise EslError(
            "The teacher gave the text no sentences, tags, lemmas, trees or entities to learn."
        )
    implied = {key: value for key, value in implied.items() if key.partition(".")[0] in chosen}
    add_components(student, chosen, preset=preset, settings=implied | dict(settings))
    if names is None:
        _warn_of_losses(teacher)


def _learnable(docs: Sequence[Doc], drafts: Mapping[str, EslPipe]) -> list[str]:
    """A corpus's Doc with no starts is one sentence, but a teacher's is a whole paragraph."""
    examples = [Example(doc, doc) for doc in docs]
    has_sentences = any(len(doc) > 1 and doc.has_annotation("SENT_START") for doc in docs)
    return [
        name
        for name, each in drafts.items()
        if (has_sentences or SENTENCES not in each.assigns) and each.is_wanted(examples)
    ]


def _output_settings(teacher: Language) -> dict[str, Any]:
    """Settings, such as "chunker.spans_key", that put annotation where the teacher puts it."""
    settings = {
        f"{each.factory.removeprefix(FACTORY_PREFIX)}.{key}": each.cfg[key]
        for each in reversed(our_components(teacher).values())
        for key in each.output_settings
    }
    rule = teacher.vocab.get_noun_chunks
    if rule is not None and not isinstance(rule, NounChunks):
        settings["parser.noun_chunks"] = False
    return settings


def _warn_of_losses(teacher: Language) -> None:
    skipped, ours = unused_components(teacher), our_components(teacher)
    lost = [
        name
        for name in teacher.pipe_names
        if name in skipped or (name not in ours and any(map(_is_lost, assigns(teacher, name))))
    ]
    if lost:
        warnings.warn(f"The student does not do the work of {', '.join(lost)}.", stacklevel=1)


def _is_lost(attribute: str) -> bool:
    return attribute in UNLEARNED or ("._." in attribute and attribute != TRANSFORMER_OUTPUT)
