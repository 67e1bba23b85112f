"""Save and load whole pipelines, with errors that say what is wrong."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
import spacy
import srsly
from spacy.language import Language
from spacy.lookups import Lookups
from spacy.strings import StringStore
from spacy.tokenizer import Tokenizer
from spacy.util import get_package_path, is_package, load_config, load_meta
from spacy.vocab import Vocab

from .._util.files import move_into, staging_folder
from ..components.base.pretrained import find_pipeline
from ..errors import EslError, ModelError

FORMS_FILE = "training_forms.txt"
PIPELINE_FILES = ("config.cfg", "meta.json", "tokenizer", "vocab", FORMS_FILE)


def check_destination(nlp: Language, folder: Path) -> None:
    """Refuse a folder that cannot be written, or where saving would replace other work."""
    with staging_folder(folder):
        pass
    owned = (*PIPELINE_FILES, *earlier) if (earlier := _saved_components(folder)) else ()
    for name in (*PIPELINE_FILES, *nlp.component_names):
        if name not in owned and (folder / name).exists():
            raise EslError(f"{folder / name} is in the way, and is no part of a saved pipeline.")


def save_pipeline(nlp: Language, folder: str | Path, forms: Iterable[str] | None = None) -> None:
    """Save in place of any pipeline there, keeping other files. `forms` are the training words."""
    folder = Path(folder)
    check_destination(nlp, folder)
    with staging_folder(folder, key=str(folder.resolve())) as staging:
        nlp.to_disk(staging)
        if forms is not None:
            lines = "".join(f"{form}\n" for form in sorted(forms))
            (staging / FORMS_FILE).write_bytes(lines.encode())
        move_into(staging, folder, stale=[FORMS_FILE, *_saved_components(folder)])


def load_pipeline(name: str) -> Language:
    """A bundled language, a pipeline's folder, or an installed pipeline."""
    return load_folder(_folder(name))


def load_folder(folder: Path, **arguments: Any) -> Language:
    """`spacy.load`, with an error that names the file at fault."""
    with _loading(folder, may_be_callers_fault=bool(arguments)):
        return spacy.load(folder, **arguments)


def pipeline_digest(name: str) -> str:
    """A hash of a saved pipeline's files, whatever else its folder holds."""
    folder, state = _folder(name), sha256()
    for top in (*PIPELINE_FILES, *_component_names(folder)):
        for path in sorted([folder / top, *(folder / top).rglob("*")]):
            if path.is_file():
                state.update(path.relative_to(folder).as_posix().encode())
                state.update(sha256(path.read_bytes()).digest())
    return state.hexdigest()


def training_forms(name: str) -> set[str] | None:
    """The words that a pipeline was trained on, if they were saved with it."""
    path = _folder(name) / FORMS_FILE
    return set(path.read_text("utf-8", "replace").split("\n")) if path.is_file() else None


def _component_names(folder: Path) -> list[str]:
    with _loading(folder):
        return [str(name) for name in load_config(folder / "config.cfg")["nlp"]["pipeline"]]


@contextmanager
def _loading(folder: Path, may_be_callers_fault: bool = False) -> Iterator[None]:
    try:
        yield
    except EslError:
        raise
    except Exception as error:  # spaCy's many readers each fail in their own way.
        file = _damaged_file(folder)
        if not file and may_be_callers_fault:
            raise
        what = f"{file}, which is damaged" if file else f"the pipeline of {folder / 'config.cfg'}"
        cause = " ".join(str(error).split()) or type(error).__name__
        raise ModelError(f"Cannot load {what}: {cause}") from error


def _damaged_file(folder: Path) -> Path | None:
    readers: dict[str, Callable[[Path], object]] = {
        "config.cfg": lambda path: load_config(path)["nlp"]["pipeline"],
        "meta.json": load_meta,
        "vocab/strings.json": StringStore().from_disk,
        "vocab/lookups.bin": lambda path: Lookups().from_disk(path.parent),
        "vocab/vectors": lambda path: np.load(path, mmap_mode="r"),
        "vocab/key2row": lambda path: dict(srsly.read_msgpack(path)),
        "vocab/vectors.cfg": lambda path: dict(srsly.read_json(path)),
        "tokenizer": lambda path: path.is_dir() or Tokenizer(Vocab()).from_disk(path),
    }
    for name, read in readers.items():
        try:
            read(folder / name)
        except Exception:
            return folder / name
    return None


def _folder(name: str) -> Path:
    if name.isidentifier() and not Path(name).exists() and is_package(name):
        for config in get_package_path(name).glob(f"{name}-*/config.cfg"):
            return config.parent
    return find_pipeline(name)


def _saved_components(folder: Path) -> list[str]:
    try:
        return list(srsly.read_json(folder / "meta.json")["components"])
    except (ValueError, KeyError, TypeError, OSError):
        return []
