"""Tasks that run a whole spaCy pipeline, as an ensemble's pretrained member."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from threading import Lock
from typing import Any

import numpy as np
from spacy.attrs import DEP, HEAD, SENT_START
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import load_config_from_str, load_model_from_config

from ...errors import ModelError
from ...extensions import set_multiwords
from ...learn import Problem
from ...tasks.segmentation.lines import find_blocks
from ...tasks.task import Task
from ...tasks.words import NO, YES, Column, Words, yes_or_no

SENTENCES_PER_BATCH = 256


@dataclass
class PipelineFacts:
    config: str = ""
    pipeline: bytes = b""  # From `to_bytes`.
    labels: list[str] = field(default_factory=list)
    requirements: list[str] = field(default_factory=list)


class PipelineParser(Task):
    """Parses with a whole spaCy pipeline, which it keeps in its facts.

    The pipeline sees what the other members see: a sentence at a time, with no whitespace
    tokens, and with contractions split.
    """

    kind = "pipeline-parser"
    writes = ("dep",)
    facts_type = PipelineFacts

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
        """No scores, since it is not trained here."""
        return {}

    @cached_property
    def _nlp(self) -> Language:
        try:
            nlp = load_model_from_config(load_config_from_str(self.facts.config))
            return nlp.from_bytes(self.facts.pipeline)
        except (ValueError, ImportError) as error:
            raise ModelError(
                f"Cannot start the ensemble's member {self.options['source']!r}. It needs these "
                f"packages: {', '.join(['spacy', *self.facts.requirements])}. {error}"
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
        bounds, inside = find_blocks(words, np.zeros(len(words), dtype=np.uint32))
        presets = words["start"].lookup({YES: 1, NO: -1}, 0)
        presets[bounds[:-1]] = 1
        found = self._run(words.with_bounds(bounds), presets)[:, 2] == 1
        found[inside] = False
        return words.with_columns({"start": words["start"].or_else(yes_or_no(found))})
