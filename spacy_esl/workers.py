"""Run one job on many items: here, in local processes, or on a Dask cluster."""

import _thread
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from multiprocessing.connection import Connection, wait
from operator import methodcaller
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.util import import_file

from ._util.interrupts import Item, Result
from ._util.parallel import in_order
from .errors import EslError

QUEUED_PER_WORKER = 3  # Enough that one slow item leaves no worker idle.
CONNECT_SECONDS = 10


@dataclass(frozen=True)
class Workers:
    """Where to run: in this process by default, in several, or on a cluster."""

    n_processes: int = 1
    scheduler: str | None = None  # The address that `dask scheduler` prints.
    code: Sequence[Path] = ()  # Python files for each local process to import.

    def __post_init__(self) -> None:
        if self.n_processes < 1:
            raise EslError(f"The number of workers must be 1 or more, not {self.n_processes}.")
        if self.n_processes > 1 and self.scheduler:
            raise EslError("Choose either local workers or a scheduler, whose workers are its own.")

    def map(
        self, job: Callable[[Item], Result], items: Iterable[Item]
    ) -> Generator[Result, None, None]:
        """The results in order, reading few items ahead. Each worker is sent the job once."""
        if self.scheduler:
            yield from _on_cluster(job, items, self.scheduler)
        elif self.n_processes > 1:
            yield from _in_processes(job, items, self.n_processes, self.code)
        else:
            yield from map(job, items)


@cache
def import_once(path: Path) -> None:
    """Run a Python file, unless this process or the one that it was forked from has done so."""
    module = import_file(path.stem, path)
    sys.modules.setdefault(path.stem, module)  # So that its classes can be pickled.


def spread_members(nlp: Language, scheduler: str) -> None:
    """Have the pipeline's ensembles train their members on a cluster, when they are next fitted."""
    ensembles: list[Any] = [each for _, each in nlp.pipeline if hasattr(each, "spread")]
    if not ensembles:
        raise EslError("A scheduler trains an ensemble's members, and there is no ensemble.")
    with _connected(scheduler):  # A wrong address should fail before anything else is trained.
        for ensemble in ensembles:
            ensemble.spread = Workers(scheduler=scheduler).map


def _in_processes(
    job: Callable[[Item], Result], items: Iterable[Item], n_processes: int, code: Sequence[Path]
) -> Iterator[Result]:
    stopped, stop = multiprocessing.Pipe(duplex=False)
    arguments = job, stopped, [path.resolve() for path in code]
    pool = ProcessPoolExecutor(n_processes, initializer=_Worker.start, initargs=arguments)
    try:
        n_ahead = QUEUED_PER_WORKER * n_processes
        yield from in_order(lambda item: pool.submit(_Worker.run, item), items, lambda: n_ahead)
    except BrokenProcessPool as error:
        raise EslError("A worker was killed, perhaps for lack of memory.") from error
    finally:
        stop.send(None)
        pool.shutdown(cancel_futures=True)


class _Worker:
    """A pool's process. Only its job can be interrupted: half a result would hang the parent."""

    job: Callable[[Any], Any]
    stopped: Connection

    @classmethod
    def start(cls, job: Callable[[Any], Any], stopped: Connection, code: Sequence[Path]) -> None:
        cls.job, cls.stopped = job, stopped
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        threading.Thread(target=cls._watch_parent, daemon=True).start()
        for path in code:
            import_once(path)

    @classmethod
    def run(cls, item: Any) -> Any:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            return None if cls.stopped.poll() else cls.job(item)
        finally:
            signal.signal(signal.SIGINT, signal.SIG_IGN)

    @classmethod
    def _watch_parent(cls) -> None:
        parent = multiprocessing.parent_process()
        assert parent is not None
        wait([parent.sentinel, cls.stopped])
        _thread.interrupt_main()
        parent.join()  # If it was killed, nothing else would end this process.
        os._exit(1)


def _on_cluster(
    job: Callable[[Item], Result], items: Iterable[Item], address: str
) -> Iterator[Result]:
    with _connected(address) as client:
        from cloudpickle import dumps

        # Sent as bytes, so the scheduler needs none of our packages. As a task's result, unlike
        # scattered data, the job outlives the workers that hold it.
        held = client.submit(pickle.loads, dumps(partial(_call, job)), pure=False)

        def submit(item: Item) -> Any:
            return client.submit(methodcaller("__call__", dumps(item)), held, pure=False)

        def n_ahead() -> int:
            return QUEUED_PER_WORKER * max(sum(client.nthreads().values()), 1)

        yield from in_order(submit, items, n_ahead)


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    try:
        from distributed import Client, KilledWorker
        from distributed.client import FutureCancelledError
    except ImportError as error:
        raise EslError("A scheduler needs Dask: pip install distributed") from error
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise EslError(f"Cannot reach a Dask scheduler at {address}: {error}") from error
    with client:
        warnings.filterwarnings("ignore", "Sending large graph")  # A pipeline, sent once.
        if not client.nthreads():
            warnings.warn(f"Waiting for a Dask worker to join {address}.", stacklevel=1)
        try:
            yield client
        except KilledWorker as error:
            raise EslError(
                "One task killed several workers, perhaps for lack of memory."
            ) from error
        except ImportError as error:
            raise EslError(f"A Dask worker lacks a package that this job needs: {error}") from error
        except FutureCancelledError as error:
            raise EslError(f"The Dask scheduler at {address} was lost.") from error


def _call(job: Callable[[Any], Result], item: bytes) -> Result:
    return job(pickle.loads(item))
