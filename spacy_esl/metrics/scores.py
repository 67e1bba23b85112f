"""Scores that equal `udeval`'s for words, tags, lemmas and trees, and `conlleval`'s for spans."""

from collections.abc import Collection, Container, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from ..errors import CorpusError
from .alignment import Extent, PlacedCorpus, align_words
from .counts import Counts

if TYPE_CHECKING:  # Importing `corpus` would load spaCy.
    from ..corpus import Sentence

# The list of the CoNLL 2018 scorer, which later additions to the guidelines have not changed.
UNIVERSAL_FEATURES = frozenset({
    "Abbr", "Animacy", "Aspect", "Case", "Definite", "Degree", "Evident", "Foreign", "Gender",
    "Mood", "NumType", "Number", "Person", "Polarity", "Polite", "Poss", "PronType", "Reflex",
    "Tense", "VerbForm", "Voice",
})  # fmt: skip

SPAN_SCORES = {"chunks": "chunks", "entities": "ents"}  # How each layer's names start.

_ROOT = -1
_UNPARSED = -2


def score(
    gold: Iterable["Sentence"],
    predicted: Iterable["Sentence"],
    known_forms: Container[str] | None = None,
) -> dict[str, float]:
    """Fractions for whatever the gold annotates. The two sides need share only their text.

    With `known_forms`, `unknown_tag_acc` and `unknown_pos_acc` cover the other gold words.
    """
    scores: dict[str, float] = {}
    for name, counts in count_sentences(gold, predicted, known_forms).items():
        if (stem := name.removesuffix("_f")) in SPAN_SCORES.values():
            scores |= {f"{stem}_p": counts.precision, f"{stem}_r": counts.recall}
        scores[name] = counts.f
    return scores


def score_entity_types(
    gold: Iterable["Sentence"], predicted: Iterable["Sentence"]
) -> dict[str, dict[str, float]]:
    """For each type that either side has, "p", "r" and "f", as in spaCy's `ents_per_type`."""
    sides = PlacedCorpus(list(gold)), PlacedCorpus(list(predicted))
    comparison = _Comparison(*sides)
    labels = sorted({label for side in sides for _, _, label in _spans(side, "entities")})
    by_type = {label: comparison.count_spans("entities", label) for label in labels}
    return {label: {"p": c.precision, "r": c.recall, "f": c.f} for label, c in by_type.items()}


def count_sentences(
    gold: Iterable["Sentence"],
    predicted: Iterable["Sentence"],
    known_forms: Container[str] | None = None,
) -> dict[str, Counts]:
    """The counts behind each score. A predicted item falls to the gold sentence it starts in."""
    placed_gold = PlacedCorpus(list(gold))
    if not placed_gold.words:
        raise CorpusError("there are no gold sentences to score against")
    comparison = _Comparison(placed_gold, PlacedCorpus(list(predicted)))
    return dict(
        [
            *comparison.segmentation(),
            *comparison.tags(known_forms),
            *comparison.lemmas(),
            *comparison.trees(),
            *comparison.spans("chunks"),
            *comparison.spans("entities"),
        ]
    )


