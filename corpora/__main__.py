"""Make sure that corpus files exist and are what they should be.

`spacy project assets` succeeds even when a download fails. A public corpus whose folder is absent
is laid out from its downloads, and is checked against assets/checksums.json. Any other must read.
"""

import argparse
import gzip
import json
import sys
from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import BadZipFile

from .recipes import find_recipe, is_pinned
from .table import plain_or_gzipped

CHECKSUMS = Path(__file__).parents[1] / "assets/checksums.json"


def checksum(path: Path) -> str:
    """SHA-256 of a file, or of a folder's files in order, whatever their line ends and gaps."""
    state = sha256()
    for file in filter(Path.is_file, [path, *sorted(path.rglob("*"), key=Path.as_posix)]):
        data = file.read_bytes()
        state.update(b" ".join((gzip.decompress(data) if file.suffix == ".gz" else data).split()))
    return state.hexdigest()


def lay_out(path: Path, downloads: Path, release: str | None) -> None:
    """Make the corpus folder that holds this path, whole or not at all."""
    for folder in (path, *path.parents):
        if not folder.exists() and (recipe := find_recipe(folder.name, release)):
            folder.parent.mkdir(parents=True, exist_ok=True)
            with TemporaryDirectory(dir=folder.parent) as temporary:
                staged = Path(temporary, folder.name)
                for name, data in recipe(downloads):
                    (staged / name).parent.mkdir(parents=True, exist_ok=True)
                    (staged / name).write_bytes(data)
                staged.rename(folder)


def verify(
    path: Path, downloads: Path, release: str | None, known: dict[str, list[str | int]]
) -> str:
    """Say how the path was checked. A number in `known` is a count of words."""
    try:
        lay_out(path, downloads, release)
    except (OSError, BadZipFile, KeyError, UnicodeError) as error:
        raise ValueError(
            f"it is absent, and cannot be made from {downloads} ({error}). Run `spacy project "
            "assets --extra`, or point --vars.data at a folder that has it"
        ) from error
    path = plain_or_gzipped(path)
    if not path.exists():
        raise ValueError("there is no such file")
    accepted = next((known[name] for name in known if path.match(name)), [])
    if not is_pinned(path.parent.name, release):
        accepted = []
    if any(isinstance(each, str) for each in accepted):
        if checksum(path) not in accepted:
            raise ValueError(f"its checksum is not in {CHECKSUMS}. Delete it and download again")
        return "the checksum is right"

    from spacy_esl.corpus import read_corpus  # It brings in spaCy, which is slow.

    n_words = sum(map(len, read_corpus(path)))
    if accepted and n_words not in accepted:
        raise ValueError(f"it has {n_words:,} words, and should have {accepted[0]:,}")
    return f"{n_words:,} words"


def _parts(path: Path, known: Iterable[str]) -> list[Path]:
    """A public corpus's folder stands for all of its parts."""
    own = [path.parent / name for name in known if name.startswith(f"{path.name}/")]
    return own or [path]


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--downloads", type=Path, default=Path("downloads"))
    parser.add_argument("--release", help="of UD. Checksums hold for one release of a treebank")
    options = parser.parse_args(arguments)
    known = json.loads(CHECKSUMS.read_text("utf-8"))
    for path in (part for given in options.paths for part in _parts(given, known)):
        try:
            print(f"{path}: {verify(path, options.downloads, options.release, known)}")
        except (ValueError, OSError, EOFError) as error:
            sys.exit(f"Error: {path}: {str(error).removeprefix(f'{path}: ').rstrip('.')}.")


if __name__ == "__main__":
    main()
