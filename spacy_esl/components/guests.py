"""Other pipelines as members of an ensemble."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
import spacy
from spacy.attrs import DEP, HEAD, SENT_START
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import load_config_from_str, load_model_from_config

from ..errors import ModelError
from ..extensions import set_multiwords
from ..learn import Problem
from ..tasks.parsing.parser import ALGORITHMS, attachment_scores
from ..tasks.task import Task
from ..tasks.words import NO, YES, Column, Words, yes_or_no
from .base.local_paths import clear_data_paths
from .base.pretrained import bundled_languages, find_pipeline
from .base.state import ComponentState
from .parser import ParserPipe
from .pipe import EslPipe

ANY_LANGUAGE = "xx"
SENTENCES_PER_BATCH = 256


class PipelineParser(Task):
    """Parses with a whole spaCy pipeline, which it keeps in its facts.

    The pipeline sees what the other members see: a sentence at a time, with no whitespace
    tokens, and with contractions split.
    """

    kind = "pipeline-parser"
    writes = ("dep",)

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._lock = Lock()  # A pipeline and its vocabulary are not safe to share among threads.

    def design(self, words: Words, gold: Words) -> None:
        """It comes trained."""

    def problems(self, words: Words, gold: Words) -> list[Problem]:
        return []

    def predict(self, words: Words) -> Words:
        offsets, keys = self._run(words, np.where(words.firsts == range(len(words)), 1, -1)).T[:2]
        positions = np.arange(1, len(words) + 1) - words.firsts
        heads = np.where(offsets, positions + offsets.view(np.int64), 0).astype(np.int32)
        labels = Column.from_keys(keys, self._nlp.vocab.strings.__getitem__)
        return words.with_heads(heads).with_columns({"dep": labels})

    def score(self, predicted: Words, gold: Words) -> dict[str, float]:
        return attachment_scores(predicted, gold)

    @cached_property
    def _nlp(self) -> Language:
        try:
            nlp = load_model_from_config(load_config_from_str(self.facts["config"]))
            return nlp.from_bytes(self.facts["pipeline"])
        except (ValueError, ImportError) as error:
            raise ModelError(
                f"Cannot start the ensemble's member {self.options['source']!r}. It needs these "
                f"packages: {', '.join(['spacy', *self.facts['requirements']])}. {error}"
            ) from error

    def _run(self, words: Words, starts: np.ndarray) -> np.ndarray:
        """Each word's HEAD, DEP and SENT_START, given these preset starts."""
        with self._lock:
            docs = self._nlp.pipe(self._docs(words, starts), batch_size=SENTENCES_PER_BATCH)
            arrays = [doc.to_array([HEAD, DEP, SENT_START]) for doc in docs]
        if list(map(len, arrays)) != words.lengths.tolist():
            raise ModelError(
                f"The member {self.options['source']!r} merges or splits tokens before it parses, "
                "so its trees are not over the same words as the others'."
            )
        return np.concatenate(arrays)

    def _docs(self, words: Words, starts: np.ndarray) -> Iterator[Doc]:
        forms, spaces = words["form"].to_list(), (~words["space"].equals(NO)).tolist()
        presets: Any = starts.astype(np.uint64)
        for start, end in pairwise(words.bounds.tolist()):
            doc = Doc(self._nlp.vocab, words=forms[start:end], spaces=spaces[start:end])
            set_multiwords(doc)
            yield doc.from_array([SENT_START], presets[start:end])


class PipelineSenter(PipelineParser):
    """Splits sentences as a pipeline does, for an ensemble with no corpus to learn that from."""

    kind = "pipeline-senter"
    writes = ("start",)

    def predict(self, words: Words) -> Words:
        found = self._run(words, words["start"].lookup({YES: 1, NO: -1}, 0))[:, 2] == 1
        return words.with_columns({"start": words["start"].or_else(yes_or_no(found))})


@dataclass(frozen=True)
class Visitor:
    """What an ensemble can use of a pipeline."""

    parser: Task
    senter: Task | None
    tagger: ComponentState | None  # The one whose tags an ESL parser was trained on.
    requirements: list[str]


def load_visitor(source: str, lang: str) -> Visitor:
    """A pipeline of ESL components gives up its tasks. Any other is kept whole, to its parser."""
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
    requirements = _requirements(nlp)
    if isinstance(parser, ParserPipe) and all(isinstance(c, EslPipe) for _, c in nlp.pipeline):
        state = parser.state
        tagger = next(iter(parser.upstream_models(state)), None)
        return Visitor(state.task, state.senter, tagger, requirements)

    for name, component in nlp.pipeline:
        if hasattr(component, "to_disk") and not hasattr(component, "to_bytes"):
            raise ModelError(f"Cannot keep the member {source!r}: its {name!r} has no to_bytes.")
    folder = Path(source).name
    whole, senter = PipelineParser(source=folder), PipelineSenter(source=folder)
    config = nlp.config.copy()
    clear_data_paths(config)
    whole.facts = senter.facts = {
        "config": config.to_str(interpolate=False),
        "pipeline": nlp.to_bytes(),
        "labels": list(getattr(parser, "labels", ())),
        "requirements": requirements,
    }
    return Visitor(whole, senter, None, requirements)


def member_folder(source: str) -> Path:
    """Where a pipeline's files are, whether it is bundled, installed or named by its path."""
    if source in bundled_languages():
        return find_pipeline(source)
    return spacy.util.get_package_path(source) if spacy.util.is_package(source) else Path(source)


def add_requirements(nlp: Language, requirements: Iterable[str]) -> None:
    """`spacy package` finds plugins from the config, where the members' do not appear."""
    if merged := list(dict.fromkeys([*nlp.meta.get("requirements", ()), *requirements])):
        nlp.meta["requirements"] = merged


def _load(source: str) -> Language:
    if not (
        source in bundled_languages() or spacy.util.is_package(source) or Path(source).exists()
    ):
        raise ModelError(
            f"The member {source!r} is not an installed pipeline, a pipeline's folder or one of "
            f"the algorithms {', '.join(ALGORITHMS)}."
        )
    try:
        return spacy.load(find_pipeline(source) if source in bundled_languages() else source)
    except (OSError, ValueError, ImportError, AttributeError) as error:
        raise ModelError(f"Cannot load the member {source!r}: {error}") from error


def _requirements(nlp: Language) -> list[str]:
    from spacy.cli.package import get_third_party_dependencies  # Slow to import.

    declared = nlp.meta.get("requirements", [])
    names = [spacy.util.split_requirement(requirement)[0] for requirement in declared]
    return [*declared, *get_third_party_dependencies(nlp.config, exclude=[*names, "spacy_esl"])]
