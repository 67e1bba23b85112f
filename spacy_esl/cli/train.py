"""`spacy-esl train`"""

from pathlib import Path
from typing import Annotated

from tqdm import tqdm
from typer import Option

from ..corpus import read_docs
from ..pipelines import blank_pipeline, corpus_vocab, train_pipeline
from ..saving import check_destination, save_pipeline
from . import options
from .messages import format_scores, say


def train(
    lang: options.Lang,
    train: Annotated[Path, Option(metavar="FILE", help="The corpus: a file or a folder.")],
    output: Annotated[Path, Option(metavar="DIR", help="Where to save the pipeline.")],
    dev: Annotated[
        Path | None, Option(metavar="FILE", help="To stop on. Otherwise a tenth is held out.")
    ] = None,
    components: options.Components = "senter,tagger,parser",
    preset: options.Preset = "accurate",
    algorithm: options.Algorithm = None,
    gold_tags: options.GoldTags = False,
    assignments: options.Assignments = None,
    encoding: options.Encoding = None,
) -> None:
    """Train a pipeline that spacy.load opens."""
    nlp = blank_pipeline(
        lang,
        options.parse_components(components),
        preset=preset,
        gold_tags=gold_tags,
        settings=options.parse_settings(assignments, algorithm),
    )
    check_destination(nlp, output)
    vocab = corpus_vocab(nlp)
    dev_docs = None if dev is None else list(read_docs(dev, vocab, encoding=encoding))
    reading = read_docs(train, vocab, encoding=encoding)
    docs = list(tqdm(reading, "Reading", unit=" sentences", leave=False, disable=None))

    layout = "{desc} |{bar}| {n}/{total} components, {elapsed}"
    with tqdm(total=len(nlp.pipe_names), bar_format=layout, leave=False, disable=None) as bar:

        def report(name: str, epoch: int, scores: dict[str, float]) -> None:
            bar.n = nlp.pipe_names.index(name)
            bar.set_description_str(name)
            step = f"epoch {epoch:2}  {format_scores(scores)}" if epoch else "finding templates"
            say(f"{name}  {step}".rstrip())

        train_pipeline(nlp, docs, dev_docs, report)
    save_pipeline(nlp, output, forms={token.text for doc in docs for token in doc})
    if scores := nlp.meta.get("performance"):
        say(f"Dev, with punctuation scored: {format_scores(scores)}")
    say(f"Saved to {output}")
