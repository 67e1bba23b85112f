"""From corpus files to a trained pipeline."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import partial
from inspect import signature
from pathlib import Path
from typing import TYPE_CHECKING, Any

import srsly
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import dot_to_dict, registry
from thinc.api import ConfigValidationError

from ..components.base.word_clusters import load_vectors, make_word_clusters
from ..components.declarations import in_dependency_order, our_components
from ..errors import CorpusError, EslError
from ..extensions import FACTORY_PREFIX
from ..tokenizing import blank_language
from ..workers import spread_members
from .splits import Corpus, bare_copy, corpus_vocab, held_out_docs, split
from .tokenizer import TOKENIZER, has_tokenizer, set_tokenizer, tokenizer_config, train_tokenizer

if TYPE_CHECKING:
    from ..tasks.word_clusters.vectors import Vectors

__all__ = [
    "PRESETS",
    "WORD_CLUSTERS",
    "Progress",
    "add_components",
    "bare_copy",
    "blank_pipeline",
    "component_names",
    "continue_training",
    "corpus_vocab",
    "draft_components",
    "held_out_docs",
    "learnable_components",
    "train_pipeline",
]

# Settings by "component.key".
PRESETS: dict[str, dict[str, Any]] = {
    "accurate": {
        "parser.algorithm": "second-order",
        "parser.guides": ["arc-eager", {"algorithm": "arc-eager", "direction": "right-to-left"}],
    },
    "fast": {"parser.algorithm": "arc-eager"},
}
WORD_CLUSTERS = "word clusters"  # The name under which progress reports that step.

# Takes a component's name, the epoch just ended (0 as it starts) and its dev scores.
Progress = Callable[[str, int, dict[str, float]], None]


def blank_pipeline(
    lang: str,
    components: Iterable[str],
    *,
    preset: str = "accurate",
    gold_tags: bool = False,
    settings: Mapping[str, Any] | None = None,
) -> Language:
    """Untrained components, named without "esl_". `settings` are such as "parser.templates".

    With "tokenizer" among them, the tokenizer is learned too. A language that spaCy lacks is "xx".
    """
    components = list(components)
    # spaCy's own tokenizer for the language may need a package that is not there.
    tokenizer = tokenizer_config({}) if TOKENIZER in components else None
    try:
        nlp = blank_language(lang, tokenizer)
    except (ImportError, AttributeError) as error:
        raise EslError(
            f"spaCy cannot load the language {lang!r} (xx suits any): {error}"
        ) from error
    return add_components(nlp, components, preset=preset, gold_tags=gold_tags, settings=settings)


def add_components(
    nlp: Language,
    components: Iterable[str],
    *,
    preset: str = "accurate",
    gold_tags: bool = False,
    settings: Mapping[str, Any] | None = None,
) -> Language:
    """As `blank_pipeline`, in a pipeline that exists. Each goes before any that may read it."""
    names, settings = list(dict.fromkeys(components)), dict(settings or {})
    known = [*component_names(), TOKENIZER]
    if not names or set(names) - set(known):
        raise EslError(f"Choose components from {', '.join(known)}; got {', '.join(names)!r}.")
    if TOKENIZER in names:
        set_tokenizer(nlp, tokenizer_config(settings))
        names.remove(TOKENIZER)
        settings = {k: v for k, v in settings.items() if not k.startswith(f"{TOKENIZER}.")}
    if preset not in PRESETS:
        raise EslError(f"The preset must be one of {', '.join(PRESETS)}, not {preset!r}.")
    defaults: dict[str, Any] = {}
    for name in names:
        defaults |= _default_settings(nlp, name)
    for key, value in settings.items():
        if key not in defaults:
            near = [each for each in defaults if each.startswith(key.partition(".")[0] + ".")]
            choices = near or [f"{name}.*" for name in names]
            raise EslError(f"There is no setting {key!r}. Choose from {', '.join(choices)}.")
        if not srsly.is_json_serializable(value):
            raise EslError(f"The setting {key} cannot be {value!r}.")
        if isinstance(defaults[key], list) and isinstance(value, str):
            settings[key] = value.split(",")
    implied = {key: "gold" for key in defaults if gold_tags and key.endswith(".train_tags")}
    # Another algorithm replaces the preset's whole parser, guides and all.
    replaced = "parser." if "parser.algorithm" in settings else ()
    chosen = {key: value for key, value in PRESETS[preset].items() if not key.startswith(replaced)}
    configs = dot_to_dict(chosen | implied | settings)
    present = our_components(nlp)
    drafts = {FACTORY_PREFIX + name: _create(nlp, name, configs.get(name, {})) for name in names}
    order = in_dependency_order(present | drafts)
    for position, factory in enumerate(order):
        if factory in drafts:
            before = next((name for name in order[position + 1 :] if name in present), None)
            config = configs.get(factory.removeprefix(FACTORY_PREFIX), {})
            nlp.add_pipe(factory, before=before, config=config)
    return nlp


def component_names() -> list[str]:
    """The names, without "esl_", of the factories that are registered."""
    factories = sorted(registry.factories.get_all())
    return [
        each.removeprefix(FACTORY_PREFIX) for each in factories if each.startswith(FACTORY_PREFIX)
    ]


def draft_components(settings: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """One of each component, named without "esl_", from which to read their declarations."""
    nlp, configs = Language(), dot_to_dict(dict(settings or {}))
    return {name: _create(nlp, name, configs.get(name, {})) for name in component_names()}


def learnable_components(docs: Sequence[Doc]) -> list[str]:
    """The components, named without "esl_", to train on this corpus if none is asked for."""
    drafts, examples = draft_components(), [Example(doc, doc) for doc in docs]
    names = [name for name, each in drafts.items() if each.is_wanted(examples)]
    if not names:
        raise CorpusError(
            "The corpus has no annotation of words or sentences to learn. "
            f"Name the components to train, from {', '.join(drafts)}."
        )
    return names


def train_pipeline(
    nlp: Language,
    train: Corpus,
    dev: Corpus | None = None,
    progress: Progress = lambda name, epoch, scores: None,
    labels: Mapping[str, Any] | None = None,
    scheduler: str | None = None,
    *,
    silver: Corpus = (),
    keep_better_rules: bool = False,
    vectors: "str | Path | Vectors | None" = None,
    unlabelled: str | Path | None = None,
) -> Language:
    """Train each component in turn, on corpus files or annotated Docs, stopping on `dev`.

    The dev scores of the epochs that are kept go in `nlp.meta["performance"]`.
    `labels` may hold components' `label_data` by name, which spares inducing their templates.
    With a `scheduler`'s address, an ensemble's members are trained on that Dask cluster.
    `silver` is model-labelled data to learn from too. Where it differs, `train` wins.
    With `keep_better_rules`, an untrained tokenizer gives way to spaCy's unless it wins on `dev`.
    `vectors` (a spaCy pipeline or a text file) or `unlabelled` text give the models word clusters.
    """
    if scheduler:
        spread_members(nlp, scheduler)
    examples, held_out = split(nlp, train, dev, silver)
    performance: dict[str, float] = {}
    if has_tokenizer(nlp, trained=False):
        report = partial(progress, TOKENIZER)
        performance |= train_tokenizer(nlp, examples, held_out, report, keep_better_rules)
    components: Sequence[tuple[str, Any]] = nlp.pipeline
    new = {name: component for name, component in components if component.pretrained is None}
    labels = _with_word_clusters(labels or {}, nlp, new, examples, progress, vectors, unlabelled)
    for name, component in new.items():
        progress(name, 0, {})
        component.initialize(lambda: examples, nlp=nlp, labels=labels.get(name))
        performance |= component.fit(held_out, partial(progress, name))
    nlp.meta["performance"] = performance
    return nlp


def continue_training(
    nlp: Language,
    train: Corpus,
    dev: Corpus | None = None,
    progress: Progress = lambda name, epoch, scores: None,
    *,
    silver: Corpus = (),
    names: Collection[str] | None = None,
    epochs: int | None = None,
    labels: Mapping[str, Any] | None = None,
    vectors: "str | Path | Vectors | None" = None,
    unlabelled: str | Path | None = None,
) -> Language:
    """As `train_pipeline`, but trained components keep what they know, and learn new labels.

    `names` are those to train, as in `nlp.pipe_names`. By default they are all of ours for which
    the corpus has annotation. `epochs` limits the passes of those that were trained before.
    A tokenizer that has been trained goes on only if "tokenizer" is named.
    Only new components can take word clusters from `vectors` or `unlabelled`.
    """
    ours = our_components(nlp)
    with_tokenizer = has_tokenizer(nlp, trained=False) or (
        TOKENIZER in (names or ()) and has_tokenizer(nlp, trained=True)
    )
    trainable = {*ours, TOKENIZER} if with_tokenizer else set(ours)
    if not trainable or set(names or ()) - trainable:
        raise EslError(
            f"The pipeline has no {', '.join(names or [FACTORY_PREFIX + '*'])} to train."
        )
    examples, held_out = split(nlp, train, dev, silver)
    by_component: dict[str, dict[str, float]] = {}
    if with_tokenizer:
        report = partial(progress, TOKENIZER)
        by_component[TOKENIZER] = train_tokenizer(nlp, examples, held_out, report)
    chosen: dict[str, Any] = {name: ours[name] for name in ours if names is None or name in names}
    new = {name: component for name, component in chosen.items() if not component.is_initialized}
    labels = _with_word_clusters(labels or {}, nlp, new, examples, progress, vectors, unlabelled)
    for name, component in chosen.items():
        if not component.is_initialized:
            progress(name, 0, {})
            component.initialize(lambda: examples, nlp=nlp, labels=labels.get(name))
        elif not component.resume(examples, epochs):
            if names is None:
                continue
            raise CorpusError(f"The corpus has no annotation for {name} to learn.")
        by_component[name] = component.fit(held_out, partial(progress, name))
    if not by_component:
        raise CorpusError(f"The corpus has no annotation for {' or '.join(ours)} to learn.")
    nlp.meta["performance"] = {k: v for scores in by_component.values() for k, v in scores.items()}
    return nlp


def _with_word_clusters(
    labels: Mapping[str, Any],
    nlp: Language,
    components: Mapping[str, Any],
    examples: Sequence[Example],
    progress: Progress,
    vectors: "str | Path | Vectors | None",
    unlabelled: str | Path | None,
) -> Mapping[str, Any]:
    """The components' `labels`, with one table of word clusters for those that read any."""
    if vectors is None and unlabelled is None:
        return labels
    readers = {name: each for name, each in components.items() if each.reads_word_clusters}
    if not readers:
        raise EslError("Word clusters are for a new tagger, chunker, ner or parser; there is none.")
    progress(WORD_CLUSTERS, 0, {})
    table = make_word_clusters(
        load_vectors(nlp, vectors, unlabelled), [*readers.values()], examples
    )
    own = {name: {**(labels.get(name) or {}), "word_clusters": table} for name in readers}
    return {**labels, **own}


def _create(nlp: Language, name: str, config: dict[str, Any]) -> Any:
    """A component that is in no pipeline, from which to read its declarations."""
    try:
        return nlp.create_pipe(FACTORY_PREFIX + name, config=config)
    except ConfigValidationError as error:
        raise EslError(f"Bad settings for {name}: {_causes(error)}.") from error


def _default_settings(nlp: Language, name: str) -> dict[str, Any]:
    defaults = dict(nlp.get_factory_meta(FACTORY_PREFIX + name).default_config or {})
    if model := defaults.pop("model", None):
        parameters = signature(registry.architectures.get(model["@architectures"])).parameters
        defaults |= {f"model.{key}": each.default for key, each in parameters.items()}
    return {f"{name}.{key}": value for key, value in defaults.items()}


def _causes(error: ConfigValidationError) -> str:
    """What was wrong, without the dump of the whole config that comes with it."""
    causes = [
        f"{each['loc'][-1]}: {each['msg'].removeprefix('at root: ')}"
        for each in error.errors or ()
        if each.get("loc")
    ]
    return "; ".join(dict.fromkeys(causes)) or " ".join(str(error).split())
