"""The precision and coverage of the replacements in resolved text."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from spacy.tokens import Doc, Span, Token

from ..resolving.word_lists import word_list


class ReplacementCounts(NamedTuple):
    right: int = 0
    made: int = 0
    possible: int = 0  # Third-person pronouns whose gold cluster has more than pronouns.

    @property
    def scores(self) -> dict[str, float]:
        return {
            "replacements_precision": self.right / max(self.made, 1),
            "replacements_coverage": self.right / max(self.possible, 1),
        }


def count_replacements(pairs: Iterable[tuple[Doc, Doc]]) -> ReplacementCounts:
    """The counts over some gold Docs, each with a predicted Doc of the same words."""
    counts = [_count(gold, predicted) for gold, predicted in pairs]
    return ReplacementCounts(*map(sum, zip(*counts, strict=True)))


def judge_replacements(gold: Doc, predicted: Doc) -> Iterator[bool]:
    """Whether each of `predicted._.replacements` is right.

    It is if a mention in the pronoun's gold cluster has the antecedent's head, or its text.
    """
    words = _Words(gold, predicted)
    clusters = {
        mention.start: cluster
        for cluster in gold._.coref_clusters
        for mention in cluster
        if len(mention) == 1
    }
    for replacement in predicted._.replacements:
        antecedent = words.in_gold(replacement.antecedent)
        head, text = words.head(antecedent), antecedent.text.lower()
        mentions = clusters.get(words.to_gold[replacement.pronoun.i], ())
        yield any(words.head(each) == head or each.text.lower() == text for each in mentions)


class _Words:
    """Two Docs that differ at most in whitespace. Tags and trees are the gold's, if it has any."""

    def __init__(self, gold: Doc, predicted: Doc) -> None:
        self.gold, self.predicted = gold, predicted
        ours, theirs = ([t.i for t in doc if not t.is_space] for doc in (predicted, gold))
        self.to_gold = dict(zip(ours, theirs, strict=True))
        self.to_predicted = dict(zip(theirs, ours, strict=True))
        self.is_tagged, self.is_parsed = map(gold.has_annotation, ("POS", "DEP"))

    def in_gold(self, span: Span) -> Span:
        return self.gold[self.to_gold[span.start] : self.to_gold[span.end - 1] + 1]

    def head(self, mention: Span) -> int:
        """The place of a gold span's head, in whichever Doc has the trees."""
        if self.is_parsed:
            return mention.root.i
        places = [self.to_predicted[token.i] for token in mention if not token.is_space]
        return self.predicted[places[0] : places[-1] + 1].root.i if places else -1

    def tagged(self, token: Token) -> Token:
        is_own = self.is_tagged or token.is_space
        return token if is_own else self.predicted[self.to_predicted[token.i]]


def _count(gold: Doc, predicted: Doc) -> ReplacementCounts:
    lists, words = word_list(predicted.lang_), _Words(gold, predicted)

    def is_pronoun(token: Token) -> bool:
        return token.pos_ in ("PRON", "DET") or token.lower_ in lists.pronouns

    def is_third_person(token: Token) -> bool:
        if lists.replaced:
            return token.lower_ in lists.replaced
        return token.morph.get("Person", []) == ["3"] and not token.morph.get("Reflex", [])

    possible = 0
    for cluster in gold._.coref_clusters:
        singles = [words.tagged(mention[0]) for mention in cluster if len(mention) == 1]
        pronouns = list(filter(is_pronoun, singles))
        if len(pronouns) < len(cluster):
            possible += sum(map(is_third_person, pronouns))
    verdicts = list(judge_replacements(gold, predicted))
    return ReplacementCounts(sum(verdicts), len(verdicts), possible)
