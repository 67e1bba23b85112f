"""Run independent training jobs on the machine's cores."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from os import cpu_count
from typing import TypeVar

MAX_WORKERS = 4  # Each holds a model's training tables.

Item = TypeVar("Item")
Result = TypeVar("Result")


def in_parallel(job: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Training releases the GIL, and jobs share nothing, so threads change no result."""
    with ThreadPoolExecutor(min(cpu_count() or 1, MAX_WORKERS)) as pool:
        return list(pool.map(job, items))


def in_order(
    submit: Callable[[Item], Future[Result]], items: Iterable[Item], n_ahead: Callable[[], int]
) -> Iterator[Result]:
    """Each item's result, with no more than `n_ahead` others begun, so that memory is bounded."""
    running: deque[Future[Result]] = deque()
    for item in items:
        running.append(submit(item))
        while running and (running[0].done() or len(running) > n_ahead()):
            yield running.popleft().result()
    while running:
        yield running.popleft().result()
