"""Cut a stream of Docs into jobs, and run them in order on one thread or several."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from threading import current_thread

import numpy as np
from spacy.tokens import Doc
from spacy.util import minibatch

from ..._util.interrupts import Scope
from ..._util.parallel import in_order

WORDS_PER_JOB = 20_000  # Bounds a job's memory, and is enough to repay its fixed costs.
THREAD_NAME = "spacy-esl"

Job = Callable[[list[Doc]], list[Doc]]


def run_jobs(job: Job, stream: Iterable[Doc], batch_size: int, n_threads: int) -> Iterator[Doc]:
    runs = (run for batch in minibatch(stream, batch_size) for run in _share(batch, n_threads))
    # A job that runs a pipeline of its own must not wait for the pool that it is occupying.
    if n_threads == 1 or current_thread().name.startswith(THREAD_NAME):
        for docs in runs:
            yield from job(docs)
        return
    # Reading ahead lets one component's Python overlap another's compiled loops.
    pool = _shared_pool(n_threads, os.getpid())
    with Scope() as scope:
        for docs in in_order(lambda run: pool.submit(scope.run, job, run), runs, lambda: n_threads):
            yield from docs


@cache
def _shared_pool(n_threads: int, process: int) -> ThreadPoolExecutor:
    """One for all components, so that a pipeline keeps to `n_threads`. A fork needs its own."""
    return ThreadPoolExecutor(n_threads, thread_name_prefix=THREAD_NAME)


def _share(docs: list[Doc], n_threads: int) -> list[list[Doc]]:
    """Runs of Docs with about equal numbers of tokens, as many for each thread."""
    ends = np.cumsum([len(doc) for doc in docs])
    n_jobs = n_threads * -(-int(ends[-1]) // (WORDS_PER_JOB * n_threads)) or 1
    cuts = np.unique(np.searchsorted(ends, ends[-1] * np.arange(1, n_jobs) / n_jobs) + 1).tolist()
    runs = [docs[start:end] for start, end in zip([0, *cuts], [*cuts, len(docs)], strict=True)]
    return [run for run in runs if run]
