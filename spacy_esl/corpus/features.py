"""Morphological features, as spaCy takes them and as CoNLL-U writes them."""

from functools import lru_cache


@lru_cache(maxsize=1 << 16)
def normalize_features(feats: str) -> str:
    """`Name=Value` pairs in CoNLL-U's order, which unlike spaCy's ignores case.

    A bare value, as CoNLL-X has them, becomes `Value=Yes`.
    """
    values: dict[str, set[str]] = {}
    for feature in feats.split("|"):
        name, _, value = feature.partition("=")
        if name not in ("", "_"):
            values.setdefault(name, set()).update((value.replace("=", ":") or "Yes").split(","))
    pairs = [f"{name}={','.join(sorted(values[name], key=_ignoring_case))}" for name in values]
    return "|".join(sorted(pairs, key=_ignoring_case))


def _ignoring_case(text: str) -> tuple[str, str]:
    return text.lower(), text
