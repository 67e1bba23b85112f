"""Cut a stream of Docs into jobs, and run them in order on one thread or several."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from threading import current_thread

from spacy.tokens import Doc

from ..._util.interrupts import Scope
from ..._util.parallel import in_order

WORDS_PER_JOB = 20_000  # Bounds the memory of all threads, and is enough to repay fixed costs.
THREAD_NAME = "spacy-esl"

Job = Callable[[list[Doc]], list[Doc]]


def run_jobs(job: Job, stream: Iterable[Doc], batch_size: int, n_threads: int) -> Iterator[Doc]:
    runs = _runs(stream, -(-batch_size // n_threads), WORDS_PER_JOB // n_threads)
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


def _runs(stream: Iterable[Doc], max_docs: int, max_tokens: int) -> Iterator[list[Doc]]:
    """Lists of Docs, each ended as soon as it is full.

    So every component cuts alike and reads no further, and a run passes through them all in turn.
    """
    run, n_tokens = [], 0
    for doc in stream:
        run.append(doc)
        n_tokens += len(doc)
        if len(run) >= max_docs or n_tokens >= max_tokens:
            yield run
            run, n_tokens = [], 0
    if run:
        yield run
