"""Rules that drop what the models find but nobody said: negated and hypothetical speech,
titles, list items, and quotations that repeat another.
"""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import srsly

from ...quotation import DIRECT, Quotation
from ..words import Words

LONGEST_VERB_GROUP = 8  # Words.
LONGEST_TITLE = 12
LONGEST_MINOR_WORD = 3  # Letters. A title leaves such words in lower case.


def default_word_lists(lang: str) -> dict[str, str]:
    """The language's closed classes, each as a string of words. Empty if it has none."""
    path = Path(__file__).with_name(f"{lang}.json")
    return srsly.read_json(path) if path.is_file() else {}


class Screen:
    """The rules, with one language's words."""

    def __init__(self, word_lists: Mapping[str, str]) -> None:
        def listed(name: str) -> frozenset[str]:
            return frozenset(word_lists.get(name, "").split())

        self.negations, self.modals = listed("negations"), listed("modals")
        self.auxiliaries, self.intentions = listed("auxiliaries"), listed("intentions")
        self.conditions, self.nobody = listed("conditions"), listed("nobody")
        self.in_verb_group = self.negations | self.modals | self.auxiliaries | listed("adverbs")

    def kept(
        self, quotations: Sequence[Quotation], words: Words, start_of: Callable[[int], int]
    ) -> list[Quotation]:
        """Those that were said, each once. They are in order, an outer one before those in it.

        `start_of` gives the first word of a word's sentence.
        """
        strings, ids = words.lower.strings, words.lower.ids
        kept: list[Quotation] = []
        outer = None
        for quotation in quotations:
            if outer and quotation.start < outer.end and _repeats(quotation, outer):
                continue
            if quotation.type == DIRECT and _is_title(quotation, words, start_of):
                continue
            if _is_list_item(quotation, words):
                continue
            if not outer or quotation.end > outer.end:
                outer = quotation
            end = quotation.cue[1] if quotation.cue else quotation.start - 1
            speaker = quotation.speaker
            if end > 0 and (quotation.cue or (speaker and speaker[1] < end)):
                first = start_of(end - 1 if quotation.cue else end)
                lead = [strings[k] for k in ids[first:end].tolist()]
                if self._is_unreal(quotation, lead, first):
                    continue
            kept.append(quotation)
        return kept

    def _is_unreal(self, quotation: Quotation, lead: list[str], first: int) -> bool:
        """`lead` is its sentence from the word `first` to the end of its cue."""
        start, end = quotation.speaker or (first, first)
        start, end = start - first, end - first
        verb = quotation.cue[0] - first if quotation.cue else len(lead) - 1
        place = self._group_start(lead, verb)
        group = lead[max(place, 0) :]
        before = lead[place - 1] if place > 0 else ""
        if 0 <= start < end == place:
            if lead[start] in self.nobody:
                return True
            place = self._group_start(lead, start)
            if place == 0 and start > 0 and lead[start - 1] in self.auxiliaries | self.modals:
                return True  # "Did Lee say", "Never did Lee say"
            before = lead[start - 1] if start > 0 else ""
        elif before in self.intentions and group[0] in self.auxiliaries:
            return True
        if before in self.conditions or not self.negations.isdisjoint(group):
            return True
        # After the speech, as in `"Go," he would say`, a modal tells of a habit.
        return first + verb < quotation.start and not self.modals.isdisjoint(group)

    def _group_start(self, lead: list[str], place: int) -> int:
        """Where the auxiliaries and adverbs before a place begin."""
        limit = max(place - LONGEST_VERB_GROUP, 0)
        while place > limit and lead[place - 1] in self.in_verb_group:
            place -= 1
        return place


def _is_title(quotation: Quotation, words: Words, start_of: Callable[[int], int]) -> bool:
    """Whether it is in title case, inside a sentence, with no cue to lead up to it."""
    start, end = quotation.start, quotation.end
    if end - start > LONGEST_TITLE or (quotation.cue and quotation.cue[0] < end):
        return False
    if len(quotation.parts) > 1 or start_of(start) == start:
        return False
    strings, ids = words["form"].strings, words["form"].ids
    before, *forms = (strings[k] for k in ids[start - 1 : end].tolist())
    if not (before == "," or before.isalpha()) or "?" in forms or "!" in forms:
        return False
    major = [form for form in forms if form.isalpha() and len(form) > LONGEST_MINOR_WORD]
    return len(major) > 1 and all(form.istitle() for form in major)


def _is_list_item(quotation: Quotation, words: Words) -> bool:
    """Whether a hyphen opens it as a bullet does. A turn of dialogue has a cue or a final mark."""
    strings, ids = words["form"].strings, words["form"].ids
    first, last = strings[ids[quotation.start]], strings[ids[quotation.end - 1]]
    return first == "-" and not quotation.cue and last[-1].isalnum()


def _repeats(inner: Quotation, outer: Quotation) -> bool:
    """Whether one quotation is just some words of another, with no tag of its own in there."""
    for start, end in outer.parts:
        if start <= inner.start and inner.end <= end:
            if inner.cue and start <= inner.cue[0] < end:
                return False
            return outer.type != DIRECT or inner.speaker == outer.speaker
    return False
