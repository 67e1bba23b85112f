"""`spacy-esl train`"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Annotated, Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.vocab import Vocab
from tqdm import tqdm
from typer import BadParameter, Option

from ..components.declarations import our_components
from ..corpus import Sentence, from_doc, read_corpus, read_docs
from ..errors import EslError
from ..evaluation import NothingToScoreError, evaluate
from ..extensions import FACTORY_PREFIX, is_from_text
from ..pipelines import (
    add_components,
    blank_pipeline,
    continue_training,
    corpus_vocab,
    held_out_docs,
    learnable_components,
    train_pipeline,
)
from ..pipelines.refitting import is_worth_refitting, refit
from ..pipelines.saving import check_destination, load_pipeline, save_pipeline
from ..pipelines.tokenizer import TOKENIZER, has_tokenizer
from ..tokenizing import is_unknown_language
from . import options
from .messages import format_scores, say, training_progress


def train(
    output: options.Output,
    train: Annotated[
        Path | None, Option(metavar="FILE", help="The corpus: a file or a folder.")
    ] = None,
    silver: Annotated[
        Path | None,
        Option(metavar="FILE", help="A model-labelled corpus too. Where it differs, --train wins."),
    ] = None,
    lang: Annotated[
        str | None, Option(metavar="CODE", help="The language's code, whether spaCy has it or not.")
    ] = None,
    dev: options.Dev = None,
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
    if train is None and silver is None:
        raise BadParameter("Give a corpus to learn from.", param_hint="--train")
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
    docs = _read(train, vocab, input_format, encoding)
    silver_docs = _read(silver, vocab, None if train else input_format, encoding)
    if is_usual:
        wanted = [TOKENIZER, *learnable_components([*docs, *silver_docs])]
        add_components(nlp, wanted, settings=settings, **choices)
        check_destination(nlp, output)
    steps = [TOKENIZER, *nlp.pipe_names] if TOKENIZER in wanted else nlp.pipe_names

    forms = {token.text for doc in chain(docs, silver_docs) for token in doc}
    more: dict[str, Any] = {"silver": silver_docs, "vectors": vectors, "unlabelled": unlabelled}
    with training_progress(steps) as report:
        if source is None:
            more |= {"scheduler": scheduler, "keep_better_rules": is_usual}
            train_pipeline(nlp, docs, dev_docs, report, **more)
        else:
            more |= {"names": names or None, "epochs": epochs}
            continue_training(nlp, docs, dev_docs, report, **more)
    raw_scores: dict[str, float] = {}
    if not (gold_tags or any(map(is_from_text, dev_docs or docs))):
        if dev is None:
            sentences = [each for doc in held_out_docs(docs) for each in from_doc(doc)]
        else:
            sentences = list(read_corpus(dev, format=input_format, encoding=encoding))
        raw_scores = _raw_scores(nlp, sentences)
    if source is None and dev is None and silver is None and is_worth_refitting(nlp, docs):
        say("Training again, with the held-out sentences too. The dev scores are from before.")
        with training_progress(nlp.pipe_names) as report:
            refit(nlp, docs, report)
    save_pipeline(nlp, output, forms, source)
    say(f"Saved to {output}")
    if is_usual and not has_tokenizer(nlp, trained=True):
        say("The tokenizer is spaCy's, as the corpus does not show that a learned one is better.")
    if scores := nlp.meta.get("performance"):
        given = "from gold words" if train or dev else "agreement with the silver, from its words"
        say(f"Dev, {given}, with punctuation scored: {format_scores(scores)}")
        if silver and (train or dev):
            say("For annotation that only the silver data has, a score is agreement with that.")
    if raw_scores:
        say(f"Dev, from raw text, with punctuation scored: {format_scores(raw_scores)}")


def _read(path: Path | None, vocab: Vocab, format: str | None, encoding: str | None) -> list[Doc]:
    if path is None:
        return []
    docs = read_docs(path, vocab, format=format, encoding=encoding)
    return list(tqdm(docs, "Reading", unit=" sentences", leave=False, disable=None))


def _raw_scores(nlp: Language, gold: Sequence[Sentence]) -> dict[str, float]:
    """The scores from raw text, or none if there is no dev set that records its raw text."""
    if any(not token.space_after for sentence in gold for token in sentence.tokens()):
        with suppress(NothingToScoreError):
            return evaluate(nlp, gold, raw=True)
    return {}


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
