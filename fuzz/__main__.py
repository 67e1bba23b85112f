"""Fuzz each parser with atheris. Any exception but a clear refusal, or a hang, is a failure."""

import argparse
import os
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

TARGETS = [
    "input",
    "treebank",
    "conll2012",
    "clusters",
    "tagged",
    "columns",
    "quotes",
    "brat",
    "docbin",
    "records",
    "model",
]
SECONDS_PER_INPUT = 120  # By the clock, so ample on a busy machine.


def fuzz(options: argparse.Namespace, target: str) -> bool:
    """Run one target in a process of its own, since a crash ends that."""
    folder = options.output / target
    (folder / "inputs").mkdir(parents=True, exist_ok=True)
    command = [sys.executable, "-m", "fuzz.worker", target, folder / "inputs"]
    command += [f"-max_total_time={options.seconds}", f"-timeout={SECONDS_PER_INPUT}"]
    command += [f"-artifact_prefix={folder}/", "-max_len=4096", "-print_final_stats=1"]
    environment = os.environ | {"FUZZ_PIPELINES": os.pathsep.join(options.pipeline)}
    start = time.monotonic()
    with (folder / "log").open("w") as log:
        process = subprocess.Popen(command, stdout=log, stderr=log, env=environment)
        _, status, usage = os.wait4(process.pid, 0)
    runs = re.findall(r"executed_units: (\d+)", (folder / "log").read_text(errors="replace"))
    times = f"{time.monotonic() - start:5.0f} s, {usage.ru_utime + usage.ru_stime:5.0f} s of CPU"
    outcome = f"FAILED, see {folder / 'log'}" if status else "no failure"
    print(f"{target:10} {times}, {int(runs[-1]) if runs else 0:9,} inputs: {outcome}", flush=True)
    return not status


def main() -> None:
    parser = argparse.ArgumentParser("python -m fuzz", description=__doc__)
    parser.add_argument("targets", nargs="*", help=f"by default, all: {', '.join(TARGETS)}")
    parser.add_argument("--seconds", type=int, default=600, help="for each target")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="targets at a time")
    parser.add_argument("--output", type=Path, default=Path("build/fuzz"), help="inputs and logs")
    parser.add_argument(
        "--pipeline", action="append", default=[], help="one to mutate, besides the fixtures"
    )
    options = parser.parse_args()
    if unknown := set(options.targets) - set(TARGETS):
        parser.error(f"there is no target {min(unknown)!r}")
    with ThreadPoolExecutor(options.jobs) as pool:
        passed = list(pool.map(partial(fuzz, options), options.targets or TARGETS))
    sys.exit(not all(passed))


if __name__ == "__main__":
    main()
