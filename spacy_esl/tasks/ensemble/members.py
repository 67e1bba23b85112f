"""The `members` setting, and members that are pretrained."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ...errors import EslError
from ..parsing.parser import ALGORITHMS
from ..task import Task

Member = dict[str, Any]


class PretrainedMember(NamedTuple):
    """A trained parser. Without a tagger of its own, it reads the ensemble's tags."""

    parser: Task
    tagger: Task | None = None
    tagger_key: str = ""  # Members whose keys are equal share one tagging pass.


def name_members(entries: Sequence[str | Mapping[str, Any]]) -> dict[str, Member]:
    """Each member by name: as {"pipeline": ...}, or as a parser's settings."""
    if isinstance(entries, str) or not entries:
        raise EslError(f"members must be a list with at least one parser, not {entries!r}.")
    members: dict[str, Member] = {}
    for number, entry in enumerate(entries, 1):
        member = _spelt_out(entry)
        name = str(member.pop("name", None) or _describe(member))
        members[f"{name} #{number}" if name in members else name] = member
    return members


def without_paths(entries: Sequence[str | Mapping[str, Any]]) -> list[str | Mapping[str, Any]]:
    """The same members, with each pipeline's path cut to its folder's name, as they are saved."""
    name_members(entries)  # Refuses a bad setting.
    members = list(entries)
    for number, member in enumerate(map(_spelt_out, entries)):
        if "pipeline" in member and (name := Path(member["pipeline"]).name) != member["pipeline"]:
            members[number] = member | {"pipeline": name}
    return members


def _spelt_out(entry: str | Mapping[str, Any]) -> Member:
    if isinstance(entry, str):
        return {"algorithm" if entry in ALGORITHMS else "pipeline": entry}
    keys = set(entry) - {"name"} if isinstance(entry, Mapping) else set()
    if keys != {"pipeline"} and ("algorithm" not in keys or "pipeline" in keys):
        raise EslError(
            'A member is a name, a path, {"pipeline": NAME_OR_PATH}, or {"algorithm": NAME} '
            f"with any other settings of a parser; not {entry!r}."
        )
    return dict(entry)


def _describe(member: Member) -> str:
    if "pipeline" in member:
        return member["pipeline"]
    settings = [f"{key}={value}" for key, value in sorted(member.items()) if key != "algorithm"]
    return " ".join([member["algorithm"], *settings])
