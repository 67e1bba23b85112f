"""Gather the names and titles that a text gives one person.

Two names are joined only if nobody else could bear them. Any other stays a person of its own, whose
name is then at least true.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cached_property

from .lexicon import FEMININE, MASCULINE, NEUTER
from .mentions import LONGEST_NAME, NameForm, NameMention, looks_personal
from .prose import Prose

PASSAGE = 150  # Words, within which a narrator seldom changes a person's name.
SHARED = 0.2  # Names with this share of their mentions in one passage are two people's.
NEGLIGIBLE = 0.03  # Beside a name's mentions, so few of anything else may be mistakes.
USUAL, USUAL_SHARE = 6, 0.1  # A full name is in use if it has so many mentions, or this share.
PRONOUN_REACH = 25  # Words from a name to a pronoun that hints at its gender.


@dataclass(eq=False)
class Person:
    """Someone who may speak. An organisation is one too."""

    mentions: list[NameMention] = field(default_factory=list)
    gender: str = ""

    @cached_property
    def name(self) -> str | None:
        """The full name, if it is usual or comes first, or else the usual name, if any."""
        full = [each for each in self.mentions if len(each.form.words) > 1]
        name = _commonest(full)
        n_uses = sum(each.text == name for each in full)
        is_usual = n_uses >= min(USUAL, USUAL_SHARE * len(self.mentions))
        if name and not name.isupper() and (is_usual or name == self.mentions[0].text):
            return name
        return _commonest(self.mentions)

    @property
    def titles(self) -> set[str]:
        return {each.form.title for each in self.mentions} - {""}

    @cached_property
    def roles(self) -> set[str]:
        """The nouns that may stand for the name: "the mayor"."""
        return {each.office for each in self.mentions} | self.titles


def gather_people(
    prose: Prose, names: Iterable[NameMention], conversing: Collection[NameForm]
) -> list[Person]:
    """The people among the names, and whatever else is `conversing`: speaks or is called."""
    by_form: dict[NameForm, list[NameMention]] = defaultdict(list)
    for mention in names:
        by_form[mention.form].append(mention)
    gathering = _Gathering(prose)
    others = []
    for form, mentions in sorted(by_form.items(), key=lambda item: _most_telling(item[0])):
        if _is_personal(prose, mentions, form in conversing) or gathering.knows(mentions):
            gathering.add(form, mentions, by_form)
        elif form in conversing:
            is_role = prose.lexicon.is_title(form.words[-1])
            gender = prose.lexicon.gender_of(form.words[-1]) if is_role else NEUTER
            others.append(Person(mentions, gender))
    starts = sorted(each.start for person in gathering.people for each in person.mentions)
    for person in gathering.people:
        person.mentions.sort()
        person.gender = person.gender or _gender_by_pronouns(prose, person, starts)
    return gathering.people + others


def _most_telling(form: NameForm) -> tuple[bool, bool, int]:
    """A sort key: full names first, and those with titles before those without."""
    return len(form.words) == 1, not form.title, -len(form.words)


def _is_personal(prose: Prose, mentions: list[NameMention], converses: bool) -> bool:
    words, n = mentions[0].form.words, len(mentions)
    if len(words) > LONGEST_NAME or 2 * sum(each.is_common for each in mentions) > n:
        return False
    if len(words) > 2 and all(each.text.isupper() for each in mentions):
        return False  # A heading.
    if 2 * sum(looks_personal(prose, each) for each in mentions) >= n:
        return True
    # A recogniser takes many an unusual name for a place or a firm.
    return converses and (len(words) == 1 or not any(prose.entities[m.end - 1] for m in mentions))


class _Gathering:
    """Takes the forms of names in the order of `_most_telling`."""

    def __init__(self, prose: Prose) -> None:
        self.prose, self.lexicon = prose, prose.lexicon
        self.people: list[Person] = []
        self.by_first: dict[str, list[Person]] = defaultdict(list)
        self.by_last: dict[str, list[Person]] = defaultdict(list)

    def knows(self, mentions: list[NameMention]) -> bool:
        """Whether these are one word of a known person's name."""
        word, *more = mentions[0].form.words
        is_known = bool(self.by_first.get(word) or self.by_last.get(word))
        return is_known and not more and not all(each.is_common for each in mentions)

    def add(
        self, form: NameForm, mentions: list[NameMention], forms: dict[NameForm, list[NameMention]]
    ) -> None:
        gender = self.lexicon.gender_of(form.title)
        if not gender and (len(form.words) > 1 or not form.title):
            gender = self.lexicon.gender_of(form.words[0].title())
        if len(form.words) > 1:
            bearers = self._with_full_name(form, gender)
        elif form.title:
            bearers = self._with_titled_name(form, gender)
        else:
            bearers = self._with_bare_name(form.words[0])
        bearers = _without_slips(bearers, len(mentions))
        if len(bearers) == 1 and not self._is_someone_else(bearers[0], form, forms):
            (person,) = bearers
        else:
            self.people.append(person := Person())
            self.by_last[form.words[-1]].append(person)
            if len(form.words) > 1:
                self.by_first[form.words[0]].append(person)
        person.mentions += mentions
        person.gender = person.gender or gender

    def _with_full_name(self, form: NameForm, gender: str) -> list[Person]:
        first, last = form.words[0], form.words[-1]
        return [
            person
            for person in self.by_last[last]
            if person in self.by_first[first] and _may_be(person, gender)
        ]

    def _with_titled_name(self, form: NameForm, gender: str) -> list[Person]:
        title, (word,) = form
        family = [each for each in self.by_last[word] if _has_full_name(each)]
        fitting = [each for each in family or self.by_first[word] if _may_be(each, gender)]
        titled = [each for each in fitting if title in each.titles]
        return titled or fitting

    def _is_someone_else(
        self, person: Person, form: NameForm, forms: dict[NameForm, list[NameMention]]
    ) -> bool:
        """Whether a title and a surname, which fit this person, are more likely a relative's."""
        lexicon, (title, (word, *more)) = self.lexicon, form
        first_name = person.mentions[0].form.words[0]
        if more or not title or word == first_name:
            return False
        if self._appear_together(forms[form], forms.get(NameForm("", (first_name,)), [])):
            return True
        if title in person.titles:
            return False
        rivals = [each for each in lexicon.honorifics - {title} if NameForm(each, (word,)) in forms]
        if title in lexicon.wives_titles and FEMININE in map(lexicon.gender_of, rivals):
            return True  # Mrs. Ruiz is then the mother of Miss Ruiz.
        has_other_title = bool(person.titles - lexicon.before_first_names)
        return has_other_title or (bool(rivals) and not person.gender)

    def _with_bare_name(self, word: str) -> list[Person]:
        """A first name, or the surname, which is Mr. Ruiz's sooner than Mrs. Ruiz's."""
        wives = self.lexicon.wives_titles
        is_mans = self.lexicon.gender_of(word.title()) == MASCULINE
        by_first = [each for each in self.by_first[word] if not (is_mans and each.titles & wives)]
        by_last = self.by_last[word]
        if by_first or len(by_last) > 1:
            by_last = [each for each in by_last if each.gender != FEMININE or not each.titles]
        return list(dict.fromkeys(by_first + by_last))

    def _appear_together(self, ours: list[NameMention], theirs: list[NameMention]) -> bool:
        """Whether two names often share a sentence, or mostly share a passage of narration."""
        starts, prose = [each.start for each in theirs], self.prose
        n_sentences = n_passages = 0
        for word in (each.start for each in ours):
            near = starts[bisect_left(starts, word - PASSAGE) : bisect_left(starts, word + PASSAGE)]
            near = [other for other in near if prose.is_quoted[other] == prose.is_quoted[word]]
            if any(prose.sentences[other] == prose.sentences[word] for other in near):
                n_sentences += 1
            if near and not prose.is_quoted[word]:
                n_passages += 1
        if n_sentences > NEGLIGIBLE * min(len(ours), len(theirs)):
            return True
        n_narrated = sum(not prose.is_quoted[each.start] for each in ours)
        return n_passages > max(SHARED * n_narrated, 1)


