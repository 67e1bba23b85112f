"""Choose what to call each speaker: a name if that is likely enough, and else the text's words."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

import srsly
from spacy.tokens import Doc, Span

from ..clusters import Cluster, get_cluster
from ..quotation import Quotation
from .cast import Cast, Tag, Turn
from .chain import marginals
from .evidence import Evidence
from .people import Person

WEIGHTS = Path(__file__).with_name("weights.json")
LONGEST_TITLE = 2  # Tokens.
DIGITS = 3


class SpeakerName(NamedTuple):
    text: str | None
    is_name: bool = False  # And not a pronoun or a description.
    confidence: float | None = None  # Only for a name that was inferred.


@cache
def bundled_weights() -> Mapping[str, float]:
    return srsly.read_json(WEIGHTS)


class SpeakerNames:
    """Those of a Doc's quotations, which count tokens. `is_given` says whose speakers are sure."""

    def __init__(
        self, doc: Doc, quotations: Sequence[Quotation], is_given: Sequence[bool], threshold: float
    ) -> None:
        self.doc, self.quotations, self.is_given = doc, quotations, is_given
        self.threshold = threshold
        self.cast = Cast(doc, quotations, is_given)
        self._named_mentions: dict[int, dict[str, Span]] = {}  # By a cluster's identity.

    def __getitem__(self, number: int) -> SpeakerName:
        place, turn = self.quotations[number].speaker, self.cast.turns[number]
        if place is None:
            return SpeakerName(None)
        if turn.tag == Tag.NONE:
            return self._surest([self._by_conversation(number)]) or SpeakerName(None)
        speaker = self.doc[place[0] : place[1]]
        cluster, mention = _mention_of(speaker)
        is_sure = bool(mention and (self.is_given[number] or not mention.label))
        if cluster and mention and is_sure and cluster.probability(mention, mention) is None:
            return SpeakerName(cluster.name, bool(self._names_in(cluster)))
        if turn.tag == Tag.NAME and turn.person:
            return SpeakerName(turn.person.name, True)
        own = " ".join(speaker.text.split())
        if self.cast.name_in(turn.quotation.speaker):
            return SpeakerName(own, True)
        offers = [self._by_conversation(number)]
        if cluster and mention and turn.tag != Tag.NARRATOR:
            offers += [
                (name, cluster.probability(mention, named) or 0.0)
                for name, named in self._names_in(cluster).items()
            ]
        return self._surest(offers) or SpeakerName(own)

    def aliases(self, number: int) -> set[str]:
        """The names that a speaker's own words and its cluster give, with nothing inferred."""
        place, span = self.quotations[number].speaker, self.cast.turns[number].quotation.speaker
        if place is None or span is None:
            return set()
        cluster, mention = _mention_of(self.doc[place[0] : place[1]])
        names = set(self._names_in(cluster)) if cluster and mention else set()
        if name := self.cast.name_in(span):
            person = self.cast.bearer(name)
            names.add((person and person.name) or self.cast.proper_name(name, span[1]))
        return names

    def _surest(self, offers: list[tuple[str | None, float]]) -> SpeakerName | None:
        """The likeliest name, if it passes the threshold and no other name does."""
        passing = [(name, p) for name, p in offers if name and p > 0 and p >= self.threshold]
        if len({name for name, _ in passing}) != 1:
            return None
        return SpeakerName(passing[0][0], True, round(max(p for _, p in passing), DIGITS))

    def _by_conversation(self, number: int) -> tuple[str | None, float]:
        """The likeliest name, unless the mention that was guessed to speak is someone else's."""
        person, probability = self._likeliest.get(number, (None, 0.0))
        turn = self.cast.turns[number]
        if person is None or (turn.tag == Tag.NONE and self._is_other(turn, person)):
            return None, 0.0
        return person.name, probability

    def _is_other(self, turn: Turn, person: Person) -> bool:
        return self.cast.bearer(self.cast.name_in(turn.quotation.speaker)) not in (None, person)

    @cached_property
    def _likeliest(self) -> dict[int, tuple[Person | None, float]]:
        """By the number of each outermost quotation, who said it, and the probability of that."""
        found, cast = {}, self.cast
        for scene in Evidence(cast).scenes():
            probabilities = marginals(scene.scores(bundled_weights()))[0].speakers
            for number, row in zip(scene.turns, probabilities, strict=True):
                person, probability = scene.people[row.argmax()], float(row.max())
                if person is cast.narrator:
                    probability *= cast.narrator_confidence
                found[number] = person, probability
        return found

    def _names_in(self, cluster: Cluster) -> dict[str, Span]:
        """A mention for each name of a person or an organisation in a cluster."""
        if id(cluster) not in self._named_mentions:
            cast, names = self.cast, dict[str, Span]()
            for mention in cluster:
                span = cast.prose.in_words(mention.start, mention.end)
                if name := cast.name_in(span):
                    person = cast.bearer(name)
                    text = person.name if person else cast.proper_name(name, span[1])
                    names.setdefault(text or name.text, mention)
            self._named_mentions[id(cluster)] = names
        return self._named_mentions[id(cluster)]


def _mention_of(speaker: Span) -> tuple[Cluster | None, Span | None]:
    """The mention that a speaker is, perhaps less a title or a description, and its cluster."""
    cluster = get_cluster(speaker)
    if cluster is None:
        return None, None
    places = speaker.start - LONGEST_TITLE, speaker.start + 1
    first, last = (bisect_left(cluster, place, key=lambda each: each.start) for place in places)
    near = reversed(cluster[first:last])
    return cluster, next(
        (m for m in near if m.start == speaker.start or m.end == speaker.end), None
    )
