"""`spacy-esl train`"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

from spacy.language import Language
from tqdm import tqdm
from typer import BadParameter, Option

from ..corpus import Sentence, from_doc, read_corpus, read_docs
from ..errors import EslError
from ..evaluation import NothingToScoreError, evaluate
from ..extensions import FACTORY_PREFIX, is_from_text
from ..pipelines import (
    WORD_CLUSTERS,
    add_components,
    blank_pipeline,
    continue_training,
    corpus_vocab,
    held_out_docs,
    learnable_components,
    our_components,
    train_pipeline,
)
from ..pipelines.saving import check_destination, load_pipeline, save_pipeline
from ..pipelines.tokenizer import TOKENIZER, has_tokenizer
from ..tokenizing import is_unknown_language
from . import options
from .messages import format_scores, say


def train(
    train: Annotated[Path, Option(metavar="FILE", help="The corpus: a file or a folder.")],
    output: Annotated[Path, Option(metavar="DIR", help="Where to save the pipeline.")],
    lang: Annotated[
        str | None, Option(metavar="CODE", help="The language's code, whether spaCy has it or not.")
    ] = None,
    dev: Annotated[
        Path | None, Option(metavar="FILE", help="To stop on. Otherwise a tenth is held out.")
    ] = None,
    components: Annotated[
        str | None,
        Option(
            metavar="NAMES",
            help="Factories' names without esl_, and tokenizer. Default: all that the corpus "
            "annotates in its sentences, and a tokenizer if that beats spaCy's rules.",
        ),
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
    vectors: options.Vectors = None,
    unlabelled: options.Unlabelled = None,
    assignments: options.Assignments = None,
    encoding: options.Encoding = None,
    input_format: options.InputFormat = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Train a pipeline that spacy.load opens."""
    wanted = [] if components is None else options.parse_components(components)
    settings = options.parse_settings(assignments, algorithm)
    choices: dict[str, Any] = {"preset": preset, "gold_tags": gold_tags}
    is_usual = source is None and components is None
    if source is not None:
        nlp = _load(source, lang)
        names = _complete(nlp, wanted, settings, **choices)
    elif lang is None:
        raise BadParameter("Give the language, or a pipeline with --from.", param_hint="--lang")
    elif epochs is not None:
        raise EslError("--epochs goes with --from. Use, for instance, --set tagger.model.epochs=5.")
    elif is_usual:
        nlp = blank_pipeline(lang, [TOKENIZER], **choices)  # The corpus will decide the rest.
    else:
        nlp = blank_pipeline(lang, wanted, settings=settings, **choices)
    if lang is not None and is_unknown_language(lang):
        say(f"spaCy has no language {lang!r}, so the pipeline's is its general one, 'xx'.")
    check_destination(nlp, output)
    vocab = corpus_vocab(nlp)
    dev_docs = (
        None if dev is None else list(read_docs(dev, vocab, format=input_format, encoding=encoding))
    )
    reading = read_docs(train, vocab, format=input_format, encoding=encoding)
    docs = list(tqdm(reading, "Reading", unit=" sentences", leave=False, disable=None))
    if is_usual:
        wanted = [TOKENIZER, *learnable_components(docs)]
        add_components(nlp, wanted, settings=settings, **choices)
        check_destination(nlp, output)
    steps = [TOKENIZER, *nlp.pipe_names] if TOKENIZER in wanted else nlp.pipe_names

    layout = "{desc} |{bar}| {n}/{total} components, {elapsed}"
    with tqdm(total=len(steps), bar_format=layout, leave=False, disable=None) as bar:

        def report(name: str, epoch: int, scores: dict[str, float]) -> None:
            bar.n = steps.index(name) if name in steps else 0
            bar.set_description_str(name)
            step = f"epoch {epoch:2}  {format_scores(scores)}" if epoch else "finding templates"
            say("Clustering words" if name == WORD_CLUSTERS else f"{name}  {step}".rstrip())

        forms = {token.text for doc in docs for token in doc}
        knowledge: dict[str, Any] = {"vectors": vectors, "unlabelled": unlabelled}
        if source is None:
            train_pipeline(
                nlp,
                docs,
                dev_docs,
                report,
                scheduler=scheduler,
                keep_better_rules=is_usual,
                **knowledge,
            )
        else:
            continue_training(
                nlp, docs, dev_docs, report, names=names or None, epochs=epochs, **knowledge
            )
    save_pipeline(nlp, output, forms, source)
    say(f"Saved to {output}")
    if is_usual and not has_tokenizer(nlp, trained=True):
        say("The tokenizer is spaCy's, as the corpus does not show that a learned one is better.")
    if scores := nlp.meta.get("performance"):
        say(f"Dev, from gold words, with punctuation scored: {format_scores(scores)}")
    if gold_tags or any(map(is_from_text, dev_docs or docs)):
        return
    if dev is None:
        _say_raw_scores(nlp, [each for doc in held_out_docs(docs) for each in from_doc(doc)])
    else:
        _say_raw_scores(nlp, list(read_corpus(dev, format=input_format, encoding=encoding)))


def _say_raw_scores(nlp: Language, gold: Sequence[Sentence]) -> None:
    if all(token.space_after for sentence in gold for token in sentence.tokens()):
        return  # There is no dev set, or it does not record its raw text.
    with suppress(NothingToScoreError):
        scores = evaluate(nlp, gold, raw=True)
        say(f"Dev, from raw text, with punctuation scored: {format_scores(scores)}")


def _load(source: str, lang: str | None) -> Language:
    nlp = load_pipeline(source)
    if lang not in (None, nlp.lang) and not (nlp.lang == "xx" and is_unknown_language(lang)):
        raise EslError(f"{source!r} is for the language {nlp.lang!r}, not {lang!r}.")
    return nlp


def _complete(
    nlp: Language, wanted: list[str], settings: Mapping[str, Any], **choices: Any
) -> list[str]:
    """Add the wanted components that the pipeline lacks, and return the names of them all."""

    def by_factory() -> dict[str, str]:
        factories = nlp.pipe_factories
        names = {factories[each].removeprefix(FACTORY_PREFIX): each for each in our_components(nlp)}
        return names | {TOKENIZER: TOKENIZER} if has_tokenizer(nlp, trained=True) else names

    new = [name for name in wanted if name not in by_factory()]
    if fixed := [key for key in settings if key.partition(".")[0] not in new]:
        raise EslError(f"With --from, only a new component has settings to change, not {fixed[0]}.")
    if new:
        add_components(nlp, new, settings=settings, **choices)
    return [by_factory().get(name, TOKENIZER) for name in wanted]
