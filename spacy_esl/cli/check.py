"""`spacy-esl check`"""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Exit, Option

from ..corpus.checks import Report, check_corpora
from . import options

SHOWN_WARNINGS = 20


def check(
    corpora: Annotated[
        list[Path] | None,
        Argument(metavar="TRAIN [DEV ...]", help="Later corpora are compared with the first."),
    ] = None,
    train: Annotated[Path | None, Option(metavar="FILE", help="In place of TRAIN.")] = None,
    dev: Annotated[Path | None, Option(metavar="FILE", help="In place of DEV.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print everything, as JSON.")] = False,
    encoding: options.Encoding = None,
    input_format: options.InputFormat = None,
    lang: options.TextLang = "xx",
) -> None:
    """List everything that is wrong with a corpus, and count what it holds."""
    paths = [path for path in (train, *(corpora or ()), dev) if path]
    if not paths:
        raise BadParameter("Give a corpus.", param_hint="TRAIN")
    reports = check_corpora(paths, format=input_format, encoding=encoding, lang=lang)
    if as_json:
        print(json.dumps(list(map(asdict, reports)), indent=2))
    else:
        print("\n\n".join(map(_describe, reports)))
    if any(report.errors for report in reports):
        raise Exit(1)


def _describe(report: Report) -> str:
    lines = [f"{report.name} ({', '.join(report.formats)})" if report.formats else report.name]
    lines += [f"{count:12,}  {name}" for name, count in report.statistics.items()]
    lines += [f"Error: {error}" for error in report.errors]
    lines += [f"Warning: {warning}" for warning in report.warnings[:SHOWN_WARNINGS]]
    rest = ", all listed by --json" if len(report.warnings) > SHOWN_WARNINGS else ""
    lines.append(f"Errors: {len(report.errors):,}. Warnings: {len(report.warnings):,}{rest}.")
    return "\n".join(lines)
