"""Who is in a text, where each is mentioned, and whom the words by each cue stand for."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from enum import Enum
from itertools import pairwise
from typing import NamedTuple

from spacy.tokens import Doc

from ..quotation import DASHES, DIRECT, Quotation, Range
from .mentions import NameMention, find_names, looks_personal
from .people import Person, gather_people
from .prose import Prose

REPLY_REACH = 60  # Words between two turns of one conversation.
MOSTLY_ADDRESSED = 0.1  # The narrator's name has at most this share of its mentions in narration.


class Tag(Enum):
    """What stands by a quotation's cue."""

    NAME = "name"
    NARRATOR = "narrator"
    PRONOUN = "pronoun"  # "he" or "she"
    DESCRIPTION = "description"  # Of someone who may have a name: "the doctor".
    OTHER = "other"  # "officials", "they", "a sailor"
    NONE = "none"


class Turn(NamedTuple):
    """A quotation, in words."""

    quotation: Quotation
    tag: Tag
    head: int  # The speaker's main word, or -1.
    person: Person | None  # Whom the tag names or describes.


class Mention(NamedTuple):
    word: int
    person: Person | None  # None for a pronoun.
    gender: str
    is_subject: bool


class Cast:
    """`turns` has an item for each quotation. `is_given` says whose speakers are no guess."""

    def __init__(self, doc: Doc, in_tokens: Sequence[Quotation], is_given: Sequence[bool]) -> None:
        speech = (part for each in in_tokens if each.type == DIRECT for part in each.parts)
        self.prose = prose = Prose(doc, speech)
        quotations = [each.mapped(prose.in_words) for each in in_tokens]
        tags = [_tag_of(prose, *each) for each in zip(quotations, is_given, strict=True)]
        self._names = list(find_names(prose))
        self._starts = [each.start for each in self._names]
        named = list(map(self._whole_name, tags))
        spoken = (each for each in self._names if prose.is_quoted[each.start])
        calls = Counter(each.form for each in spoken if self._is_vocative(each))
        conversing = {each.form for each in named if each} | {f for f, n in calls.items() if n > 2}
        self.people = gather_people(prose, self._names, conversing)
        self._bearers = {each.start: p for p in self.people for each in p.mentions}
        self._described: dict[str, Person] = {}
        self.narrator = Person()
        self.turns = list(map(self._turn, quotations, tags, named))
        # By person: the words where they are addressed, and otherwise named in speech.
        self.vocatives: dict[Person, list[int]] = defaultdict(list)
        self.named_in_speech: dict[Person, list[int]] = defaultdict(list)
        for person in self.people:
            for mention in person.mentions:
                if prose.is_quoted[mention.start]:
                    index = self.vocatives if self._is_vocative(mention) else self.named_in_speech
                    index[person].append(mention.start)
        self.narrator_confidence = self._name_narrator()
        self.narrated = list(self._narrated_mentions())

    def name_in(self, span: Range | None) -> NameMention | None:
        """The name that heads a noun phrase, or ends it in apposition."""
        if span is None or span[0] == span[1]:
            return None
        start, end = span
        name = self._name_at(self._head(start, end))
        if name and name.end > end:
            return None
        if name is None and (last := self._name_at(end - 1)) and last.start > start:
            return last if self.prose.key(last.start - 1) == "," else None
        return name

    def _whole_name(self, tag: Range | None) -> NameMention | None:
        """The name in a tag, unless it is only part of an organisation's."""
        if tag and self.prose.keys[tag[0]] in self.prose.lexicon.relatives:
            return self._antecedent(tag[0])
        name = self.name_in(tag)
        if not (name and tag) or looks_personal(self.prose, name):
            return name
        prose, before = self.prose, name.start - 1
        is_capitalized = before >= tag[0] and prose.forms[before].istitle()
        if is_capitalized and prose.keys[before] not in prose.lexicon.articles:
            return None
        return name if name.end == tag[1] or prose.is_boundary(name.end) else None

    def _antecedent(self, relative: int) -> NameMention | None:
        """The name in "Ana, who", unless it ends a longer phrase: "a friend of Ana, who"."""
        prose = self.prose
        name = self._name_at(relative - 2 if prose.key(relative - 1) == "," else relative - 1)
        if name is None or prose.key(name.start - 1) in prose.lexicon.phrase_links:
            return None
        return name if looks_personal(prose, name) else None

    def bearer(self, name: NameMention | None) -> Person | None:
        return self._bearers.get(name.start) if name else None

    def proper_name(self, name: NameMention, limit: int) -> str:
        """A name with any more of it that links join on before `limit`: "Bank of Ghana"."""
        prose, end = self.prose, name.end
        while prose.key(end) in prose.lexicon.phrase_links:
            word = end + 2 if prose.key(end + 1) in prose.lexicon.articles else end + 1
            if not (following := self._name_at(word)) or following.end > limit:
                break
            end = following.end
        return prose.text(name.start, end)

    def _name_at(self, word: int) -> NameMention | None:
        place = bisect_right(self._starts, word) - 1
        return self._names[place] if place >= 0 and word < self._names[place].end else None

    def _head(self, start: int, end: int) -> int:
        """The last word before any comma, bracket, preposition or conjunction."""
        prose = self.prose
        for word in range(start + 1, end):
            if prose.keys[word] in prose.lexicon.phrase_links or prose.keys[word] in ",(":
                return word - 1
        is_possessive = prose.keys[end - 1] in prose.lexicon.possessive_endings
        return end - 2 if is_possessive and end - start > 1 else end - 1

    def _turn(self, quotation: Quotation, tag: Range | None, name: NameMention | None) -> Turn:
        prose, lexicon = self.prose, self.prose.lexicon
        if tag is None:
            return Turn(quotation, Tag.NONE, -1, None)
        start, end = tag
        head = self._head(start, end)
        key = prose.keys[head]
        if key in lexicon.objects:
            return Turn(quotation, Tag.NONE, -1, None)
        if prose.key(head + 1) in lexicon.conjunctions and head + 1 < end:
            return Turn(quotation, Tag.OTHER, head, None)
        if person := self.bearer(name):
            return Turn(quotation, Tag.NAME, head, person)
        if key in lexicon.narrator and not prose.is_quoted[head]:
            return Turn(quotation, Tag.NARRATOR, head, self.narrator)
        if key in lexicon.masculine | lexicon.feminine:
            return Turn(quotation, Tag.PRONOUN, head, None)
        if prose.keys[start] in lexicon.definite and lexicon.is_person(key) and key[-1] != "s":
            person = self._described.setdefault(key, Person(gender=lexicon.gender_of(key)))
            return Turn(quotation, Tag.DESCRIPTION, head, person)
        return Turn(quotation, Tag.OTHER, head, None)

    def _is_vocative(self, mention: NameMention) -> bool:
        prose, before = self.prose, mention.start - 1
        while prose.key(before) in prose.lexicon.address_openers:
            before -= 1
        is_possessive = prose.key(mention.end) in ("'s", "’s")
        return prose.is_boundary(before) and prose.is_boundary(mention.end) and not is_possessive

    def _name_narrator(self) -> float:
        """Make the narrator whoever others address in reply, and narration never mentions.

        Returns that name's share of the votes of the two leading names, with one added to them.
        """
        votes: Counter[Person] = Counter()
        absent = [each for each in self.vocatives if self._is_only_in_speech(each)]
        for pair in pairwise(self.turns):
            is_near = pair[1].quotation.start - pair[0].quotation.end <= REPLY_REACH
            for own, other in (pair, pair[::-1]) if is_near else ():
                if own.tag == Tag.NARRATOR and other.tag != Tag.NARRATOR:
                    votes.update(p for p in absent if any_in(self.vocatives[p], other.quotation))
        if not votes:
            return 0.0
        leaders = votes.most_common(2)
        person, n_votes = leaders[0]
        self.turns = [
            each._replace(person=person) if each.tag == Tag.NARRATOR else each
            for each in self.turns
        ]
        self.narrator = person
        return n_votes / (sum(n for _, n in leaders) + 1)

    def _is_only_in_speech(self, person: Person) -> bool:
        n_narrated = sum(not self.prose.is_quoted[each.start] for each in person.mentions)
        return n_narrated <= MOSTLY_ADDRESSED * len(person.mentions)

    def _narrated_mentions(self) -> list[Mention]:
        """The names, pronouns and speakers' descriptions outside speech, in order."""
        prose, lexicon = self.prose, self.prose.lexicon
        found = [
            Mention(name.start, person, person.gender, self._is_subject(name.start, name.end))
            for person in self.people
            for name in person.mentions
        ]
        pronouns = lexicon.masculine | lexicon.feminine
        for word, key in enumerate(prose.keys):
            person = self.narrator if key in lexicon.narrator else self._described.get(key)
            if key in pronouns or (person and not self._name_at(word)):
                is_subject = self._is_subject(word, word + 1)
                found.append(Mention(word, person, lexicon.gender_of(key), is_subject))
        found.sort(key=lambda each: each.word)
        return [each for each in found if not prose.is_quoted[each.word]]

    def _is_subject(self, start: int, end: int) -> bool:
        prose = self.prose
        if prose.has_trees:
            return any(dep.startswith("nsubj") for dep in prose.deps[start:end])
        is_possessive = prose.key(end) in prose.lexicon.possessive_endings
        return prose.is_boundary(start - 1) and not is_possessive


def _tag_of(prose: Prose, quotation: Quotation, is_given: bool) -> Range | None:
    """Its speaker, if that is given, stands by its cue, or is in one sentence with a part."""
    if quotation.speaker is None or quotation.speaker[0] == quotation.speaker[1]:
        return None
    start, end = quotation.speaker
    sentences, paragraphs = prose.sentences, prose.paragraphs

    def adjoins(first: int, last: int) -> bool:
        if end <= first:
            return sentences[end - 1] == sentences[first]
        is_signed = start == last + 1 and prose.forms[last][0] in DASHES
        goes_on = last <= start <= last + 1 and prose.key(last - 2) != "."
        return (is_signed or goes_on) and paragraphs[start] == paragraphs[last - 1]

    own = sentences[start], sentences[end - 1]
    is_cued = quotation.cue and sentences[min(quotation.cue[0], len(prose) - 1)] in own
    is_tagged = is_given or is_cued or any(adjoins(*part) for part in quotation.parts)
    return quotation.speaker if is_tagged else None


def any_in(words: Sequence[int], quotation: Quotation) -> bool:
    """Whether any of these sorted words is in a part of the quotation."""
    return any(
        bisect_left(words, start) < bisect_left(words, end) for start, end in quotation.parts
    )
