"""Check all that a shipped pipeline's recipe reads, before it trains for hours."""

import argparse
import re
from importlib import import_module
from pathlib import Path

from spacy.util import is_package

from corpora import __main__ as corpora
from corpora import silver

from .package import NAMES


def folders(name: str, data: Path) -> list[str]:
    """Those that a recipe reads. If the silver is yet to be made, its sources take its place."""
    listed = import_module(f"bundle.{name}.__main__").FOLDERS
    needed = re.split(", | and ", listed) if isinstance(listed, str) else list(listed)
    if silver.FOLDER in needed and not (data / silver.FOLDER).exists():
        needed.remove(silver.FOLDER)
        needed += "ud-en-ewt", "text-en-wikinews", "text-en-wikipedia"
    return list(dict.fromkeys(needed))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=NAMES)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--pipeline", help="one that the recipe reads, or a file of vectors")
    options = parser.parse_args()
    corpora.main([str(options.data / folder) for folder in folders(options.name, options.data)])
    if (name := options.pipeline) and not (Path(name).exists() or is_package(name)):
        parser.exit(1, f"Error: {name} is absent. Try: python -m spacy download {name}\n")


if __name__ == "__main__":
    main()
