"""Stop work on other threads. Ctrl-C reaches only the main one, which must pass it on."""

from collections.abc import Callable
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_scope: ContextVar["Scope | None"] = ContextVar("scope", default=None)


class Stopped(BaseException):
    """Ends a job whose result is no longer wanted. As with Ctrl-C, nothing should catch it."""


class Scope:
    """Jobs that stop when this block is left, or when the job that opened it stops."""

    def __init__(self) -> None:
        self.outer = _scope.get()
        self.is_over = False

    def __enter__(self) -> "Scope":
        return self

    def __exit__(self, *_: object) -> None:
        self.is_over = True

    def run(self, job: Callable[[Item], Result], item: Item) -> Result:
        token = _scope.set(self)
        try:
            check_interrupt()
            return job(item)
        finally:
            _scope.reset(token)


def check_interrupt() -> None:
    """For long loops to call. Compiled ones do so through `polling.pxd`."""
    scope = _scope.get()
    while scope:
        if scope.is_over:
            raise Stopped
        scope = scope.outer
