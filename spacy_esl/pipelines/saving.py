"""Save and load whole pipelines, with errors that say what is wrong."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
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
from spacy.util import load_config, load_meta
from spacy.vocab import Vocab

from .._util.files import check_writable, finish_replacing, replacing_files
from ..components.base.dev_statistics import STATISTICS_FILE
from ..components.base.local_paths import clear_data_paths
from ..components.base.pretrained import find_pipeline
from ..components.base.state import CLUSTERS_FOLDER, MODEL_FILE
from ..errors import EslError, ModelError
from ..extensions import FACTORY_PREFIX
from ..learn.storage import MAGIC, unseal
from ..tasks.features.spelling import hash_strings

FORMS_FILE = "training_forms.bin"
_PLAIN_FORMS_FILE = "training_forms.txt"  # Read, and never written.
PIPELINE_FILES = (
    "config.cfg",
    "meta.json",
    "tokenizer",
    "vocab",
    CLUSTERS_FOLDER,
    FORMS_FILE,
    _PLAIN_FORMS_FILE,
)


@dataclass(frozen=True)
class HashedForms:
    """A set of words that can be asked about, and not listed."""

    hashes: frozenset[int]  # Of 32 bits.

    @classmethod
    def of(cls, forms: Iterable[str]) -> "HashedForms":
        return cls(frozenset(hash_strings(list(forms)).tolist()))

    def __contains__(self, form: object) -> bool:
        return isinstance(form, str) and int(hash_strings([form])[0]) in self.hashes


def check_destination(nlp: Language, folder: Path) -> None:
    """Refuse a folder that cannot be written, or where saving would replace other work."""
    check_writable(folder)
    finish_replacing(folder)
    earlier = _saved_components(folder)
    owned = () if earlier is None else (*PIPELINE_FILES, *earlier)
    for name in (*PIPELINE_FILES, *nlp.component_names):
        if name not in owned and os.path.lexists(folder / name):
            raise EslError(f"{folder / name} is in the way, and is no part of a saved pipeline.")


def save_pipeline(
    nlp: Language, folder: str | Path, forms: Iterable[str] | None = None, source: str | None = None
) -> None:
    """Save in place of any pipeline there, keeping other files.

    `forms` are the training words, and `source` a pipeline whose own count too, as it was trained
    further. Only their hashes are saved.
    """
    folder = Path(folder)
    check_destination(nlp, folder)
    hashes = HashedForms.of(forms or ()).hashes
    if source is not None and (earlier := training_forms(source)):
        hashes |= earlier.hashes
    stale = [Path(FORMS_FILE), Path(_PLAIN_FORMS_FILE)]
    for name in _saved_components(folder) or ():
        if (folder / name / MODEL_FILE).is_file() and not (folder / name).is_symlink():
            stale += Path(name, MODEL_FILE), Path(name, STATISTICS_FILE)
    stale += (path.relative_to(folder) for path in folder.glob(f"{CLUSTERS_FOLDER}/*.esl"))
    with replacing_files(folder, stale) as draft:
        nlp.to_disk(draft)
        config = load_config(draft / "config.cfg")
        clear_data_paths(config)
        config.to_disk(draft / "config.cfg", interpolate=False)
        if all(factory.startswith(FACTORY_PREFIX) for factory in nlp.pipe_factories.values()):
            # The vocab has every word that it met. Our components add their labels themselves.
            strings, vectors = nlp.vocab.strings, nlp.vocab.vectors.key2row
            needed = StringStore([strings[key] for key in vectors if key in strings])
            needed.to_disk(draft / "vocab/strings.json")
        if hashes:
            (draft / FORMS_FILE).write_bytes(np.array(sorted(hashes), dtype="<u4").tobytes())


def load_pipeline(name: str) -> Language:
    """A bundled language, a pipeline's folder, or an installed pipeline."""
    return load_folder(find_pipeline(name))


def load_folder(folder: Path, **arguments: Any) -> Language:
    """`spacy.load`, with an error that names the file at fault."""
    with _loading(folder, may_be_callers_fault=bool(arguments)):
        return spacy.load(folder, **arguments)


def pipeline_digest(name: str) -> str:
    """A hash of a saved pipeline's files, whatever else its folder holds."""
    folder, state = find_pipeline(name), sha256()
    for top in (*PIPELINE_FILES, *_component_names(folder)):
        for path in sorted([folder / top, *(folder / top).rglob("*")]):
            if path.is_file():
                state.update(path.relative_to(folder).as_posix().encode())
                state.update(sha256(path.read_bytes()).digest())
    return state.hexdigest()


def training_forms(name: str) -> HashedForms | None:
    """The words that a pipeline was trained on, if they were saved with it."""
    folder = find_pipeline(name)
    if (path := folder / FORMS_FILE).is_file():
        return HashedForms(frozenset(np.fromfile(path, dtype="<u4").tolist()))
    if (path := folder / _PLAIN_FORMS_FILE).is_file():
        return HashedForms.of(path.read_text("utf-8", "replace").split("\n"))
    return None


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
        "tokenizer": _read_tokenizer,
    }
    for name, read in readers.items():
        try:
            read(folder / name)
        except Exception:
            return folder / name
    return None


def _read_tokenizer(path: Path) -> None:
    if path.is_dir():
        return
    data = path.read_bytes()
    if data.startswith(MAGIC):
        unseal(data)
    else:
        Tokenizer(Vocab()).from_bytes(data)


def _saved_components(folder: Path) -> list[str] | None:
    """The components of the pipeline in a folder, or None if it holds no saved pipeline."""
    try:
        names, meta = _component_names(folder), srsly.read_json(folder / "meta.json")
        is_saved = "spacy_version" in meta and meta["components"] == names
    except (EslError, ValueError, KeyError, TypeError, OSError):
        return None
    present = {entry.name for entry in folder.iterdir()}
    return [name for name in names if name in present] if is_saved else None
