"""Basic features that the user names in a component's `features` setting.

"ent_type" is a token attribute, "_.gazetteer" an extension, and "@my_feature" a function in
spaCy's `misc` registry that takes a Doc and returns a value for each token.
"""

from collections.abc import Callable, Iterable, Sequence

from spacy.tokens import Doc, Token
from spacy.util import registry

from ...errors import EslError
from ...tasks.words import Column

PREFIX = "user:"
CLUSTERS_FEATURE = "word_clusters"  # No column: it asks for the codes of the pipeline's table.


def column_names(features: Iterable[str]) -> list[str]:
    """What the features are called in templates."""
    for feature in features:
        if set(feature) & set("+[]"):
            raise EslError(f"The name of the feature {feature!r} may not hold +, [ or ].")
    return [PREFIX + feature for feature in features]


def feature_functions(columns: Iterable[str]) -> list[Callable[[Doc], Iterable[object]]]:
    """The registered functions behind any of these columns."""
    features = (name.removeprefix(PREFIX) for name in columns)
    return [_reader(feature) for feature in features if feature.startswith("@")]


def read_feature(docs: Sequence[Doc], column_name: str) -> Column:
    read = _reader(column_name.removeprefix(PREFIX))
    values: list[object] = []
    for doc in docs:
        own = list(read(doc))
        if len(own) != len(doc):
            raise EslError(f"{column_name} gave {len(own)} values for {len(doc)} tokens.")
        values += own
    return Column.of("" if value is None else str(value) for value in values)


def _reader(feature: str) -> Callable[[Doc], Iterable[object]]:
    if feature.startswith("@"):
        if not registry.has("misc", feature[1:]):
            raise EslError(f"The feature {feature} needs a function of that name in registry.misc.")
        return registry.get("misc", feature[1:])
    if feature.startswith("_."):
        if not Token.has_extension(feature[2:]):
            raise EslError(f"The feature {feature} needs Token.set_extension({feature[2:]!r}).")
        return lambda doc: (token._.get(feature[2:]) for token in doc)
    for name in (f"{feature.lower()}_", feature.lower()):
        if hasattr(Token, name):
            return lambda doc: (getattr(token, name) for token in doc)
    raise EslError(f"The feature {feature!r} is no token attribute, `_.extension` or `@function`.")
