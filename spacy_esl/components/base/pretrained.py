"""Take a trained component from the bundled pipeline, or from any saved one."""

from functools import cache
from pathlib import Path

import srsly
from spacy.util import load_config

from ...errors import ModelError
from .state import MODEL_FILE, ComponentState, state_from_disk

BUNDLED = Path(__file__).parents[2] / "pretrained"
LONGEST_LANGUAGE_CODE = 3


def bundled_languages() -> list[str]:
    return sorted(path.parent.name for path in BUNDLED.glob("*/config.cfg"))


def find_pipeline(source: str) -> Path:
    """The folder of a bundled language, or the path itself."""
    path = BUNDLED / source if source in bundled_languages() else Path(source)
    if not (path / "config.cfg").is_file():
        raise ModelError(
            f"{source!r} is neither a pipeline's folder nor a bundled language "
            f"({', '.join(bundled_languages())})."
        )
    return path


def check_source(source: str, factory: str, lang: str) -> None:
    """Fail early where possible. A path may be gone by the time that a saved host is reloaded."""
    if len(source) <= LONGEST_LANGUAGE_CODE or Path(source).exists():
        _find_component(source, factory, lang)


def load_state(source: str, factory: str, lang: str) -> ComponentState:
    """The pipeline's component, with private copies of its upstream models."""
    folder = _find_component(source, factory, lang)
    state = _trained_state(folder)
    return state.with_private(state.upstream.private or saved_upstream(state, folder.name))


def saved_upstream(state: ComponentState, name: str) -> list[ComponentState]:
    """The upstream models of the component `name`, from the folder that it was loaded from."""
    fingerprints = state.upstream.fingerprints
    if fingerprints and not (state.source and Path(state.source).is_file()):
        raise ModelError(
            f"{name} was trained after {' and '.join(fingerprints)}, which neither this pipeline "
            "nor its source has. Load the source with nothing excluded."
        )
    folder = Path(state.source or "").parent
    return [_upstream_state(folder, *each) for each in fingerprints.items()]


@cache
def bundled_syntax(lang: str) -> tuple[ComponentState, ...]:
    """The bundled tagger and parser, if the language has them. They are shared, so only predict."""
    if lang not in bundled_languages():
        return ()
    parser = load_state(lang, "esl_parser", lang)
    return (*parser.upstream.private, parser.with_private(()))


def _upstream_state(folder: Path, name: str, fingerprint: str) -> ComponentState:
    """By its name or, since a sourced component may be given another, by its fingerprint."""
    if (folder.parent / name / MODEL_FILE).is_file():
        return _trained_state(folder.parent / name)
    for path in sorted(folder.parent.glob(f"*/{MODEL_FILE}")):
        if (state := state_from_disk(path.parent)) and state.fingerprint == fingerprint:
            return state
    raise ModelError(f"{folder.parent} lacks the {name} that {folder.name} was trained after.")


def _trained_state(folder: Path) -> ComponentState:
    state = state_from_disk(folder)
    if state is None:
        raise ModelError(f"The component in {folder} was saved without being trained.")
    return state


def _find_component(source: str, factory: str, lang: str) -> Path:
    path = find_pipeline(source)
    trained_lang = srsly.read_json(path / "meta.json")["lang"]
    if trained_lang != lang:
        raise ModelError(f"{source!r} is for the language {trained_lang!r}, not {lang!r}.")
    for name, block in load_config(path / "config.cfg")["components"].items():
        if block.get("factory") == factory:
            return path / name
    raise ModelError(f"The pipeline {source!r} has no {factory} component.")
