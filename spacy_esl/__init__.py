"""Fast linear components for spaCy, by Entropy-Guided Structure Learning."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from spacy.language import Language


def load(name: str = "en", **kwargs: Any) -> "Language":
    """Open a bundled language's pipeline, or a saved one. Other arguments go to `spacy.load`."""
    import spacy

    from .components.pretrained import find_pipeline
    from .limits import MAX_DOCUMENT_CHARACTERS
    from .saving import naming_damage

    folder = find_pipeline(name)
    with naming_damage(folder):
        nlp = spacy.load(folder, **kwargs)
    if all(factory.startswith("esl_") for factory in nlp.pipe_factories.values()):
        nlp.max_length = MAX_DOCUMENT_CHARACTERS  # spaCy's default is for neural components.
    return nlp
