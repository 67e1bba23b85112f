"""Take a trained component from a bundled, installed or saved pipeline."""

from functools import lru_cache
from glob import escape
from importlib.util import find_spec
from pathlib import Path

import srsly
from spacy.util import load_config

from ...errors import ModelError
from .state import MODEL_FILE, ComponentState, state_from_disk

BUNDLED = Path(__file__).parents[2] / "pretrained"
# The packages in the repository's folder `pipelines`, by each name that they answer to.
PACKAGES = {name: name for name in ("en_esl_web", "pt_esl_news", "id_esl_news")}
PACKAGES |= {"pt": "pt_esl_news", "id": "id_esl_news"}
LONGEST_LANGUAGE_CODE = 3


def bundled_languages() -> list[str]:
    return sorted(path.parent.name for path in BUNDLED.glob("*/config.cfg"))


def find_pipeline(source: str) -> Path:
    """The folder of a bundled language, a saved pipeline, or a package, installed or not."""
    if source in bundled_languages():
        return BUNDLED / source
    path, package = Path(source), PACKAGES.get(source, source)
    if (path / "config.cfg").is_file():
        return path
    if folder := _package_data(path) or _package_data(path / path.name):
        return folder
    if folder := _installed(package):
        return folder
    if source in PACKAGES:
        raise ModelError(
            f"The pipeline {package} is not installed. In a clone of spacy-esl, run: "
            f"pip install ./pipelines/{package}"
        )
    raise ModelError(
        f"{source!r} is neither a pipeline's folder nor a bundled language "
        f"({', '.join(bundled_languages())}) nor an installed pipeline."
    )


def _installed(package: str) -> Path | None:
    """The folder of an installed package's pipeline, found without running its code."""
    spec = find_spec(package) if package.isidentifier() else None
    return _package_data(Path(spec.origin).parent) if spec and spec.origin else None


def _package_data(module: Path) -> Path | None:
    """The pipeline inside the module of a package that `spacy package` wrote."""
    folders = [config.parent for config in module.glob(f"{escape(module.name)}-*/config.cfg")]
    if len(folders) > 1:  # An earlier build can leave its version behind.
        return module / f"{module.name}-{srsly.read_json(module / 'meta.json')['version']}"
    return folders[0] if folders else None


def check_source(source: str, factory: str, lang: str) -> Path | None:
    """The source's folder, or None for an absent path, which a reloaded host does not need."""
    is_name = len(source) <= LONGEST_LANGUAGE_CODE or source in PACKAGES or _installed(source)
    if is_name or Path(source).exists():
        return _find_component(source, factory, lang).parent
    return None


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


def absent_upstream(state: ComponentState) -> list[ComponentState]:
    """The upstream models, if they still lie beside it on disk. They are shared: only predict."""
    if not (state.source and state.source.endswith(MODEL_FILE)):
        return []
    folder = Path(state.source).parent.parent
    found = [_shared_state(folder, *each) for each in state.upstream.fingerprints.items()]
    return list(filter(None, found)) if all(found) else []


@lru_cache(maxsize=8)
def _shared_state(pipeline: Path, name: str, fingerprint: str) -> ComponentState | None:
    state = state_from_disk(pipeline / name) if (pipeline / name / MODEL_FILE).is_file() else None
    return state if state and state.fingerprint == fingerprint else None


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
