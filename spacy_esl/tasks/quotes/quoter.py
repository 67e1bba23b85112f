"""Find quotations and their speakers.

1. Token classifiers score each word as a cue, a speaker, and the edge of speech without marks.
2. Marks and those edges give candidate pieces, and each is paired with the speakers around it.
3. Weighted interval scheduling picks the best pairs that do not overlap, then again inside those.
4. Pieces are joined into quotations, and the words of cues and speakers grow into spans.
5. Rules drop what was negated, hypothetical or found twice.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..._util.arrays import Ints, Values
from ...errors import CorpusError
from ...learn import ChoiceProblem, Choices, Problem, Settings
from ...learn.templates import basic_templates
from ...quotation import DIRECT, INDIRECT, TYPES, Range, match, speakers_overlap
from ..features.spelling import hash_strings
from ..task import Task
from ..words import Words
from .annotation import LAYERS, quotations_in, with_quotations
from .extraction import Extraction
from .feature_sets import (
    edge_features,
    join_features,
    pair_features,
    piece_features,
    token_features,
)
from .gold import GoldQuotations
from .rows import near_cues, score_bins, token_margins
from .scheduling import ScheduleProblem
from .screening import Screen
from .speakers import cluster_numbers
from .text import ROLES, Text
from .token_classifiers import TokenExamples
from .training import LabelledCandidates, edge_choices

# Each model's share of the budget of templates.
SHARES = {"pairs": 1, "pieces": 0.8, "joins": 0.4, "cue-edges": 0.25, "speaker-edges": 0.4}
SHARES |= dict.fromkeys(ROLES, 0.9)
FEWEST_CHOICES = 100  # With fewer, templates are found that learn them by heart.
CUED = 0.9  # If this share of unmarked speech starts near a cue, other sentences are passed over.
ROOM = 4  # Few decisions are easy, so their weights need more of it than a tagger's.


@dataclass
class QuoterFacts:
    reads: list[str] | None = None
    # For each token classifier, the slope and intercept that make log odds of its margins.
    cue_scale: list[float] | None = None
    speaker_scale: list[float] | None = None
    start_scale: list[float] | None = None
    end_scale: list[float] | None = None
    unmarked: str | None = None  # The type of a quotation that has no marks.
    nests: bool | None = None  # Whether the corpus had quotations inside others.
    uses_clusters: bool | None = None
    edges_need_cues: bool | None = None  # Whether speech without marks is sought only near cues.
    outer_first: bool | None = None  # Whether a pair of marks is weighed before what lies in it.
    word_lists: dict[str, str] | None = None  # For `screening`. With None, nothing is screened.


class Quoter(Task):
    """Fills the spans of `annotation`. It reads "document", "break" and any spans "clusters".

    Quotations that are there already are kept, and get any speaker or cue that they lack.
    """

    kind = "quoter"
    defaults = Settings(budget=36, epochs=12, margin=1.0, dropout=0.3)
    fewest_epochs = 8  # A dev set has few quotations, and an early epoch may win by luck.
    facts_type = QuoterFacts
    facts: QuoterFacts
    writes = LAYERS

    @property
    def label_names(self) -> list[str]:
        return list(TYPES)

    @cached_property
    def screen(self) -> Screen | None:
        return None if self.facts.word_lists is None else Screen(self.facts.word_lists)

    @cached_property
    def _barred(self) -> dict[str, Values]:
        """By role, the sorted hashes of the words that cannot play it. A time is no speaker."""
        times = (self.facts.word_lists or {}).get("times", "").split()
        return {"speaker": np.sort(hash_strings(times))} if times else {}

    def jackknife_inputs(self, words: Words, gold: Words) -> Words:
        """The words with their score bins, by fold models. This trains the token classifiers."""
        text = Text(self.with_codes(words))
        truth = GoldQuotations(text, gold)
        if not truth.quotations:
            raise CorpusError("The corpus has no quotations to learn.")
        for role in ("cue", "speaker") if truth.is_marked.all() else ROLES:
            labels = truth.labels(role)
            if role == "start":
                self.update_facts(edges_need_cues=bool(near_cues(text)[labels == 1].mean() >= CUED))
            examples = TokenExamples(text, labels, self.settings.seed, self._needs_cue(role))
            bins = self._fit_classifier(role, examples)
            text.set_bins(role, bins, self._barred.get(role))
            words = words.with_numbers({f"as_{role}": bins})
        return words

    def _fit_classifier(self, role: str, examples: TokenExamples) -> Ints:
        features = token_features(role, examples.text, self.extra_features)
        templates = self.induce(role, lambda: examples.sample(features), self._settings_of(role))
        model = self.add_model(role, features, templates, 2, examples.text.n_words // 4)
        bins, scale = examples.fit(model)
        self.update_facts(**{f"{role}_scale": scale})
        return bins

    def design(self, words: Words, gold: Words) -> None:
        text = self.read(words)
        truth = GoldQuotations(text, gold)
        unmarked = [truth.quotations[k].type for k in truth.numbers[~truth.is_marked]]
        self.update_facts(
            unmarked=max((INDIRECT, DIRECT), key=unmarked.count),
            nests=bool((truth.outers >= 0).any()),
            uses_clusters=_has_clusters(words) or _has_clusters(gold),
            outer_first=True,
        )
        candidates = self._candidates(truth, gold)
        if candidates.owners.max(initial=-1) < 0:
            raise CorpusError(
                "None of the corpus's quotations has marks or dashes, and there are too few to "
                "learn where they start and end."
            )
        of_pieces = piece_features(text, self.extra_features)
        of_pairs = pair_features(text, self.extra_features)
        instances = candidates.instances(of_pieces, of_pairs)
        self._design("pieces", instances.piece_choices(of_pieces))
        self._design("pairs", instances.pair_choices(of_pairs), len(instances.starts))
        joins = candidates.join_choices(join_features(text))
        if joins.right_labels.any():
            self._design("joins", joins)
        for role in ("cue", "speaker"):
            if edges := edge_choices(truth, role, edge_features(text)):
                self._design(f"{role}-edges", edges)

    def _design(self, name: str, choices: Choices, n_choices: int = 0) -> None:
        """Add a model with every single feature, as corpora are small, and induced conjunctions."""
        settings = self._settings_of(name)
        singles = basic_templates(choices.features) if settings.templates == "efi" else []
        found = self.induce(name, lambda: choices, settings, beside=singles, fewest=FEWEST_CHOICES)
        templates = list(dict.fromkeys(singles + found))
        room = ROOM * (n_choices or len(choices))
        self.add_model(name, choices.features, templates, choices.n_labels, room)

    def _settings_of(self, model: str) -> Settings:
        """One model's settings. Templates that are written by hand are for the pairs."""
        settings = self.settings
        if not isinstance(settings.templates, str) and model != "pairs":
            settings = replace(settings, templates="efi")
        return replace(settings, budget=max(round(SHARES[model] * settings.budget), 1))

    def problems(self, words: Words, gold: Words) -> list[Problem]:
        text, models = self.read(words), self.models
        truth = GoldQuotations(text, gold)
        candidates = self._candidates(truth, gold)
        problems: list[Problem] = []
        if "as_cue" not in words.numbers:  # New documents, for the token classifiers too.
            for role in self._roles():
                examples = TokenExamples(text, truth.labels(role), self.settings.seed)
                choices = examples.choices(models[role].features, examples.is_known)
                problems.append(ChoiceProblem(models[role].learner, choices))
        if len(candidates.pieces):
            pieces, pairs = models["pieces"], models["pairs"]
            instances = candidates.instances(pieces.features, pairs.features)
            problems.append(ScheduleProblem(pieces.learner, pairs.learner, instances))
        for name, choices in self._finishing_choices(candidates):
            if len(choices):
                problems.append(ChoiceProblem(models[name].learner, choices))
        return problems

    def _candidates(self, truth: GoldQuotations, gold: Words) -> LabelledCandidates:
        """The candidates, to be learned without clusters and with each set that there is."""
        words = truth.text.words
        sources = [words.without(["clusters"])]
        if self.facts.uses_clusters:
            sources += filter(_has_clusters, (words, gold))
        return LabelledCandidates(truth, cluster_numbers(gold), list(map(cluster_numbers, sources)))

    def _finishing_choices(self, candidates: LabelledCandidates) -> Iterator[tuple[str, Choices]]:
        if "joins" in self.models:
            yield "joins", candidates.join_choices(self.models["joins"].features)
        for role in ("cue", "speaker"):
            if (name := f"{role}-edges") in self.models:
                yield name, edge_choices(candidates.gold, role, self.models[name].features)

    def predict(self, words: Words) -> Words:
        extraction = Extraction(self, self.read(words))
        return with_quotations(words, extraction.quotations(quotations_in(words)))

    def score(self, predicted: Words, gold: Words) -> dict[str, float]:
        """F1 of quotations, with and without speakers. It counts words, and not characters."""
        ours, theirs = quotations_in(predicted), quotations_in(gold)
        clusters = cluster_numbers(gold)

        def is_same(first: Range | None, second: Range | None) -> bool:
            if first and second and clusters[first[0]] == clusters[second[0]] >= 0:
                return True
            return speakers_overlap(first, second)

        speakers, total = match(ours, theirs, is_same), max(len(ours) + len(theirs), 1)
        return {"quotes_f": 2 * sum(speakers) / total, "quote_spans_f": 2 * len(speakers) / total}

    def read(self, words: Words) -> Text:
        """The words with their score bins: those of `jackknife_inputs`, if they have any."""
        text = Text(self.with_codes(words))
        for role in self._roles():
            bins = words.numbers.get(f"as_{role}")
            if bins is None:
                margins = token_margins(text, self.models[role].scorer, self._needs_cue(role))
                bins = score_bins(margins, getattr(self.facts, f"{role}_scale"))
            text.set_bins(role, bins, self._barred.get(role))
        return text

    def _needs_cue(self, role: str) -> bool:
        return role in ("start", "end") and bool(self.facts.edges_need_cues)

    def _roles(self) -> list[str]:
        return [role for role in ROLES if role in self.models]


def _has_clusters(words: Words) -> bool:
    return bool(words.spans.get("clusters"))
