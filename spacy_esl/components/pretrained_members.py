"""Other pipelines as members of an ensemble."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language

from ..errors import ModelError
from ..tasks.parsing.parser import ALGORITHMS
from ..tasks.task import Task
from .base.host_meta import Credit
from .base.local_paths import clear_data_paths
from .base.pipeline_tasks import PipelineFacts, PipelineParser, PipelineSenter
from .base.pretrained import PACKAGES, bundled_languages, find_pipeline
from .base.state import ComponentState
from .parser import ParserPipe
from .pipe import EslPipe

ANY_LANGUAGE = "xx"


@dataclass(frozen=True)
class MemberPipeline:
    """What an ensemble can use of a pipeline."""

    parser: Task
    senter: Task | None
    tagger: ComponentState | None  # The one whose tags an ESL parser was trained on.
    requirements: list[str]
    credit: Credit


def load_member(source: str, lang: str) -> MemberPipeline:
    """The tasks of a pipeline of ESL components; any other is kept whole, up to its parser."""
    nlp = _load(source)
    if lang != nlp.lang and ANY_LANGUAGE not in (lang, nlp.lang):
        raise ModelError(f"The member {source!r} is for the language {nlp.lang!r}, not {lang!r}.")
    parsers = [name for name in nlp.pipe_names if "token.dep" in nlp.get_pipe_meta(name).assigns]
    if not parsers:
        raise ModelError(f"The member {source!r} has no parser. Its pipeline is {nlp.pipe_names}.")
    needed = nlp.pipe_names[: nlp.pipe_names.index(parsers[-1]) + 1]
    for name in set(nlp.component_names) - set(needed):
        nlp.remove_pipe(name)
    parser: Any = nlp.get_pipe(parsers[-1])
    requirements, credit = _requirements(nlp), Credit.of(nlp.meta)
    if isinstance(parser, ParserPipe) and all(isinstance(c, EslPipe) for _, c in nlp.pipeline):
        state = parser.state
        tagger = next(iter(parser.upstream_models(state)), None)
        return MemberPipeline(state.task, state.senter, tagger, requirements, credit)

    for name, component in nlp.pipeline:
        if hasattr(component, "to_disk") and not hasattr(component, "to_bytes"):
            raise ModelError(f"Cannot keep the member {source!r}: its {name!r} has no to_bytes.")
    folder = Path(source).name
    whole, senter = PipelineParser(source=folder), PipelineSenter(source=folder)
    config = nlp.config.copy()
    clear_data_paths(config)
    whole.facts = senter.facts = PipelineFacts(
        config=config.to_str(interpolate=False),
        pipeline=nlp.to_bytes(),
        labels=list(getattr(parser, "labels", ())),
        requirements=requirements,
    )
    return MemberPipeline(whole, senter, None, requirements, credit)


def member_folder(source: str) -> Path:
    """Where a pipeline's files are, whether it is bundled, installed or named by its path."""
    if source in bundled_languages() or source in PACKAGES:
        return find_pipeline(source)
    return spacy.util.get_package_path(source) if spacy.util.is_package(source) else Path(source)


def add_requirements(nlp: Language, requirements: Iterable[str]) -> None:
    """`spacy package` finds plugins from the config, where the members' do not appear."""
    if merged := list(dict.fromkeys([*nlp.meta.get("requirements", ()), *requirements])):
        nlp.meta["requirements"] = merged


def _load(source: str) -> Language:
    is_named = source in bundled_languages() or source in PACKAGES
    if not (is_named or spacy.util.is_package(source) or Path(source).exists()):
        raise ModelError(
            f"The member {source!r} is not an installed pipeline, a pipeline's folder or one of "
            f"the algorithms {', '.join(ALGORITHMS)}."
        )
    place = find_pipeline(source) if is_named else source
    try:
        return spacy.load(place)
    except (OSError, ValueError, ImportError, AttributeError) as error:
        raise ModelError(f"Cannot load the member {source!r}: {error}") from error


def _requirements(nlp: Language) -> list[str]:
    from spacy.cli.package import get_third_party_dependencies  # Slow to import.

    declared = nlp.meta.get("requirements", [])
    names = [spacy.util.split_requirement(requirement)[0] for requirement in declared]
    return [*declared, *get_third_party_dependencies(nlp.config, exclude=[*names, "spacy_esl"])]
