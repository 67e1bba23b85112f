"""Find quotations and their speakers.

1. Spotters score each word as a cue, as a speaker, and as the edge of speech that has no marks.
2. Marks and spotted edges give candidate pieces, and each is paired with the speakers around it.
3. Weighted interval scheduling picks the best pairs that do not overlap, then again inside those.
4. Pieces are joined into quotations, and the words of cues and speakers grow into spans.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..._util.arrays import Ints
from ...errors import CorpusError
from ...learn import ChoiceProblem, Choices, Problem, Settings
from ...learn.templates import basic_templates
from ...quotation import DIRECT, INDIRECT, TYPES, Range, match, speakers_overlap
from ..layout import word_rows
from ..task import Task
from ..words import Column, Words
from .answers import Answers
from .column import from_column, to_column
from .contest import TOP
from .dialogue import Cast, cluster_numbers
from .drills import Rehearsal
from .extraction import Extraction
from .finishing import Edges, Joins
from .pairs import Speakers, pair_word_features
from .pieces import candidate_pieces, piece_word_features
from .scheduling import ScheduleProblem
from .spotter import SpottingLesson, as_levels, leads
from .spotting import ROLES, describe_role, describe_words, spotting_features
from .text import N_LEVELS, Text

# Each model's share of the budget of templates.
SHARES = {"pairs": 1, "pieces": 0.8, "joins": 0.15, "cue-edges": 0.25, "speaker-edges": 0.4}
SHARES |= dict.fromkeys(ROLES, 0.9)
FEWEST_CHOICES = 100  # With fewer, templates are found that learn them by heart.
ROOM = 4  # Few decisions are easy, so their weights need more of it than a tagger's.
LEVELS = [str(level) for level in range(N_LEVELS)]


class Quoter(Task):
    """Fills the column "quotes". It reads "document", "break" and, if there are clusters, "entity".

    Quotations that are there already are kept, and get any speaker or cue that they lack.
    """

    kind = "quoter"
    defaults = Settings(budget=36, epochs=12, margin=1.0, dropout=0.3)
    fewest_epochs = 8  # A dev set has few quotations, and an early epoch may win by luck.
    writes = ("quotes",)

    @property
    def label_names(self) -> list[str]:
        return list(TYPES)

    def jackknife_inputs(self, words: Words, gold: Words) -> Words:
        """Train the spotters, and add each word's levels by twins that never saw its document."""
        text = Text(words)
        describe_words(text)
        answers = Answers(text, gold)
        if not answers.quotations:
            raise CorpusError("The corpus has no quotations to learn.")
        roles = ROLES if not answers.is_marked.all() else ROLES[:2]
        for role in roles:
            describe_role(text, role, self._train_spotter(role, text, answers.labels(role)))
        return words.with_columns({f"as_{r}": Column(LEVELS, text.levels[r]) for r in roles})

    def _train_spotter(self, role: str, text: Text, labels: Ints) -> Ints:
        features = spotting_features(role, text, self.user_features)
        lesson = SpottingLesson(text, labels, self.settings.seed)
        templates = self.induce(role, lambda: lesson.sample(features), self._settings_of(role))
        model = self.add_model(role, features, templates, 2, text.n // 4)
        levels, self.facts[f"{role}_scale"] = lesson.teach(model)
        return levels

    def design(self, words: Words, gold: Words) -> None:
        text = self.read(words)
        answers = Answers(text, gold)
        unmarked = [answers.quotations[k].type for k in answers.numbers[~answers.is_marked]]
        self.facts["unmarked"] = max((INDIRECT, DIRECT), key=unmarked.count)
        self.facts["nests"] = bool((answers.outers >= 0).any())
        self.facts["uses_clusters"] = words.has("entity") or gold.has("entity")
        rehearsal, casts = self._rehearsal(answers, gold)
        contest = rehearsal.contest
        if not len(rehearsal.owners) or rehearsal.owners.max() < 0:
            raise CorpusError(
                "None of the corpus's quotations has marks or dashes, and there are too few to "
                "learn where they start and end."
            )
        of_pieces = [*piece_word_features(text, self.user_features), *contest.piece_features]
        of_pairs = pair_word_features(text, self.user_features)
        of_pairs += [name for each in contest.pair_features(casts[0]) for name in each]
        drill, preferences = rehearsal.drill(of_pieces, of_pairs, casts)
        self._design("pieces", drill.piece_choices(of_pieces))
        self._design("pairs", drill.pair_choices(of_pairs, preferences), len(drill.starts))
        for name, choices in self._finishing_choices(answers, rehearsal, is_new=True):
            self._design(name, choices)

    def _design(self, name: str, choices: Choices, n_choices: int = 0) -> None:
        """Corpora are small, so every single feature stays, and induction adds conjunctions."""
        settings = self._settings_of(name)
        singles = basic_templates(choices.features) if settings.templates == "efi" else []
        found = self.induce(name, lambda: choices, settings, beside=singles, fewest=FEWEST_CHOICES)
        templates = list(dict.fromkeys(singles + found))
        room = ROOM * (n_choices or len(choices))
        self.add_model(name, choices.features, templates, choices.n_labels, room)

    def _settings_of(self, model: str) -> Settings:
        """Templates that are written by hand are for the pairs."""
        settings = self.settings
        if not isinstance(settings.templates, str) and model != "pairs":
            settings = replace(settings, templates="efi")
        return replace(settings, budget=max(round(SHARES[model] * settings.budget), 1))

    def problems(self, words: Words, gold: Words) -> list[Problem]:
        text, models = self.read(words), self.models
        answers = Answers(text, gold)
        rehearsal, casts = self._rehearsal(answers, gold)
        problems: list[Problem] = []
        if "as_cue" not in words.columns:  # New documents, which the spotters should learn too.
            for role in text.levels:
                lesson = SpottingLesson(text, answers.labels(role), self.settings.seed)
                choices = lesson.choices(models[role].features, lesson.known)
                problems.append(ChoiceProblem(models[role].learner, choices))
        if len(rehearsal.owners):
            drill, _ = rehearsal.drill(models["pieces"].features, models["pairs"].features, casts)
            problems.append(
                ScheduleProblem(models["pieces"].learner, models["pairs"].learner, drill)
            )
        for name, choices in self._finishing_choices(answers, rehearsal, is_new=False):
            problems.append(ChoiceProblem(models[name].learner, choices))
        return problems

    def _rehearsal(self, answers: Answers, gold: Words) -> tuple[Rehearsal, list[Cast]]:
        """Every contest is learned without clusters, and with each set of them that there is."""
        text, speakers = answers.text, Speakers(answers.text)
        sources = [each for each in (text.words, gold) if each.has("entity")]
        sources *= self.facts["uses_clusters"]
        views = [cluster_numbers(each) for each in (text.words.without(["entity"]), *sources)]
        casts = [Cast(text, speakers.dialogue, view) for view in views]
        clusters = cluster_numbers(gold)
        return Rehearsal(speakers, answers.judged(candidate_pieces(text)), answers, clusters), casts

    def _finishing_choices(
        self, answers: Answers, rehearsal: Rehearsal, *, is_new: bool
    ) -> Iterator[tuple[str, Choices]]:
        """Those of the models that the corpus can teach."""
        text, is_top = answers.text, (rehearsal.owners >= 0) & (rehearsal.contest.outers == TOP)
        joins, owners = Joins(text, rehearsal.contest.pieces.take(is_top)), rehearsal.owners[is_top]
        is_joined = (owners[joins.seconds] == owners[joins.seconds - 1]).astype(np.int32)
        if is_joined.any() if is_new else "joins" in self.models and len(is_joined):
            features = joins.features() if is_new else self.models["joins"].features
            yield "joins", Choices.among_labels(features, joins.rows(features), is_joined, 2)
        for role, spans, heads in (
            ("cue", answers.cues, answers.cue_heads),
            ("speaker", answers.speakers, answers.speaker_heads),
        ):
            name, kept = f"{role}-edges", (heads >= 0) & (spans[0] < spans[1])
            if kept.any() and (is_new or name in self.models):
                edges = Edges(text, role, heads[kept], np.append(answers.starts, answers.ends))
                features = edges.features() if is_new else self.models[name].features
                yield name, edges.as_choices(features, spans[:, kept])

    def predict(self, words: Words) -> Words:
        text, given = self.read(words), from_column(words["quotes"])
        found = Extraction(self.models, self.facts, text).quotations(given)
        return words.with_columns({"quotes": to_column(found, text.n)})

    def score(self, predicted: Words, gold: Words) -> dict[str, float]:
        """By words, where the scorer counts characters."""
        ours, theirs = (from_column(each["quotes"]) for each in (predicted, gold))
        clusters = cluster_numbers(gold)

        def is_same(first: Range | None, second: Range | None) -> bool:
            if first and second and clusters[first[0]] == clusters[second[0]] >= 0:
                return True
            return speakers_overlap(first, second)

        speakers, total = match(ours, theirs, is_same), max(len(ours) + len(theirs), 1)
        return {"quotes_f": 2 * sum(speakers) / total, "quote_spans_f": 2 * len(speakers) / total}

    def read(self, words: Words) -> Text:
        """The words with their levels: from `jackknife_inputs` if they have been through it."""
        text = Text(words)
        describe_words(text)
        for role in filter(self.models.__contains__, ROLES):
            if f"as_{role}" in words.columns:
                levels = words[f"as_{role}"].lookup({name: int(name) for name in LEVELS})
            else:
                model = self.models[role]
                rows = word_rows(text.documents, model.features, text.attributes)
                levels = as_levels(leads(model.scorer, rows), self.facts[f"{role}_scale"])
            describe_role(text, role, levels)
        return text
