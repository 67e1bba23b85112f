"""`spacy-esl calibrate`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..calibrating import calibrate_pipeline
from ..components.base.dev_statistics import STATISTICS_FILE, write_statistics
from ..corpus import read_docs
from ..errors import EslError
from ..pipelines import corpus_vocab
from ..pipelines.saving import load_pipeline
from . import options
from .messages import say


def calibrate(
    dev: Annotated[Path, Argument(metavar="DEV", help="A corpus that it was not trained on.")],
    model: Annotated[Path, Option(metavar="DIR", help="A trained pipeline's folder.")],
    encoding: options.Encoding = None,
    input_format: options.InputFormat = None,
) -> None:
    """Calibrate a trained pipeline's confidence, leaving its weights as they are."""
    if not model.is_dir():
        raise EslError(f"{model} is not a pipeline's folder.")
    nlp = load_pipeline(str(model.absolute()))
    docs = read_docs(dev, corpus_vocab(nlp), format=input_format, encoding=encoding)
    taken = calibrate_pipeline(nlp, docs)
    for name, component in nlp.pipeline:
        if name in taken:
            write_statistics(model / name, taken[name], component.state.fingerprint)  # type: ignore[attr-defined]
            say(f"Wrote {model / name / STATISTICS_FILE}")
        elif hasattr(component, "state"):
            say(f"Left {name} as it was: the corpus has too little of its annotation.")
