"""`spacy-esl train`"""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from spacy.language import Language
from tqdm import tqdm
from typer import BadParameter, Option

from ..corpus import read_docs
from ..errors import EslError
from ..extensions import FACTORY_PREFIX
from ..pipelines import (
    add_components,
    blank_pipeline,
    continue_training,
    corpus_vocab,
    our_components,
    train_pipeline,
)
from ..pipelines.saving import check_destination, load_pipeline, save_pipeline
from . import options
from .messages import format_scores, say

USUAL_COMPONENTS = "senter,tagger,parser"


def train(
    train: Annotated[Path, Option(metavar="FILE", help="The corpus: a file or a folder.")],
    output: Annotated[Path, Option(metavar="DIR", help="Where to save the pipeline.")],
    lang: Annotated[
        str | None, Option(metavar="CODE", help="spaCy's code for the language; xx suits any.")
    ] = None,
    dev: Annotated[
        Path | None, Option(metavar="FILE", help="To stop on. Otherwise a tenth is held out.")
    ] = None,
    components: Annotated[
        str | None,
        Option(metavar="NAMES", help=f"Factories' names without esl_. Default: {USUAL_COMPONENTS}"),
    ] = None,
    source: Annotated[
        str | None,
        Option("--from", metavar="DIR", help="A trained pipeline to continue, or to add to."),
    ] = None,
    epochs: Annotated[
        int | None, Option(metavar="N", help="With --from: the most passes of what continues.")
    ] = None,
    preset: options.Preset = "accurate",
    algorithm: options.Algorithm = None,
    gold_tags: options.GoldTags = False,
    assignments: options.Assignments = None,
    encoding: options.Encoding = None,
    input_format: options.InputFormat = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Train a pipeline that spacy.load opens."""
    wanted = options.parse_components(USUAL_COMPONENTS if components is None else components)
    settings = options.parse_settings(assignments, algorithm)
    if source is not None:
        nlp = _load(source, lang)
        wanted = [] if components is None else wanted
        names = _complete(nlp, wanted, settings, preset=preset, gold_tags=gold_tags)
    elif lang is None:
        raise BadParameter("Give the language, or a pipeline with --from.", param_hint="--lang")
    elif epochs is not None:
        raise EslError("--epochs goes with --from. Use, for instance, --set tagger.model.epochs=5.")
    else:
        nlp = blank_pipeline(lang, wanted, preset=preset, gold_tags=gold_tags, settings=settings)
    check_destination(nlp, output)
    vocab = corpus_vocab(nlp)
    dev_docs = (
        None if dev is None else list(read_docs(dev, vocab, format=input_format, encoding=encoding))
    )
    reading = read_docs(train, vocab, format=input_format, encoding=encoding)
    docs = list(tqdm(reading, "Reading", unit=" sentences", leave=False, disable=None))

    layout = "{desc} |{bar}| {n}/{total} components, {elapsed}"
    with tqdm(total=len(nlp.pipe_names), bar_format=layout, leave=False, disable=None) as bar:

        def report(name: str, epoch: int, scores: dict[str, float]) -> None:
            bar.n = nlp.pipe_names.index(name)
            bar.set_description_str(name)
            step = f"epoch {epoch:2}  {format_scores(scores)}" if epoch else "finding templates"
            say(f"{name}  {step}".rstrip())

        forms = {token.text for doc in docs for token in doc}
        if source is None:
            train_pipeline(nlp, docs, dev_docs, report, scheduler=scheduler)
        else:
            continue_training(nlp, docs, dev_docs, report, names=names or None, epochs=epochs)
    save_pipeline(nlp, output, forms, source)
    if scores := nlp.meta.get("performance"):
        say(f"Dev, with punctuation scored: {format_scores(scores)}")
    say(f"Saved to {output}")


def _load(source: str, lang: str | None) -> Language:
    nlp = load_pipeline(source)
    if lang not in (None, nlp.lang):
        raise EslError(f"{source!r} is for the language {nlp.lang!r}, not {lang!r}.")
    return nlp


def _complete(
    nlp: Language, wanted: list[str], settings: Mapping[str, Any], **choices: Any
) -> list[str]:
    """Add the wanted components that the pipeline lacks, and return the names of them all."""

    def by_factory() -> dict[str, str]:
        factories = nlp.pipe_factories
        return {factories[name].removeprefix(FACTORY_PREFIX): name for name in our_components(nlp)}

    new = [name for name in wanted if name not in by_factory()]
    if fixed := [key for key in settings if key.partition(".")[0] not in new]:
        raise EslError(f"With --from, only a new component has settings to change, not {fixed[0]}.")
    if new:
        add_components(nlp, new, settings=settings, **choices)
    return [by_factory()[name] for name in wanted]
