"""`spacy-esl templates`"""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from .._util.files import open_output
from ..errors import EslError
from ..inspection.importance import SAMPLE_WORDS
from ..pipelines.saving import load_pipeline
from ..pipelines.templates import ModelTemplates, list_templates
from ..streaming.annotation import annotate_file
from . import options
from .messages import say


def templates(
    sample: Annotated[
        Path | None,
        Argument(metavar="[TEXT]", help="A file to rank them on. By default, the dev data did."),
    ] = None,
    model: options.Model = "en",
    component: Annotated[
        str, Option(metavar="NAME", help="Only this one, or a model such as parser/arcs.")
    ] = "",
    top: options.Top = 10,
    tree: Annotated[bool, Option("--tree", help="Draw the decision trees.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print all of both, as JSON.")] = False,
    encoding: options.Encoding = None,
) -> None:
    """List each model's templates by importance, or draw its decision tree."""
    nlp, docs, n_words = load_pipeline(model), [], 0
    for passage in annotate_file(nlp, sample, encoding) if sample else ():
        docs.append(passage.doc)
        if (n_words := n_words + len(passage.doc)) >= SAMPLE_WORDS:
            break
    everything = list_templates(nlp, docs)
    wanted = (f"{component}/", f"esl_{component}/") if component else ""
    models = [each for each in everything if f"{each.name}/".startswith(wanted)]
    if not models:
        names = ", ".join(each.name for each in everything)
        raise EslError(f"There is no component or model {component!r}. The models are {names}.")
    with open_output(None) as stream:
        if as_json:
            print(json.dumps(list(map(asdict, models)), ensure_ascii=False), file=stream)
        else:
            shown = (
                _drawings(models, top or None) if tree else [m.table(top or None) for m in models]
            )
            print(*shown, sep="\n\n", file=stream)
    if not any(each.is_ranked for each in models):
        say("To rank these, name a file of text, or run `spacy-esl calibrate` once.")


def _drawings(models: list[ModelTemplates], top: int | None) -> list[str]:
    """A model that has no tree of its own may share one with its neighbour, as a tagger's do."""
    with_trees = {each.name.rpartition("/")[0] for each in models if each.tree}
    shown = (each for each in models if each.tree or each.name.rpartition("/")[0] not in with_trees)
    return [each.drawing(top) for each in shown]
