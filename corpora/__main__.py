"""Make sure that corpus files exist and are what they should be.

`spacy project assets` succeeds even when a download fails. A public corpus whose folder is absent
is laid out from its downloads, and is checked against assets/checksums.json. Any other must read.
"""

import argparse
import gzip
import sys
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import BadZipFile

from .recipes import find_recipe, is_pinned
from .table import CHECKSUMS, KNOWN, plain_or_gzipped, read_articles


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


def verify(path: Path, downloads: Path, release: str | None) -> str:
    """Say how the path was checked."""
    try:
        lay_out(path, downloads, release)
    except (OSError, BadZipFile, KeyError, UnicodeError) as error:
        raise ValueError(
            f"it is absent, and cannot be made from {downloads} ({error}). Run `spacy project "
            "assets --extra`, or point --vars.data at a folder that has it"
        ) from error
    path = plain_or_gzipped(path)
    is_text = path.parent.name.startswith("text-")
    if not path.exists():
        hint = ". It has no download: docs/training.md says how to make it" if is_text else ""
        raise ValueError(f"there is no such file{hint}")
    accepted = next((KNOWN[name] for name in KNOWN if path.match(name)), [])
    if not is_pinned(path.parent.name, release):
        accepted = []
    if any(isinstance(each, str) for each in accepted):
        if checksum(path) in accepted:
            return "the checksum is right"
        if None not in accepted:
            raise ValueError(f"its checksum is not in {CHECKSUMS}. Delete it and download again")
    n_words = _count_text(path) if is_text else _count_corpus(path)
    if None in accepted:
        return f"{n_words:,} words. It is not the copy that the shipped pipelines learned from"
    if accepted and n_words not in accepted:
        raise ValueError(f"it has {n_words:,} words, and should have {accepted[0]:,}")
    return f"{n_words:,} words"


def _count_text(path: Path) -> int:
    if not (n_words := sum(len(article["text"].split()) for article in read_articles(path))):
        raise ValueError("it has no text")
    return n_words


def _count_corpus(path: Path) -> int:
    from spacy_esl.corpus import read_corpus  # It brings in spaCy, which is slow.

    return sum(map(len, read_corpus(path)))


def _parts(path: Path) -> list[Path]:
    """A public corpus's folder stands for all of its parts."""
    own = [path.parent / name for name in KNOWN if name.startswith(f"{path.name}/")]
    return own or [path]


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--downloads", type=Path, default=Path("downloads"))
    parser.add_argument("--release", help="of UD. Checksums hold for one release of a treebank")
    options = parser.parse_args(arguments)
    for path in (part for given in options.paths for part in _parts(given)):
        try:
            print(f"{path}: {verify(path, options.downloads, options.release)}")
        except (ValueError, OSError, EOFError) as error:
            cause = str(error).removeprefix(f"{path}: ").removeprefix(f"{path}, ")
            sys.exit(f"Error: {path}: {cause.rstrip('.')}.")


if __name__ == "__main__":
    main()
