"""How templates are found and weights learned."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

from ..errors import EslError

GENERATORS = ("efi", "efi-plain", "basic", "quadratic")


@dataclass(frozen=True)
class Settings:
    templates: str | Sequence[str] = "efi"
    budget: int = 64  # Templates that "efi" keeps.
    margin: float = 0.5  # Per template, in first steps.
    dropout: float = 0.1  # The share of templates hidden from each example.
    epochs: int = 10
    seed: int = 0

    def __post_init__(self) -> None:
        if isinstance(self.templates, str) and self.templates not in GENERATORS:
            raise EslError(
                f"templates must be one of {', '.join(GENERATORS)} or a list, "
                f"not {self.templates!r}."
            )
        if self.budget < 1 or self.epochs < 1:
            raise EslError("budget and epochs must be 1 or more.")
        if self.margin < 0 or not 0 <= self.dropout < 1 or not 0 <= self.seed < 1 << 31:
            raise EslError("Expected margin >= 0, 0 <= dropout < 1 and 0 <= seed < 2**31.")

    def updated(self, changes: dict[str, object]) -> "Settings":
        """These settings, with those of the changes that are ours and are not None."""
        names = [field.name for field in fields(self)]
        given = {name: changes[name] for name in names if changes.get(name) is not None}
        return replace(self, **given)  # type: ignore[arg-type]
