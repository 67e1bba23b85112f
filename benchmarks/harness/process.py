"""Run a command and measure what it cost."""

import json
import os
import subprocess
import sys
import time
from dataclasses import asdict, dataclass
from math import nan

ONE_BLAS_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")


@dataclass(frozen=True)
class Cost:
    wall_seconds: float
    cpu_seconds: float
    peak_megabytes: float


def run_module(*arguments: object) -> Cost:
    """Run `python -m ARGUMENTS` with its output on standard error.

    A child's peak memory starts at its parent's, so a small process stands between.
    """
    command = [sys.executable, __file__, *map(str, arguments)]
    return Cost(**json.loads(subprocess.check_output(command, env=child_environment())))


def child_environment() -> dict[str, str]:
    """The variables with which a child imports the same packages as this process."""
    imports = {"PYTHONPATH": os.pathsep.join(sys.path), "PYTHONSAFEPATH": "1"}
    return os.environ | ONE_BLAS_THREAD | imports


def _measure(arguments: list[str]) -> Cost:
    started = time.perf_counter()
    subprocess.run([sys.executable, "-m", *arguments], stdout=sys.stderr, check=True)
    if sys.platform == "win32":  # It does not count what a process's children used.
        return Cost(time.perf_counter() - started, cpu_seconds=nan, peak_megabytes=nan)
    import resource

    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    bytes_per_unit = 1 if sys.platform == "darwin" else 1024
    return Cost(
        wall_seconds=time.perf_counter() - started,
        cpu_seconds=usage.ru_utime + usage.ru_stime,
        peak_megabytes=usage.ru_maxrss * bytes_per_unit / 1e6,
    )


if __name__ == "__main__":
    print(json.dumps(asdict(_measure(sys.argv[1:]))))