def _without_slips(bearers: list[Person], n_mentions: int) -> list[Person]:
    """The most mentioned alone, if the others are negligible beside a name that they might bear."""
    if len(bearers) < 2:
        return bearers
    first, *others = sorted(bearers, key=lambda each: -len(each.mentions))
    n_others = sum(len(each.mentions) for each in others)
    return [first] if n_others < min(NEGLIGIBLE * n_mentions, len(first.mentions)) else bearers


def _may_be(person: Person, gender: str) -> bool:
    return not gender or person.gender in ("", gender)


def _has_full_name(person: Person) -> bool:
    return len(person.mentions[0].form.words) > 1


def _gender_by_pronouns(prose: Prose, person: Person, starts: list[int]) -> str:
    """That of most of the pronouns that follow the name before any other, if they agree."""
    votes: Counter[str] = Counter()
    pronouns = prose.lexicon.masculine | prose.lexicon.feminine
    for mention in person.mentions:
        if prose.is_quoted[mention.start]:
            continue
        following = starts[bisect_left(starts, mention.end) :][:1]
        for word in range(mention.end, min(mention.end + PRONOUN_REACH, len(prose), *following)):
            if prose.keys[word] in pronouns and not prose.is_quoted[word]:
                votes[prose.lexicon.gender_of(prose.keys[word])] += 1
                break
    for gender, other in (MASCULINE, FEMININE), (FEMININE, MASCULINE):
        if votes[gender] >= 2 * votes[other] + 2:
            return gender
    return ""


def _commonest(mentions: list[NameMention]) -> str | None:
    """Of equals, the first. A name in capitals, as in a heading, is the last resort."""
    counts = Counter(each.text for each in mentions)
    return max(counts, key=lambda text: (not text.isupper(), counts[text]), default=None)
