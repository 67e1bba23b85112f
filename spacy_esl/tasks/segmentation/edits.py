"""Edit rules, which make a contraction's words by rewriting its two ends around a stem."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

SHORTEST_STEM = 2  # For a rule to apply to a token that it was not seen with.
FEWEST_TOKENS = 3  # Different ones that a rule was seen with, for it to apply to others.
LOWEST_SHARE = 0.04  # Of the different tokens that it could apply to.
LONGEST_RARE = 4  # A longer affix that is seen just once may be a name, and so is not kept.


class Affix(NamedTuple):
    """Letters at one end of a token, and what replaces them. Tabs divide words."""

    old: str = ""
    new: str = ""


class AffixEdit(NamedTuple):
    prefix: Affix = Affix()
    suffix: Affix = Affix()

    @classmethod
    def between(cls, token: str, words: str) -> "AffixEdit":
        """The edit that keeps the longest stem: "d" to "de\\t", for "das" and "de\\tas"."""
        start, place, length = SequenceMatcher(None, token, words, False).find_longest_match()
        return cls(
            Affix(token[:start], words[:place]),
            Affix(token[start + length :], words[place + length :]),
        )

    def fits(self, token: str, shortest_stem: int = 0) -> bool:
        return (
            len(token) >= len(self.prefix.old) + shortest_stem + len(self.suffix.old)
            and token.startswith(self.prefix.old)
            and token.endswith(self.suffix.old)
        )

    def stem(self, token: str) -> str:
        return token[len(self.prefix.old) : len(token) - len(self.suffix.old)]

    def apply(self, form: str) -> str:
        """The words, with tabs between, in the case that the form has. No edit gives nothing."""
        if self == NO_EDIT:
            return ""
        token = form.lower()
        stem = self.stem(form if len(form) == len(token) else token)
        words = self.prefix.new + stem + self.suffix.new
        if form.isupper() and len(form) > 1:
            return words.upper()
        return words[0].upper() + words[1:] if form[0].isupper() else words


NO_EDIT = AffixEdit()


def is_safe_to_save(edit: AffixEdit, count: int) -> bool:
    """Whether an edit that was seen so often spells out no rare word of the corpus."""
    return count > 1 or all(
        len(word) <= LONGEST_RARE for affix in edit for text in affix for word in text.split("\t")
    )


def productive_affixes(
    edits: Mapping[str, Iterable[AffixEdit]],
) -> tuple[list[Affix], list[Affix]]:
    """The prefixes and suffixes that may apply to new tokens, given each known token's edits."""
    prefixes: Counter[Affix] = Counter()
    suffixes: Counter[Affix] = Counter()
    for token, own in edits.items():
        regular = [edit for edit in own if edit.fits(token, SHORTEST_STEM)]
        prefixes.update({edit.prefix for edit in regular if "\t" in edit.prefix.new})
        suffixes.update({edit.suffix for edit in regular if "\t" in edit.suffix.new})

    def productive(counts: Counter[Affix], ends: Counter[str]) -> list[Affix]:
        return sorted(
            affix
            for affix, n in counts.items()
            if affix.old and n >= max(FEWEST_TOKENS, LOWEST_SHARE * ends[affix.old])
        )

    lengths = {len(affix.old) for affix in prefixes}, {len(affix.old) for affix in suffixes}
    return (
        productive(prefixes, Counter(token[:n] for token in edits for n in lengths[0])),
        productive(suffixes, Counter(token[-n:] for token in edits for n in lengths[1])),
    )


class AffixIndex:
    """Finds the edits that productive affixes offer a token."""

    def __init__(self, prefixes: Sequence[Affix], suffixes: Sequence[Affix]) -> None:
        self._prefixes, self._suffixes = _by_old(prefixes), _by_old(suffixes)
        self._starts, self._ends = tuple(self._prefixes), tuple(self._suffixes)
        self._longest = max(map(len, self._starts + self._ends), default=0)

    def may_fit(self, token: str) -> bool:
        return token.startswith(self._starts) or token.endswith(self._ends)

    def edits(self, token: str) -> list[AffixEdit]:
        lengths = range(1, min(self._longest, len(token) - SHORTEST_STEM) + 1)
        prefixes = [affix for n in lengths for affix in self._prefixes.get(token[:n], ())]
        suffixes = [affix for n in lengths for affix in self._suffixes.get(token[-n:], ())]
        return [
            AffixEdit(prefix, suffix)
            for prefix in (Affix(), *prefixes)
            for suffix in (Affix(), *suffixes)
            if 0 < len(prefix.old) + len(suffix.old) <= len(token) - SHORTEST_STEM
        ]


def _by_old(affixes: Iterable[Affix]) -> dict[str, list[Affix]]:
    index = defaultdict(list)
    for affix in affixes:
        index[affix.old].append(affix)
    return dict(index)
