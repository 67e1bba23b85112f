"""From corpus files to a trained pipeline."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import dot_to_dict

from .corpus import read_docs
from .errors import EslError

ORDER = ("senter", "tagger", "parser")
# Settings by "component.key".
PRESETS: dict[str, dict[str, Any]] = {
    "accurate": {"parser.algorithm": "second-order"},
    "fast": {"parser.algorithm": "chu-liu-edmonds"},
}
HELD_OUT_EVERY = 10  # With no dev file, the last of every so many blocks of Docs is held out.
DOCS_PER_BLOCK = 20
FEWEST_BLOCKS = 20  # A smaller corpus cannot spare any.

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
    """Untrained components, named without "esl_". `settings` are such as "parser.templates"."""
    names = list(components)
    if not names or set(names) - set(ORDER):
        raise EslError(f"Choose components from {', '.join(ORDER)}; got {', '.join(names)!r}.")
    if preset not in PRESETS:
        raise EslError(f"The preset must be one of {', '.join(PRESETS)}, not {preset!r}.")
    for key in settings or ():
        if key.partition(".")[0] not in names or "." not in key:
            raise EslError(f"The setting {key!r} must start with one of: {'., '.join(names)}.")
    configs = dot_to_dict(PRESETS[preset] | dict(settings or {}))
    try:
        nlp = spacy.blank(lang)
    except ImportError as error:
        raise EslError(
            f"spaCy cannot load the language {lang!r} (xx suits any): {error}"
        ) from error
    for name in sorted(set(names), key=ORDER.index):
        config = configs.get(name, {})
        if gold_tags and "train_tags" in nlp.get_factory_meta(f"esl_{name}").default_config:
            config.setdefault("train_tags", "gold")
        nlp.add_pipe(f"esl_{name}", config=config)
    return nlp


def train_pipeline(
    nlp: Language,
    train: str | Path | Iterable[Doc],
    dev: str | Path | Iterable[Doc] | None = None,
    progress: Progress = lambda name, epoch, scores: None,
) -> Language:
    """Train each component in turn, on corpus files or annotated Docs, stopping on `dev`."""
    examples = _examples(train, nlp)
    examples, held_out = _hold_out(examples) if dev is None else (examples, _examples(dev, nlp))
    components: Sequence[tuple[str, Any]] = nlp.pipeline
    for name, component in components:
        if component.pretrained is None:
            progress(name, 0, {})
            component.initialize(lambda: examples, nlp=nlp)
            component.fit(held_out, lambda epoch, scores, name=name: progress(name, epoch, scores))
    return nlp


def _examples(source: str | Path | Iterable[Doc], nlp: Language) -> list[Example]:
    docs = read_docs(source, nlp.vocab) if isinstance(source, str | Path) else source
    # Training reads only the reference, so a second copy of each Doc would be wasted.
    return [Example(doc, doc) for doc in docs]


def _hold_out(examples: list[Example]) -> tuple[list[Example], list[Example]]:
    if len(examples) < FEWEST_BLOCKS * DOCS_PER_BLOCK:
        return examples, []
    sides: tuple[list[Example], list[Example]] = [], []
    for number, example in enumerate(examples):
        sides[number // DOCS_PER_BLOCK % HELD_OUT_EVERY == HELD_OUT_EVERY - 1].append(example)
    return sides
