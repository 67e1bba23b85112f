"""`spacy-esl --code FILE`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from ..errors import EslError
from ..workers import import_once


def import_code(
    code: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="Python with your own features or tasks. May be repeated."),
    ] = None,
) -> None:
    for path in code or ():
        if path.suffix != ".py" or not path.is_file():
            raise EslError(f"--code takes a Python file, and {path} is not one.")
        import_once(path.resolve())
