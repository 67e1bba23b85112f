"""Entities as segments, whose types agree through a document.

Sentences are decoded one by one. Each entity then votes for its name's type, and the sentences
that disagree with their document are decoded again with a bonus for agreeing.
"""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..._util.arrays import Flags, Floats, Ints
from ...learn import Problem, Settings
from ...learn.induction import FEWEST_TO_HOLD_OUT
from .. import noise
from ..chunking.chunker import ChunkerFacts
from ..chunking.segmenter import Segmenter
from ..chunking.semi_markov import MODELS, SegmentChunker
from ..chunking.spans import OUTSIDE, PLACES, f_score, from_column
from ..features.casing import case_attributes
from ..features.lexicon import Lexicon
from ..features.token_kinds import TokenKind, token_kinds
from ..layout import in_role, window
from ..value_table import ValueTable
from ..words import YES, Column, Words, without_repeats
from .gazetteer import Gazetteer
from .names import consistent_labels
from .partial import unmarked_types

# None names a word that training has seen only nearby, or the context would be learned less well.
FEATURES = [
    *window("word", 0, -1, 1, -2, 2),
    *window("cased_shape", 0, -1, 1),
    *window("cased_use", 0, -1, 1, -2, 2),
    *window("cased_seen", 0, -1, 1),
    *window("cased_guess", 0, -1, 1, -2, 2),
    *window("suffix3", 0, -1, 1),
    *("casing", "seen", "likeliest", "familiarity", "ending", "length"),
    *("suffix1", "suffix2", "prefix2", "stem1_label"),
]
EDGE_FEATURES = ["word", "cased_shape", "cased_use", "likeliest", "familiarity", "suffix3"]
RECALL_BIAS = "recall_bias"  # Numbers that the words may have: an addition to `bias`, all alike.
# Of the sentences, which get a copy in that case.
NOISE_SHARES: dict[noise.Noise, float] = {noise.lower_case: 0.12, noise.upper_case: 0.03}
# In margins: the bonus for a word that takes its name's type, in an entity and outside any.
TO_RETYPE, TO_ADD = 4.0, 2.0
PRESET_VOTE = np.float32(100)  # A predicted entity's is at most 1.
# In margins. New text has less evidence of entities than the corpus did, so a bias is usual.
USUAL_BIAS, BIAS_RANGE = 0.5, 3.0
BIAS_STEPS = 9
FEWEST_TO_BALANCE = 10  # Entities in the dev data.


@dataclass
class RecogniserFacts(ChunkerFacts):
    bias: float = 0.0  # In margins. It is added to every entity's score.
    # For each type, whether a name's first word, and its last, may stand for it.
    shortens: list[list[bool]] = field(default_factory=list)
    is_noisy: bool = False
    gazetteer: list[bytes] | None = None


class Decoding(NamedTuple):
    """Each has an item for each word."""

    labels: Ints
    margins: Floats  # How far its entity is ahead of doing without it: from 0 to 1, at the reach.
    hints: Ints  # The label that its document suggests, or -1.
    bonuses: Floats  # For taking the hint.


