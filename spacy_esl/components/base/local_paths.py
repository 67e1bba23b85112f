"""Keep the paths of this machine out of a saved pipeline's config."""

from pathlib import Path
from typing import Any

from spacy.util import load_config
from thinc.api import Config

from .pretrained import PACKAGES

SAVED = "(saved with this pipeline)"
CLUSTER_SOURCES = ("vectors", "unlabelled")


def forget_source_paths(folder: Path, name: str) -> None:
    """Rewrite the settings that say where a saved component's weights and word lists came from.

    It has its own copies. Only the config of a saved pipeline is changed, and none for training.
    """
    if not ((folder / "config.cfg").is_file() and (folder / "meta.json").is_file()):
        return
    text = (folder / "config.cfg").read_text("utf-8")
    if not any(mark in text for mark in ("/", "\\", *(f'pretrained = "{n}"' for n in PACKAGES))):
        return
    config = load_config(folder / "config.cfg")
    settings = config.get("components", {}).get(name, {})
    arguments = config.get("initialize", {}).get("components", {}).get(name)
    paths = config.get("paths", {})
    before = repr((settings, arguments, paths))
    for key, value in paths.items():
        if _is_path(value) and f"${{paths.{key}}}" in map((arguments or {}).get, CLUSTER_SOURCES):
            paths[key] = Path(value).name
    if _is_path(settings.get("pretrained")) or settings.get("pretrained") in PACKAGES:
        settings["pretrained"] = SAVED  # Not null, or `initialize` would drop the weights.
    if _is_path(settings.get("word_classes")):
        settings["word_classes"] = None
    _forget_paths(settings.get("members"))
    _forget_paths(settings.get("gazetteers"))
    _forget_paths(arguments)
    if repr((settings, arguments, paths)) != before:
        config.to_disk(folder / "config.cfg", interpolate=False)


def clear_data_paths(config: Config) -> None:
    """Clear the `[paths]` that only training reads."""
    loaded = str([config["nlp"], config["components"]])
    for name in config["paths"]:
        if f"${{paths.{name}}}" not in loaded:
            config["paths"][name] = None


def _forget_paths(settings: Any) -> None:
    """In nested settings, replace each path by its last part."""
    if isinstance(settings, dict | list):
        for key in settings if isinstance(settings, dict) else range(len(settings)):
            if _is_path(settings[key]):
                settings[key] = Path(settings[key]).name
            _forget_paths(settings[key])


def _is_path(value: object) -> bool:
    """Whether a setting names a place, and not just a language or a package."""
    return isinstance(value, str) and Path(value).name != value
