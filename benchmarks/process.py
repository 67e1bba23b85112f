"""Run a command and measure what it cost."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass

ONE_BLAS_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")


@dataclass(frozen=True)
class Cost:
    wall_seconds: float
    cpu_seconds: float
    peak_megabytes: float


def run_module(*arguments: object) -> Cost:
    """Run `python -m ARGUMENTS` with its output on standard error."""
    command: Sequence[str] = [sys.executable, "-m", *map(str, arguments)]
    started = time.perf_counter()
    child = subprocess.Popen(command, stdout=sys.stderr, env=os.environ | ONE_BLAS_THREAD)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        raise subprocess.CalledProcessError(child.returncode, command)
    bytes_per_unit = 1 if sys.platform == "darwin" else 1024
    return Cost(
        wall_seconds=time.perf_counter() - started,
        cpu_seconds=usage.ru_utime + usage.ru_stime,
        peak_megabytes=usage.ru_maxrss * bytes_per_unit / 1e6,
    )
