"""Fast linear components for spaCy, by Entropy-Guided Structure Learning."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from spacy.language import Language


def load(name: str = "en", **kwargs: Any) -> "Language":
    """Open a bundled language's pipeline, or a saved one. Other arguments go to `spacy.load`."""
    import spacy

    from .components.pretrained import find_pipeline

    return spacy.load(find_pipeline(name), **kwargs)
