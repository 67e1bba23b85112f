"""What a text shows of who speaks at each turn, as named features of a log-linear model."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile
from math import log, log1p
from typing import NamedTuple

import numpy as np

from ..quotation import DIRECT
from .cast import Cast, Mention, Tag, Turn, any_in
from .chain import Scores
from .people import Person

SCENE_BREAK = 400  # Words of narration that end a conversation.
LONGEST_SCENE = 300  # Turns.
MOST_PEOPLE = 24  # In a scene.
MEMORY = 1500  # Words for which someone stays a candidate.
CLOSE, NEARBY = 100, 400  # Words.
RECENT = 40  # Mentions.
LONG_NARRATION = 60  # Words.
REPORTING = 0.25  # With this share of speech not direct, a text reports and does not converse.
RULED_OUT = -30.0
MOVE_NAMES = ("goes on", "replies", "joins")

Features = dict[str, float]


class Scene(NamedTuple):
    """A run of turns, with features in the shapes of `Scores`."""

    turns: Sequence[int]  # Their numbers in the cast.
    people: Sequence[Person | None]  # The first is None, for anyone else.
    speakers: list[list[Features | None]]  # None where the tag rules someone out.
    addressed: list[list[Features]]
    moves: list[list[Features]]

    def scores(self, weights: Mapping[str, float]) -> Scores:
        def score(features: Features | None) -> float:
            if features is None:
                return RULED_OUT
            return sum(weights.get(name, 0.0) * value for name, value in features.items())

        tables = self.speakers, self.addressed, self.moves
        return Scores(*(np.array([list(map(score, row)) for row in rows]) for rows in tables))


class Evidence:
    """The scenes of a text. They leave out quotations that lie inside others."""

    def __init__(self, cast: Cast) -> None:
        self.cast, self.prose = cast, cast.prose
        self._words = [each.word for each in cast.narrated]
        # By person, the words that name them in tags, and in any narration or address.
        self._tags: dict[Person, list[int]] = defaultdict(list)
        self._appearances: dict[Person | None, list[int]] = defaultdict(list)
        for turn in sorted(cast.turns, key=lambda each: each.head):
            if turn.person:
                self._tags[turn.person].append(turn.head)
        for mention in cast.narrated:
            self._appearances[mention.person].append(mention.word)
        for person, words in cast.vocatives.items():
            self._appearances[person] = sorted(self._appearances[person] + words)
        n_reported = sum(each.quotation.type != DIRECT for each in cast.turns)
        self._genre = "report" if n_reported > REPORTING * len(cast.turns) else "story"

    def scenes(self) -> Iterator[Scene]:
        numbers: list[int] = []
        end = 0
        for number, turn in enumerate(self.cast.turns):
            if numbers and turn.quotation.start < end:
                continue
            if numbers and (
                turn.quotation.start - end > SCENE_BREAK or len(numbers) == LONGEST_SCENE
            ):
                yield self._scene(numbers)
                numbers = []
            numbers.append(number)
            end = turn.quotation.end
        if numbers:
            yield self._scene(numbers)

    def _scene(self, numbers: list[int]) -> Scene:
        turns = [self.cast.turns[number] for number in numbers]
        people = self._people_in(turns)
        called = [self._called(turn, people) for turn in turns]
        scene = Scene(numbers, [None, *people], [], [], [])
        for k, turn in enumerate(turns):
            around = [called[j] if 0 <= j < len(turns) else set() for j in (k - 1, k, k + 1)]
            scene.speakers.append(self._speakers(turn, people, *around))
            scene.addressed.append(
                [{}, *({"addressed": 1.0} if p in called[k] else {} for p in people)]
            )
            gap = self._gap(turns[k - 1], turn) if k else []
            scene.moves.append([{f"{each}: {move}": 1.0 for each in gap} for move in MOVE_NAMES])
        return scene

    def _people_in(self, turns: list[Turn]) -> list[Person]:
        start, end = turns[0].quotation.start, turns[-1].quotation.end
        narrator = self.cast.narrator
        counts = Counter(
            each.person for each in self._between(start - MEMORY, end + LONG_NARRATION)
        )
        counts = Counter({p: n for p, n in counts.items() if p and (p.mentions or p is narrator)})
        for person, words in self.cast.vocatives.items():
            counts[person] += bisect_left(words, end) - bisect_left(words, start)
        for turn in turns:
            counts[turn.person] += LONGEST_SCENE
        return [person for person, n in counts.most_common(MOST_PEOPLE) if person and n]

    def _called(self, turn: Turn, people: list[Person]) -> set[Person]:
        vocatives = self.cast.vocatives
        return {each for each in people if any_in(vocatives.get(each, ()), turn.quotation)}

    def _between(self, start: int, end: int) -> list[Mention]:
        return self.cast.narrated[bisect_left(self._words, start) : bisect_left(self._words, end)]

    def _gap(self, last: Turn, turn: Turn) -> list[str]:
        """The names of what lies between two turns."""
        prose, end, start = self.prose, last.quotation.end - 1, turn.quotation.start
        n_breaks = prose.paragraphs[start] - prose.paragraphs[end]
        if not prose.paragraphs[-1] and start - end > 1:
            gap = "no paragraphs"
        elif n_breaks == 0:
            gap = "same paragraph" if start - end > 1 else "adjacent"
        elif n_breaks == 1 and prose.forms[end] in ".?!" and prose.is_boundary(start):
            gap = "unclosed"
        elif n_breaks == 1:
            gap = "next paragraph"
        else:
            gap = "narration" if start - end < LONG_NARRATION else "long narration"
        names = [gap, f"{self._genre}, {'one paragraph' if n_breaks == 0 else 'apart'}"]
        if prose.forms[end - 1] == "?" and start - end < LONG_NARRATION:
            names.append("question")
        if turn.tag == Tag.NONE:
            names.append(f"{self._genre}, untagged {gap}")
        elif turn.tag == Tag.PRONOUN:
            names.append(f"{self._genre}, pronoun")
        return names

    def _speakers(
        self,
        turn: Turn,
        people: list[Person],
        called_before: set[Person],
        called: set[Person],
        called_after: set[Person],
    ) -> list[Features | None]:
        if turn.tag in (Tag.NAME, Tag.NARRATOR, Tag.OTHER):
            certain = turn.person if turn.person in people else None
            return [{} if each is certain else None for each in (None, *people)]
        features = {person: self._traits(turn, person) for person in people}
        for name, persons in [
            ("called before", called_before),
            ("called", called),
            ("called after", called_after),
        ]:
            for person in persons:
                features[person][name] = 1.0
        for name, salient, value in self._salience(turn):
            if salient in features:
                features[salient][f"{_kind(turn)}: {name}"] = value
        possible = (None if self._is_ruled_out(turn, p) else features[p] for p in people)
        return [{f"{turn.tag.value}: anyone": 1.0}, *possible]

    def _is_ruled_out(self, turn: Turn, person: Person) -> bool:
        """Whether the tag is in the third person and this the narrator, or of another gender."""
        if turn.tag == Tag.NONE:
            return False
        gender = self._gender_of(turn)
        return person is self.cast.narrator or bool(gender and person.gender not in ("", gender))

    def _traits(self, turn: Turn, person: Person) -> Features:
        """How well someone fits a turn, wherever they were mentioned."""
        features = {} if person in self._tags else {"never tagged": 1.0}
        for name, reach in ("tagged close by", CLOSE), ("tagged nearby", NEARBY):
            if _any_near(self._tags.get(person, ()), turn, reach):
                features[f"{_kind(turn)}: {name}"] = 1.0
        if not _any_near(self._appearances[person], turn, NEARBY):
            features["absent"] = 1.0
        if any_in(self.cast.named_in_speech.get(person, ()), turn.quotation):
            features["spoken of"] = 1.0
        if person is self.cast.narrator:
            features["narrator"] = 1.0
        elif gender := self._gender_of(turn):
            fit = "unknown" if not person.gender else "same" if person.gender == gender else "other"
            features[f"{_kind(turn)}: {fit} gender"] = 1.0
        if turn.tag == Tag.DESCRIPTION:
            key = self.prose.keys[turn.head]
            if person is turn.person:
                features["so described"] = 1.0
            elif self.prose.lexicon.synonyms.get(key, key) in person.roles:
                features["so titled"] = 1.0
        return features

    def _gender_of(self, turn: Turn) -> str:
        """That of the tag, or else of a pronoun that acts in the turn's paragraph."""
        if turn.tag != Tag.NONE:
            return self.prose.lexicon.gender_of(self.prose.keys[turn.head])
        actor = self._actor(turn)
        return actor.gender if actor and not actor.person else ""

    def _actor(self, turn: Turn) -> Mention | None:
        """The first subject of the nearest sentence in its paragraph, before it if any is."""
        prose, start, end = self.prose, turn.quotation.start, turn.quotation.end
        own = prose.paragraphs[start], prose.paragraphs[end - 1]
        near = self._between(start - LONG_NARRATION, end + LONG_NARRATION)
        subjects = [each for each in near if each.is_subject and prose.paragraphs[each.word] in own]
        if before := [each for each in subjects if each.word < start]:
            sentence = prose.sentences[before[-1].word]
            return next(each for each in before if prose.sentences[each.word] == sentence)
        return subjects[0] if subjects else None

    def _salience(self, turn: Turn) -> Iterator[tuple[str, Person | None, float]]:
        """Features of those whom the narration mentions near a turn."""
        prose, start = self.prose, turn.quotation.start
        place = start if turn.tag == Tag.NONE else turn.head
        gender = self._gender_of(turn)
        earlier = self._between(place - MEMORY, place)[::-1]
        fitting = [
            m for m in earlier if m.person and (not gender or m.person.gender in ("", gender))
        ]
        if gender:
            fitting = [each for each in fitting if each.person is not self.cast.narrator]
        order = list(dict.fromkeys(each.person for each in fitting))
        yield from zip(("latest", "second latest"), order, (1.0, 1.0), strict=False)
        subjects = [each for each in fitting if each.is_subject]
        if subjects:
            yield "latest subject", subjects[0].person, 1.0
        for mention in reversed(fitting):
            yield "nearness", mention.person, log(MEMORY / max(place - mention.word, 10))
        for person, n in Counter(each.person for each in fitting[:RECENT]).items():
            yield "mentions", person, log1p(n)
        paragraph = prose.paragraphs[start]
        for mention in takewhile(lambda each: prose.paragraphs[each.word] >= paragraph, fitting):
            if place - mention.word <= LONG_NARRATION:
                yield "subject here" if mention.is_subject else "object here", mention.person, 1.0
        if actor := self._actor(turn):
            yield "acts before" if actor.word < start else "acts after", actor.person, 1.0
        following = self._between(place + 1, turn.quotation.end + LONG_NARRATION)
        for mention in following:
            if turn.head >= 0 and prose.sentences[mention.word] == prose.sentences[turn.head]:
                yield "later in the tag", mention.person, 1.0
            else:
                yield "follows", mention.person, 1.0


def _kind(turn: Turn) -> str:
    return "untagged" if turn.tag == Tag.NONE else "tagged"


def _any_near(words: Sequence[int], turn: Turn, reach: int) -> bool:
    """Whether any of these sorted words, other than the turn's own tag, is within its reach."""
    start, end = turn.quotation.start - reach, turn.quotation.end + reach
    near = words[bisect_left(words, start) : bisect_left(words, end)]
    return any(word != turn.head for word in near)
