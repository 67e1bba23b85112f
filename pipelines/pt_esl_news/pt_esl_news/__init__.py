"""A spaCy pipeline whose components come from spacy-esl."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.util import get_model_meta, get_package_version, is_compatible_version

_META = get_model_meta(Path(__file__).parent)
__version__ = _META["version"]


def load(**overrides: Any) -> Language:
    """The pipeline. `spacy.load` calls this."""
    # pip would look for a declared requirement on PyPI, where the name could be anyone's.
    needed = _META["spacy_esl_version"]
    found = find_spec("spacy_esl") and get_package_version("spacy-esl")
    if not (found and is_compatible_version(found, needed)):
        raise ImportError(
            f"{__name__} needs spacy-esl{needed}, but {found or 'none'} is installed. It is not "
            "on PyPI: give pip the path or git URL of the repository that this pipeline came from."
        )
    import spacy_esl

    return spacy_esl.load(str(Path(__file__).with_name(f"{__name__}-{__version__}")), **overrides)
