"""Put a trained pipeline where it ships, with its recipe's metadata, a model card and a notice."""

import argparse
import shutil
from collections.abc import Iterator, Mapping
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any

import srsly
from spacy.cli.package import package
from spacy.util import split_requirement

import spacy_esl
from spacy_esl.components.base.pretrained import PACKAGES, find_pipeline
from spacy_esl.errors import EslError

from .card import model_card
from .sources import LICENCE, notice

ROOT = Path(__file__).parents[1]
BUNDLED = ROOT / "spacy_esl/pretrained"  # In this checkout, wherever spacy-esl is installed.
NAMES = ["en", *dict.fromkeys(PACKAGES.values())]
SPACY_VERSION = ">=3.8,<4"
REQUIRED_KEYS = ("description", "sources", "limits", "performance_on")


def ship(name: str, trained: Path, meta: Mapping[str, Any], output: Path | None = None) -> None:
    """Write the pipeline `name` to `output`, by default where it ships, and print what changed.

    "en" is a plain pipeline, and the others are packages. `meta` overrides the trained one's.
    """
    try:
        _write_pipeline(name, trained, _complete_meta(name, trained, meta), output)
    except Exception as error:  # A recipe is about to delete what it may have trained for hours.
        kept = shutil.copytree(trained, Path(mkdtemp(), name))
        raise EslError(f"Cannot write {name}, which is kept in {kept}: {error}") from error


def _write_pipeline(name: str, trained: Path, meta: dict[str, Any], output: Path | None) -> None:
    is_package = name in PACKAGES.values()
    with TemporaryDirectory() as scratch:
        folder = shutil.copytree(trained, Path(scratch, "pipeline"))
        _write(folder / "meta.json", srsly.json_dumps(meta, indent=2))
        _write(folder / "README.md", model_card(meta))
        if is_package:
            _write(folder / "LICENSES_SOURCES", notice(meta))
            folder = _as_package(name, folder, Path(scratch))
        place = output or (ROOT / "pipelines" if is_package else BUNDLED) / name
        print("\n".join(synchronize(folder, place)) or "Nothing changed.")
    if not is_package and output is None:
        _write(BUNDLED / "NOTICE", notice(meta))


def synchronize(new: Path, old: Path) -> Iterator[str]:
    """Make `old` equal `new`, touching only what differs, and say what that was."""
    names = [{f.relative_to(top) for f in top.rglob("*") if f.is_file()} for top in (new, old)]
    if names[1] and not _is_shipped(old):
        raise EslError(f"{old} holds other files than a pipeline, which would be lost.")
    for name in sorted(names[0]):
        data = (new / name).read_bytes()
        if name not in names[1] or data != (old / name).read_bytes():
            (old / name).parent.mkdir(parents=True, exist_ok=True)
            (old / name).write_bytes(data)
            yield f"Wrote {name}: {len(data):,} bytes"
    for name in sorted(names[1] - names[0]):
        (old / name).unlink()
        yield f"Removed {name}"
    for path in sorted(old.rglob("*"), reverse=True):
        if path.is_dir() and not any(path.iterdir()):
            path.rmdir()


def _is_shipped(folder: Path) -> bool:
    return (folder / "meta.json").is_file() and "labels" in srsly.read_json(folder / "meta.json")


def _complete_meta(name: str, trained: Path, given: Mapping[str, Any]) -> dict[str, Any]:
    lang, _, rest = name.partition("_")
    meta = srsly.read_json(trained / "meta.json") | dict(given)
    if meta["lang"] != lang:
        raise EslError(f"{trained} is for the language {meta['lang']!r}, so it is not {name}.")
    if missing := [key for key in REQUIRED_KEYS if not meta.get(key)]:
        raise EslError(f"The meta of {name} lacks {', '.join(missing)}.")
    return meta | {
        "name": rest or "esl",
        "version": spacy_esl.__version__,
        "author": "The spacy-esl project",
        "license": LICENCE,
        "spacy_version": SPACY_VERSION,
        "spacy_esl_version": f">={spacy_esl.__version__}",
    }


def _as_package(name: str, folder: Path, scratch: Path) -> Path:
    """What `spacy package` writes, but with spacy-esl checked on loading and not asked of pip."""
    package(folder, scratch, create_sdist=False, require_parent=True)
    (top,) = scratch.glob(f"{name}-*")
    meta = srsly.read_json(top / "meta.json")
    requirements = {split_requirement(each)[0]: each for each in meta["requirements"]}
    requirements.pop("spacy-esl", None)
    requirements.pop("spacy_esl", None)
    meta["requirements"] = sorted(requirements.values())
    # Its setup.py makes these copies, which would otherwise change the checkout.
    for place in top, top / name, top / name / top.name:
        _write(place / "meta.json", srsly.json_dumps(meta, indent=2))
    shutil.copyfile(Path(__file__).with_name("package_init.py"), top / name / "__init__.py")
    return top


def _write(path: Path, text: str) -> None:
    if not path.is_file() or path.read_bytes() != text.encode():
        path.write_bytes(text.encode())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=NAMES)
    parser.add_argument("trained", help="the trained pipeline's folder, or its package's")
    parser.add_argument("--output", type=Path, help="by default, where it ships")
    options = parser.parse_args()
    meta = import_module(f"bundle.{options.name}.__main__").META
    try:
        ship(options.name, find_pipeline(options.trained), meta, options.output)
    except EslError as error:
        parser.exit(1, f"Error: {error}\n")


if __name__ == "__main__":
    main()
