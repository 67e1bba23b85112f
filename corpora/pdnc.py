"""Read the Project Dialogism Novel Corpus: whole novels, with each quotation's speaker."""

import csv
import tarfile
from ast import literal_eval
from collections.abc import Iterator
from io import StringIO
from pathlib import Path
from typing import NamedTuple

from spacy_esl.quotation import Range

NOVELS = {
    "dev": (
        "ARoomWithAView",
        "AnneOfGreenGables",
        "NorthangerAbbey",
        "TheInvisibleMan",
        "TheMysteriousAffairAtStyles",
    ),
    "test": ("DaisyMiller", "TheSignOfTheFour", "TheAwakening"),
}


class Line(NamedTuple):
    first_part: Range  # In characters, without its marks.
    aliases: frozenset[str]  # The speaker's.
    kind: str  # "Explicit", "Anaphoric" or "Implicit": by a name, by other words, or not at all.


class Novel(NamedTuple):
    name: str
    text: str
    lines: list[Line]


def read_pdnc(data: Path, split: str) -> Iterator[Novel]:
    with tarfile.open(data / "quotes-en-pdnc/novels.tar.gz") as archive:
        files = {
            Path(member.name).parts[-2:]: file.read().decode()
            for member in archive
            if (file := archive.extractfile(member))
        }
    for name in NOVELS[split]:
        aliases = {
            row["Main Name"]: frozenset([row["Main Name"], *literal_eval(row["Aliases"])])
            for row in csv.DictReader(StringIO(files[name, "character_info.csv"]))
        }
        lines = [
            Line(
                tuple(literal_eval(row["quoteByteSpans"])[0]),
                aliases.get(row["speaker"], frozenset([row["speaker"]])),
                row["quoteType"],
            )
            for row in csv.DictReader(StringIO(files[name, "quotation_info.csv"]))
        ]
        yield Novel(name, files[name, "novel_text.txt"], lines)
