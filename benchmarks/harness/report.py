"""A benchmark's results, printed as Markdown and saved as JSON."""

import json
import platform
import re
from argparse import Namespace
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from importlib.metadata import version
from math import isnan
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Figure:
    """A number and its format specification. NaN stands for one that was not measured."""

    value: float
    format: str

    def __str__(self) -> str:
        return "" if isnan(self.value) else format(self.value, self.format)

    def as_json(self) -> float | None:
        return None if isnan(self.value) else float(self.value)


Cells = dict[str, Figure]


@dataclass(frozen=True)
class Table:
    title: str
    columns: Mapping[str, Cells]  # Each column's cells, by row.

    @classmethod
    def from_rows(cls, title: str, rows: Mapping[str, Cells]) -> "Table":
        return cls(title, _transposed(rows))

    def __str__(self) -> str:
        rows = [[self.title, *self.columns]]
        for name, cells in _transposed(self.columns).items():
            rows.append([name, *(str(cells.get(column, "")) for column in self.columns)])
        first, *widths = (max(2, *map(len, cells)) for cells in zip(*rows, strict=True))
        rows.insert(1, ["-" * first, *("-" * (width - 1) + ":" for width in widths)])
        padded = ([name.ljust(first), *map(str.rjust, cells, widths)] for name, *cells in rows)
        return "\n".join(f"| {' | '.join(cells)} |" for cells in padded)

    def as_json(self) -> dict[str, Any]:
        rows = {
            name: {column: figure.as_json() for column, figure in cells.items()}
            for name, cells in _transposed(self.columns).items()
        }
        return {"title": self.title, "rows": rows}


Results = Iterator[Table | str]  # A string is a note on the tables.


def percentages(scores: Mapping[str, float], titles: Mapping[str, str]) -> Cells:
    """A cell for each of the titled scores that is there."""
    return {
        title: Figure(100 * scores[name], ".2f") for name, title in titles.items() if name in scores
    }


def publish(results: Iterable[Table | str], options: Namespace) -> None:
    """Print each result as it comes, and rewrite the JSON file, so a stopped run keeps its part."""
    record: dict[str, Any] = {
        "options": vars(options),
        "processor": processor(),
        "versions": {name: version(name) for name in ("spacy-esl", "spacy", "numpy")},
        "tables": [],
        "notes": [],
    }
    for result in results:
        print(result, end="\n\n", flush=True)
        if isinstance(result, Table):
            record["tables"].append(result.as_json())
        else:
            record["notes"].append(result)
        if options.json:
            options.json.write_text(json.dumps(record, indent=2, default=str) + "\n", "utf-8")
    print(f"Processor: {record['processor']}")


def processor() -> str:
    """The processor's model. On Linux, `platform` gives only its architecture."""
    cpuinfo = Path("/proc/cpuinfo")
    found = cpuinfo.exists() and re.search(r"model name\s*: (.+)", cpuinfo.read_text())
    return found[1] if found else platform.processor() or platform.machine()


def _transposed(table: Mapping[str, Cells]) -> dict[str, Cells]:
    transposed: dict[str, Cells] = {}
    for outer, cells in table.items():
        for inner, figure in cells.items():
            transposed.setdefault(inner, {})[outer] = figure
    return transposed
