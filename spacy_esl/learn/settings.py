"""How templates are found and weights learned."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from numbers import Integral, Real
from typing import Any

from ..errors import EslError
from .scorer import TEMPLATE_LIMIT

GENERATORS = ("efi", "efi-plain", "basic", "quadratic")
RANGES: dict[str, tuple[Any, int, int]] = {
    "budget": (Integral, 1, TEMPLATE_LIMIT + 1),
    "margin": (Real, 0, 100),  # No weight grows so heavy.
    "dropout": (Real, 0, 1),
    "epochs": (Integral, 1, 1 << 31),
    "seed": (Integral, 0, 1 << 31),
}


@dataclass(frozen=True)
class Settings:
    templates: str | Sequence[str] = "efi"
    budget: int = 64  # Templates that "efi" keeps.
    margin: float = 0.5  # Per template, in units of the initial learning rate.
    dropout: float = 0.1  # The share of templates hidden from each example.
    epochs: int = 10
    seed: int = 0

    def __post_init__(self) -> None:
        if isinstance(self.templates, str) and self.templates not in GENERATORS:
            raise EslError(
                f"templates must be one of {', '.join(GENERATORS)} or a list, "
                f"not {self.templates!r}."
            )
        for name, (kind, least, limit) in RANGES.items():
            value = getattr(self, name)
            if not isinstance(value, kind) or not least <= value < limit:
                number = "a whole number" if kind is Integral else "a number"
                raise EslError(
                    f"{name} must be {number}, at least {least} and under {limit}, not {value!r}."
                )

    def updated(self, changes: dict[str, object]) -> "Settings":
        """These settings, with those of the changes that are ours and are not None."""
        names = [field.name for field in fields(self)]
        given = {name: changes[name] for name in names if changes.get(name) is not None}
        return replace(self, **given)  # type: ignore[arg-type]