class _Comparison:
    """Two aligned corpora. Each public method yields named counts, if the gold supports them."""

    def __init__(self, gold: PlacedCorpus, predicted: PlacedCorpus) -> None:
        self.gold = gold
        self.predicted = predicted
        self.pairs = align_words(gold, predicted)
        self.gold_word_of = {p: g for g, p in self.pairs} | {_ROOT: _ROOT}
        self.sentence_starts = np.array([start for start, _ in gold.sentence_extents])
        self.gold_starts = np.array([word.start for word in gold.words])
        self.n_gold_words = self._tally(self.gold_starts)
        self.n_predicted_words = self._tally([word.start for word in predicted.words])

    def segmentation(self) -> Iterator[tuple[str, Counts]]:
        gold, predicted = self.gold, self.predicted
        yield "token_f", self._extents(gold.token_extents, predicted.token_extents)
        yield "words_f", self._words([g for g, _ in self.pairs])
        yield "sents_f", self._extents(gold.sentence_extents, predicted.sentence_extents)

    def tags(self, known_forms: Container[str] | None) -> Iterator[tuple[str, Counts]]:
        unknown: set[int] = set()
        if known_forms is not None:
            forms = _column(self.gold, "forms")
            unknown = {i for i, form in enumerate(forms) if not _is_known(form, known_forms)}
        for name, column in ("tag_acc", "xpos"), ("pos_acc", "upos"), ("morph_acc", "feats"):
            gold, predicted = _column(self.gold, column), _column(self.predicted, column)
            if column == "feats":
                gold, predicted = list(map(_universal, gold)), list(map(_universal, predicted))
            if not any(gold):
                continue
            correct = [g for g, p in self.pairs if gold[g] == predicted[p]]
            yield name, self._words(correct)
            if unknown and column != "feats":
                total = self._tally_words(unknown)
                right = self._tally_words(unknown.intersection(correct))
                yield f"unknown_{name}", Counts(right, total, total)

    def lemmas(self) -> Iterator[tuple[str, Counts]]:
        """Any lemma is right for a gold word that has none."""
        gold, predicted = _column(self.gold, "lemmas"), _column(self.predicted, "lemmas")
        if any(gold):
            yield (
                "lemma_acc",
                self._words([g for g, p in self.pairs if gold[g] in ("", predicted[p])]),
            )

    def trees(self) -> Iterator[tuple[str, Counts]]:
        is_parsed = np.array([sentence.heads is not None for sentence in self.gold.sentences])
        if not is_parsed.any():
            return
        gold_heads, heads = _heads(self.gold), _heads(self.predicted)
        attached = [
            (g, p) for g, p in self.pairs if gold_heads[g] == self.gold_word_of.get(heads[p])
        ]
        yield "dep_uas", _only(is_parsed, self._words([g for g, _ in attached]))
        gold_labels, labels = _relations(self.gold), _relations(self.predicted)
        if any(gold_labels):
            # A Doc has one name for the root's relation, whatever the treebank calls it.
            labelled = [
                g
                for g, p in attached
                if gold_labels[g] == labels[p] or (heads[p] == _ROOT and labels[p] == "root")
            ]
            yield "dep_las", _only(is_parsed, self._words(labelled))

    def spans(self, layer: str) -> Iterator[tuple[str, Counts]]:
        """For "chunks" or "entities"."""
        if any(getattr(sentence, layer) is not None for sentence in self.gold.sentences):
            yield f"{SPAN_SCORES[layer]}_f", self.count_spans(layer)

    def count_spans(self, layer: str, label: str | None = None) -> Counts:
        """Of the spans with this label, or of all."""
        gold, predicted = _spans(self.gold, layer, label), _spans(self.predicted, layer, label)
        align = self.gold_word_of.get
        aligned = {(align(first), align(last), own) for first, last, own in predicted}
        counts = Counts(
            self._tally_words([span[0] for span in gold if span in aligned]),
            self._tally_words([first for first, _, _ in gold]),
            self._tally([self.predicted.words[first].start for first, _, _ in predicted]),
        )
        is_marked = [getattr(sentence, layer) is not None for sentence in self.gold.sentences]
        return _only(np.array(is_marked), counts)

    def _words(self, correct: Collection[int]) -> Counts:
        return Counts(self._tally_words(correct), self.n_gold_words, self.n_predicted_words)

    def _extents(self, gold: list[Extent], predicted: list[Extent]) -> Counts:
        groups = set(gold).intersection(predicted), gold, predicted
        return Counts(*(self._tally([start for start, _ in group]) for group in groups))

    def _tally_words(self, gold_words: Collection[int]) -> NDArray[np.int64]:
        return self._tally(self.gold_starts[list(gold_words)])

    def _tally(self, offsets: Sequence[int] | NDArray[np.int64]) -> NDArray[np.int64]:
        """How many of these character offsets lie in each gold sentence."""
        sentences = np.searchsorted(self.sentence_starts, offsets, side="right") - 1
        return np.bincount(sentences, minlength=len(self.sentence_starts))


def _only(is_annotated: NDArray[np.bool_], counts: Counts) -> Counts:
    """The counts with zeros for the sentences that the gold says nothing about."""
    columns = counts.correct, counts.gold, counts.predicted
    return Counts(*(np.where(is_annotated, column, 0) for column in columns))


def _is_known(form: str, known_forms: Container[str]) -> bool:
    return any(
        each in known_forms for each in (form, normalize("NFC", form), normalize("NFD", form))
    )


def _column(placed: PlacedCorpus, name: str) -> list[str]:
    return [value for sentence in placed.sentences for value in getattr(sentence, name)]


def _relations(placed: PlacedCorpus) -> list[str]:
    return [label.partition(":")[0] for label in _column(placed, "deprels")]


def _heads(placed: PlacedCorpus) -> list[int]:
    """Each word's head, as an index among all the words."""
    heads: list[int] = []
    for sentence, first in zip(placed.sentences, placed.first_words, strict=True):
        if sentence.heads is None:
            heads += [_UNPARSED] * len(sentence)
        else:
            heads += [first + head - 1 if head else _ROOT for head in sentence.heads]
    return heads


def _spans(
    placed: PlacedCorpus, layer: str, wanted: str | None = None
) -> list[tuple[int, int, str]]:
    """Each span's first and last word, as indices among all the words, and its label."""
    return [
        (first + start, first + end - 1, label)
        for sentence, first in zip(placed.sentences, placed.first_words, strict=True)
        for start, end, label in getattr(sentence, layer) or ()
        if wanted in (None, label)
    ]


@lru_cache(maxsize=1 << 16)
def _universal(feats: str) -> str:
    kept = [pair for pair in feats.split("|") if pair.partition("=")[0] in UNIVERSAL_FEATURES]
    return "|".join(sorted(kept))
