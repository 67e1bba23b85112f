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
from .cast import Cast, Tag
from .chain import marginals
from .evidence import Evidence

WEIGHTS = Path(__file__).with_name("weights.json")
LONGEST_TITLE = 2  # Tokens.
DIGITS = 3
IMPOSSIBLE = 0.001  # No threshold admits a name that is less likely.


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
            return self._surest(self._for_guess(number)) or SpeakerName(None)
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
        linked = {}
        if cluster and mention and turn.tag != Tag.NARRATOR:
            names = self._names_in(cluster).items()
            linked = {name: cluster.probability(mention, each) or 0.0 for name, each in names}
        if turn.tag == Tag.OTHER or number not in self._by_turn:
            return self._surest(linked) or SpeakerName(own)
        # In long texts a resolver is too sure of itself, so it can only add to the evidence.
        turns = self._by_turn[number].items()
        offers = {name: max(p, (p + linked.get(name, 0.0)) / 2) for name, p in turns}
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

    def _surest(self, offers: Mapping[str, float]) -> SpeakerName | None:
        """The likeliest name, if it passes the threshold."""
        name = max(offers, key=offers.__getitem__, default=None)
        if name is None or offers[name] < max(self.threshold, IMPOSSIBLE):
            return None
        return SpeakerName(name, True, round(offers[name], DIGITS))

    def _for_guess(self, number: int) -> Mapping[str, float]:
        """The names for a turn with no tag. If its guessed speaker is a name, only that will do."""
        offers, cast = self._by_turn.get(number, {}), self.cast
        if guessed := cast.bearer(cast.name_in(cast.turns[number].quotation.speaker)):
            return {name: p for name, p in offers.items() if name == guessed.name}
        return offers

    @cached_property
    def _by_turn(self) -> dict[int, dict[str, float]]:
        """By the number of each outermost quotation, the probability of each name."""
        found, cast = {}, self.cast
        for scene in Evidence(cast).scenes():
            probabilities = marginals(scene.scores(bundled_weights()))[0].speakers
            if cast.narrator in scene.people:
                probabilities[:, scene.people.index(cast.narrator)] *= cast.narrator_confidence
            for number, row in zip(scene.turns, probabilities.tolist(), strict=True):
                pairs = zip(scene.people, row, strict=True)
                found[number] = {each.name: p for each, p in pairs if each and each.name}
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
