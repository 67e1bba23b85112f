"""The columns of tags, and which of them a task should read."""

from collections.abc import Sequence

from ...errors import EslError
from ..words import NO_FEATURES, Words

TAG_COLUMNS = ("pos", "morph", "tag")
MAX_JOINT_LABELS = 200  # Up to so many pairs of tags are learned as one label.


def check_tags(names: Sequence[str]) -> None:
    if not set(names) <= set(TAG_COLUMNS):
        raise EslError(f"tags may list only {', '.join(TAG_COLUMNS)}, not {list(names)}.")


def useful_tags(words: Words, wanted: Sequence[str] = TAG_COLUMNS) -> list[str]:
    """The tag columns that a later task should read, with the main one first."""
    names = annotated_columns(words, [name for name in ("pos", "tag", "morph") if name in wanted])
    # Beside coarse tags, a very large set is slow to predict and too sparse to help.
    if "pos" in names and "tag" in names and len(words["tag"].counts()) > MAX_JOINT_LABELS:
        names.remove("tag")
    return names


def annotated_columns(words: Words, names: Sequence[str]) -> list[str]:
    return [name for name in names if set(words[name].counts()) - {NO_FEATURES}]
