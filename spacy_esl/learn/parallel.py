"""Run independent training jobs on the machine's cores."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from os import cpu_count
from typing import TypeVar

MAX_WORKERS = 4  # Each holds a model's training tables.

Item = TypeVar("Item")
Result = TypeVar("Result")


def in_parallel(job: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Training releases the GIL, and jobs share nothing, so threads change no result."""
    with ThreadPoolExecutor(min(cpu_count() or 1, MAX_WORKERS)) as pool:
        return list(pool.map(job, items))
