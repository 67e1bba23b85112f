import json
import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

from .. import grammar

PATIENCE = 180  # Seconds. Only a hang takes so long.
STORY = 'Mira opened her  shop.\n\n"The ovens are hot," she said.\n'


def write_records(path, n, seed=0):
    records = ({"id": i, "text": grammar.text(3, 1000 * seed + i)} for i in range(n))
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def parse_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def contents(folder):
    """Everything in a folder, hidden or not."""
    return {
        path.relative_to(folder).as_posix(): path.is_file() and path.read_bytes()
        for path in folder.rglob("*")
    }


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return result


@contextmanager
def running(module, *arguments, **options):
    """`python -m`, in a process group of its own that is killed afterwards."""
    command = [sys.executable, "-m", module, *map(str, arguments)]
    with subprocess.Popen(command, start_new_session=True, **options) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
