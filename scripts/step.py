"""Run one step of project.yml: `python -m scripts.step MODULE [ARGUMENT]...`.

It is `python -m MODULE`, except that:

- the quotes around a path are dropped, which Weasel does not do on Windows;
- a corpus file may be gzipped;
- the installed spacy-esl comes before this folder's sources, which may not be compiled.
"""

import runpy
import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from corpora.table import plain_or_gzipped


def read_argument(argument: str) -> str:
    """The argument without its quotes, and with `.gz` if only that file is there."""
    if argument.startswith('"') and argument.endswith('"'):
        argument = argument[1:-1]
    return str(plain_or_gzipped(Path(argument))) if argument.endswith(".conllu") else argument


def run(arguments: list[str]) -> None:
    """Run the module that the first argument names."""
    sys.argv = list(map(read_argument, arguments))
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    folder = sys.path.pop(0)
    # With the folder merely last, it would still come before an editable install's finder.
    if find_spec("spacy_esl"):
        import_module("spacy_esl")
    sys.path.append(folder)
    run(sys.argv[1:])
