"""Which files of a folder or an archive hold data."""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path, PurePath
from typing import Any

File = Path | zipfile.Path

_METADATA_FILE = re.compile(
    r"(?i:readme|licen[cs]e)(\.\w+)?|(SOURCE|CONTRIBUTING|CONTENTS)(\.\w+)?"
    r"|Thumbs\.db|desktop\.ini|.*~"
    r"|(annotation|visual|tools|kb_shortcuts)\.conf"
)
_LONGEST_INDEX_LINE = 200


def list_folder(root: Path) -> Iterator[tuple[File, bool]]:
    """Each entry in name order, and whether to read it. Links are followed, to no folder twice."""
    top = root.resolve()
    entered: set[Path] = set()

    def walk(folder: Path) -> Iterator[tuple[File, bool]]:
        for entry in sorted(folder.iterdir()):
            if _is_hidden(entry.name) or not entry.is_dir():
                yield entry, not _is_hidden(entry.name) and entry.is_file() and _is_data(entry)
                continue
            target = entry.resolve()
            # A folder within the root is read under its own name.
            is_detour = target.is_relative_to(top) and target != top / entry.relative_to(root)
            if is_detour or target in entered or top.is_relative_to(target):
                yield entry, False
            else:
                entered.add(target)
                yield from walk(entry)

    return walk(root)


def list_archive(archive: zipfile.ZipFile) -> Iterator[tuple[File, bool]]:
    """Each file in name order, and whether to read it."""
    for name in sorted({n for n in archive.namelist() if not n.endswith("/")}, key=PurePath):
        file = zipfile.Path(archive, name)
        yield file, not any(map(_is_hidden, PurePath(name).parts)) and _is_data(file)


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "__MACOSX"))


def _is_data(file: File) -> bool:
    return not _METADATA_FILE.fullmatch(file.name) and not _is_nltk_index(file)


def _is_nltk_index(file: File) -> bool:
    """Whether it is NLTK's cats.txt, with a file's name and categories on each line."""
    if file.name != "cats.txt":
        return False
    with file.open("rb") as stream:
        fields = stream.readline(_LONGEST_INDEX_LINE).decode("ascii", "ignore").split()
    folder: Any = file.parent
    return len(fields) > 1 and bool((folder / fields[0]).is_file())