class Recogniser(SegmentChunker):
    """Fills the column "chunk" with entities. Without the column "document", the words are one."""

    kind = "recogniser"
    noun = "entity"
    defaults = Settings(budget=80, margin=0.4, dropout=0.4, epochs=14)
    facts_type = RecogniserFacts
    facts: RecogniserFacts

    def design(self, words: Words, gold: Words) -> None:
        words, gold = without_repeats(words, gold)
        has_capitals = np.any(token_kinds(words["form"]) == TokenKind.CAPITALISED)
        if len(words) >= FEWEST_TO_HOLD_OUT:  # Fewer are learned by heart.
            self.update_facts(is_noisy=bool(has_capitals), bias=USUAL_BIAS)
        self._add_types(gold)
        self._learn_short_forms(gold)
        words, gold = self._with_noise(words, gold)
        self.learn_lexicons(words, gold)
        self.design_models(words, gold)

    def extend(self, words: Words, gold: Words) -> None:
        super().extend(words, gold)
        self._learn_short_forms(gold)

    def problems(self, words: Words, gold: Words) -> list[Problem]:
        return super().problems(*self._with_noise(words, gold))

    def fit_thresholds(self, words: Words, gold: Words) -> bool:
        """Find the bias at which there are as many entities as the gold has, by bisection."""
        wanted = len(from_column(gold["chunk"])[0])
        if wanted < FEWEST_TO_BALANCE:
            return False
        gaps: dict[float, int] = {}
        bias, step = USUAL_BIAS, BIAS_RANGE / 2
        for _ in range(BIAS_STEPS):
            self.facts.bias = bias
            starts = from_column(self.judged(self.predict(words)))[0].starts
            gaps[bias] = int(gold["chunk"].known()[starts].sum()) - wanted
            if not gaps[bias]:
                break
            bias, step = bias - step if gaps[bias] > 0 else bias + step, step / 2
        self.facts.bias = min(gaps, key=lambda each: (abs(gaps[each]), abs(each - USUAL_BIAS)))
        return True

    def predict(self, words: Words) -> Words:
        labels = Column(self.labels, self.decoding(words).labels)
        if "chunk" in words.columns:
            labels = words["chunk"].or_else(labels)
        return words.with_columns({"chunk": labels})

    def decoding(self, words: Words) -> Decoding:
        presets = words["chunk"].lookup(self._preset_labels, default=0)
        segmenter, bias = self.segmenter(words), self.bias(words)
        labels, margins = segmenter.decode_with_margins(presets, bias)
        hints, bonuses = consistent_labels(
            words.attribute("lower"),
            words.bounds,
            words["document"].equals(YES) if "document" in words.columns else None,
            labels,
            np.where(presets > 0, PRESET_VOTE, margins) if "chunk" in words.columns else margins,
            self._shortens,
            TO_RETYPE * self._margin,
            TO_ADD * self._margin,
        )
        segmenter.revise(presets, bias, hints, bonuses, labels, margins)
        return Decoding(labels, margins, hints, bonuses)

    def segmenter(self, words: Words) -> Segmenter:
        return self._segmenter([self.models[name].scorer for name in MODELS], words)

    def bias(self, words: Words) -> float:
        """What is added to the score of each entity among these words."""
        extra = words.numbers[RECALL_BIAS].item(0) if RECALL_BIAS in words.numbers else 0
        return (self.facts.bias + extra) * self._margin

    def score(self, predicted: Words, gold: Words) -> dict[str, float]:
        return {"ents_f": f_score(self.judged(predicted), gold["chunk"])}

    def basic_features(self) -> list[str]:
        return FEATURES

    def segment_features(self) -> list[str]:
        own = [*EDGE_FEATURES, *self.extra_features]
        around = ["cased_use", "cased_guess", *self.code_features[:1]]
        return [
            *in_role("first", [*own, *window("word", -1, -2), *(f"{f}[-1]" for f in around)]),
            *in_role("last", [*own, *window("word", 1, 2), *(f"{f}[1]" for f in around)]),
            *in_role("previous", ["word", "cased_use"]),
        ]

    @property
    def extra_features(self) -> list[str]:
        return super().extra_features + (["gazetteer"] if self.facts.gazetteer else [])

    def lexicon_labels(self, words: Words, gold: Words) -> dict[str, Ints]:
        """A capitalised word is not counted as outside where it may be of an unmarked type."""
        labels = self.right_labels(gold)
        is_partial = np.repeat(self.unmarked(words).any(axis=1), words.lengths)
        is_inner = words.firsts != np.arange(len(words))
        labels[is_partial & is_inner & (labels == 0) & (words.attribute("case") & 1 == 1)] = -1
        return dict.fromkeys(("lower", "form", "ending"), labels)

    def derived(self, words: Words, gold: Words | None = None) -> ValueTable:
        derived = super().derived(words, gold)
        derived = case_attributes(words, derived, np.zeros(len(words), np.uint32))
        if self._gazetteer is None:
            return derived
        return derived.with_values({"gazetteer": self._gazetteer.matches(words)})

    def unmarked(self, words: Words) -> Flags:
        return unmarked_types(words, self.label_names)

    def judged(self, predicted: Words) -> Column:
        """The labels, less the entities of types that their corpus does not mark."""
        labels = predicted["chunk"]
        kinds = (labels.lookup(self._numbers) - 1) // len(PLACES)
        sentences = np.repeat(np.arange(predicted.n_sentences), predicted.lengths)
        ignored = (kinds >= 0) & self.unmarked(predicted)[sentences, kinds]
        return labels.replaced(ignored, [OUTSIDE] * int(ignored.sum()))

    def _with_noise(self, words: Words, gold: Words) -> tuple[Words, Words]:
        """The sentences, some followed by copies in one case, without and with their entities."""
        if not self.facts.is_noisy:
            return words, gold
        labelled = Words(words.bounds, {**words.columns, "chunk": gold["chunk"]})
        copies = noise.noisy_copies(labelled, NOISE_SHARES, self.settings.seed + len(words))
        labelled = labelled.with_copies(list(copies))
        return labelled.without(["chunk"]), labelled

    def _learn_short_forms(self, gold: Words) -> None:
        """For each new type: whether its names' edges, when in no longer name, mostly have it."""
        labels = self.right_labels(gold)
        _, forms = np.unique(gold.attribute("form"), return_inverse=True)
        is_lone = (labels >= 0) & (labels % len(PLACES) == 0)
        n_lone = np.bincount(forms, is_lone)
        shortens = list(self.facts.shortens)
        for name in self.label_names[len(shortens) :]:
            n_alike = np.bincount(forms, labels == self._numbers[f"U-{name}"])
            votes = np.sign(2 * n_alike - n_lone)  # By form.
            edges = (np.unique(forms[labels == self._numbers[f"{at}-{name}"]]) for at in "BL")
            shortens.append([bool(votes[edge].sum() > 0) for edge in edges])
        self.update_facts(shortens=shortens)

    @cached_property
    def _margin(self) -> float:
        return self.beam_threshold(1, self.models["word"].templates)

    @cached_property
    def _preset_labels(self) -> dict[str, int]:
        """A preset entity of a type that was never learned only keeps others off its words."""
        return {"": -1, **self._numbers}

    @cached_property
    def _shortens(self) -> Flags:
        return np.array(self.facts.shortens, dtype=bool)

    @cached_property
    def _gazetteer(self) -> Gazetteer | None:
        return Gazetteer(Lexicon.from_facts(self.facts.gazetteer)) if self.facts.gazetteer else None
