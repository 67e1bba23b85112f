"""Run independent jobs on the machine's cores."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from os import cpu_count

from .interrupts import Item, Result, Scope

MAX_WORKERS = 4  # Each holds a model's training tables.
WAKE_SECONDS = 0.2


def in_parallel(job: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """The job's result for each item, in order, from several threads.

    Training releases the GIL, and jobs share nothing, so threads change no result.
    """
    return list(on_threads(job, items, min(cpu_count() or 1, MAX_WORKERS)))


def on_threads(
    job: Callable[[Item], Result], items: Iterable[Item], n_threads: int
) -> Generator[Result, None, None]:
    """The results in order. An error or Ctrl-C stops the other jobs, and does not wait for them."""
    pool = ThreadPoolExecutor(n_threads)
    try:
        with Scope() as scope:
            futures = deque(pool.submit(scope.run, job, item) for item in items)
            while futures:
                yield _result(futures.popleft())
    finally:
        pool.shutdown(wait=False)


def in_order(
    submit: Callable[[Item], Future[Result]], items: Iterable[Item], n_ahead: Callable[[], int]
) -> Iterator[Result]:
    """Each item's result, with no more than `n_ahead` others begun, so that memory is bounded."""
    running: deque[Future[Result]] = deque()
    for item in items:
        running.append(submit(item))
        while running and (running[0].done() or len(running) > n_ahead()):
            yield _result(running.popleft())
    while running:
        yield _result(running.popleft())


def _result(future: Future[Result]) -> Result:
    """The future's result.

    Wait in short spells: a Ctrl-C that lands just as a thread goes to sleep does not wake it.
    """
    while isinstance(future, Future) and not future.done():  # It may be Dask's own kind.
        wait([future], WAKE_SECONDS)
    return future.result()
