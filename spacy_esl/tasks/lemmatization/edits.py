"""Edit rules, which rewrite a word's lower case as that of its lemma."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from typing import Any, NamedTuple

LONGEST_RARE = 4  # More letters than this in a rule may spell out a name.
FEWEST_FORMS = 3  # Different ones, for a rule to be an inflection and no single word's.
FEWEST_USES = 5  # For a lemma to be a common word.


class Change(NamedTuple):
    """Letters and what replaces them. `gap` letters are kept between it and the next change."""

    old: str = ""
    new: str = ""
    gap: int = 0

    def __str__(self) -> str:
        return f"{self.old}>{self.new}{'.' * self.gap}" if self.old or self.new else ""


class Edit(NamedTuple):
    """Changes at both ends of a word and within it. The inner ones run from right to left."""

    prefix: Change = Change()
    suffix: Change = Change()
    inner: tuple[Change, ...] = ()

    @classmethod
    def from_facts(cls, changes: Sequence[Sequence[Any]]) -> "Edit":
        prefix, suffix, *inner = (Change(*change) for change in changes)
        if any(change.gap < 0 for change in (prefix, suffix, *inner)):
            raise ValueError("an edit rule has a negative gap")
        return cls(prefix, suffix, tuple(inner))

    def to_facts(self) -> list[list[Any]]:
        return list(map(list, self.changes))

    @property
    def changes(self) -> tuple[Change, ...]:
        return self.prefix, self.suffix, *self.inner

    @property
    def span(self) -> int:
        """How many of a word's last letters it reaches over."""
        return sum(change.gap + len(change.old) for change in (self.suffix, *self.inner))

    @property
    def names(self) -> tuple[str, str, str]:
        """Its prefix, suffix and inner changes as text, such as "ies>y"."""
        return str(self.prefix), str(self.suffix), "".join(map(str, reversed(self.inner)))


NO_EDIT = Edit()


@lru_cache(maxsize=1 << 16)
def edit_between(form: str, lemma: str) -> Edit:
    """The edit that keeps the longest shared run of letters, then the longest on either side."""
    if form == lemma:
        return NO_EDIT
    runs = SequenceMatcher(None, form, lemma, autojunk=False).get_matching_blocks()[:-1]
    if not runs:
        return Edit(suffix=Change(form, lemma))
    changes = []
    form_end, lemma_end, gap = len(form), len(lemma), 0
    for in_form, in_lemma, size in reversed(runs):
        changes.append(
            Change(form[in_form + size : form_end], lemma[in_lemma + size : lemma_end], gap)
        )
        form_end, lemma_end, gap = in_form, in_lemma, size
    return Edit(Change(form[:form_end], lemma[:lemma_end]), changes[0], tuple(changes[1:]))


def safe_edits(pairs: Mapping[tuple[str, str], int], lemmas: Mapping[str, int]) -> list[Edit]:
    """The edits that spell out no rare word, name or number, from the most widely used.

    `pairs` counts forms with their lemmas in lower case, and `lemmas` counts those as written.
    """
    n_forms = Counter(edit_between(*pair) for pair in pairs)
    safe = set()
    for form, lemma in pairs:
        edit = edit_between(form, lemma)
        old = "".join(change.old for change in edit.changes)
        new = "".join(change.new for change in edit.changes)
        is_short = all(len(a) <= LONGEST_RARE and a != b for a, b in ((old, form), (new, lemma)))
        is_usual = n_forms[edit] >= FEWEST_FORMS or lemmas.get(lemma, 0) >= FEWEST_USES
        is_frequent = pairs[form, lemma] >= FEWEST_USES and max(len(old), len(new)) <= LONGEST_RARE
        if (is_short or is_usual or is_frequent) and not any(map(str.isdigit, old + new)):
            safe.add(edit)
    return sorted(safe, key=lambda edit: (-n_forms[edit], edit))


def productive_changes(edits: Iterable[Edit]) -> list[Change]:
    """The inner changes that may go with any suffix's, given the edit of each different form."""
    counts = Counter(edit.inner[0] for edit in edits if len(edit.inner) == 1)
    return sorted(change for change, n in counts.items() if n >= FEWEST_FORMS - 1)
