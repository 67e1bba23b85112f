"""Keep the paths of this machine out of a saved pipeline's config."""

from pathlib import Path
from typing import Any

from spacy.util import load_config

from ...extensions import FACTORY_PREFIX

SAVED = "(saved with this pipeline)"


def forget_source_paths(config_file: Path) -> None:
    """Rewrite the settings that say where our components' weights and word lists came from.

    The components have saved their own copies.
    """
    config = load_config(config_file)
    before = config.to_str(interpolate=False)
    for name, block in config["components"].items():
        if str(block.get("factory")).startswith(FACTORY_PREFIX):
            if _is_path(block.get("pretrained")):
                block["pretrained"] = SAVED  # Not null, or `initialize` would drop the weights.
            if _is_path(block.get("word_classes")):
                block["word_classes"] = None
            _forget_paths(block.get("members"))
            _forget_paths(config["initialize"]["components"].get(name))
    if config.to_str(interpolate=False) != before:
        config.to_disk(config_file, interpolate=False)


def forget_data_paths(config_file: Path) -> None:
    """Clear the `[paths]` that only training reads."""
    config = load_config(config_file)
    loaded = str([config["nlp"], config["components"]])
    unused = [
        name
        for name, path in config["paths"].items()
        if path and f"${{paths.{name}}}" not in loaded
    ]
    if unused:
        config["paths"].update(dict.fromkeys(unused))
        config.to_disk(config_file, interpolate=False)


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
