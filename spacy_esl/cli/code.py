"""`spacy-esl --code FILE`"""

import sys
from pathlib import Path
from typing import Annotated

from spacy.util import import_file
from typer import Option

from ..errors import EslError


def import_code(
    code: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="Python with your own features or tasks. May be repeated."),
    ] = None,
) -> None:
    for path in code or ():
        if path.suffix != ".py" or not path.is_file():
            raise EslError(f"--code takes a Python file, and {path} is not one.")
        module = import_file(path.stem, path)
        sys.modules.setdefault(path.stem, module)  # So that its classes can be pickled.
