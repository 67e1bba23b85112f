"""Time whole pipelines on text that they have not seen."""

import gc
import subprocess
import sys
import time
from collections import deque
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import spacy

from spacy_esl.corpus import Sentence, to_doc
from spacy_esl.corpus.sentence import Annotation
from spacy_esl.evaluation import raw_texts

LOAD = """
import sys, time, spacy
started = time.perf_counter()
spacy.{}(sys.argv[1])
print(time.perf_counter() - started)
"""


class Seconds(NamedTuple):
    cpu: float
    wall: float


def time_pipe(
    model: Path,
    sentences: Sequence[Sentence],
    *,
    raw: bool = False,
    gold_tags: bool = False,
    n_threads: int = 1,
) -> Seconds:
    """One `nlp.pipe`, over a Doc for each sentence or over their raw text.

    The pipeline is loaded afresh, so that no cache holds these words from an earlier round.
    """
    nlp = spacy.load(model)
    for name, component in nlp.pipeline:
        if "n_threads" in nlp.get_pipe_config(name):
            component.n_threads = n_threads
    given: Annotation = "tags" if gold_tags else "none"
    nlp(to_doc(sentences[0], nlp.vocab, given) if gold_tags else "Warm up.")
    inputs = list(raw_texts(sentences)) if raw else [to_doc(s, nlp.vocab, given) for s in sentences]
    gc.collect()
    cpu, wall = time.process_time(), time.perf_counter()
    deque(nlp.pipe(inputs), maxlen=0)
    return Seconds(time.process_time() - cpu, time.perf_counter() - wall)


def startup_seconds(function: str, argument: object) -> float:
    """The time of `spacy.load` or `spacy.blank` in a new process, once spaCy is imported."""
    command = [sys.executable, "-c", LOAD.format(function), str(argument)]
    return min(float(subprocess.check_output(command)) for _ in range(2))
