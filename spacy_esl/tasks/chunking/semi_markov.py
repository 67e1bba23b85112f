"""Chunking by whole segments, whose features can see both ends and all that lies between."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..._util.arrays import Flags, Ints
from ...learn import Choices, LabelSets, LinearModel, Problem, Settings, Template, find_templates
from ...learn.induction import sample_for_induction
from ...learn.scorer import Scorer
from ...learn.templates import parse_template
from ..layout import EACH_WORD, Layout, in_role
from ..task import features_used
from ..value_table import ValueTable
from ..words import Words, bounds_of
from .chunker import Chunker
from .segmenter import EXTRAS, ROLES, Segmenter, SegmentProblem, SegmentRows
from .spans import PLACES

MODELS = ("word", "segment", "link")
REACH = 3.0  # In margins. A segmentation that is further behind by its words' scores is cut.
SEGMENT_SHARE = 0.4  # Of the budget.
LONGEST_COMPETITOR = 3  # In words, beyond or short of the right segment.


class SegmentChunker(Chunker):
    """A segment's score is that of its words' labels, its own, and that of its link to the last."""

    kind = "segment-chunker"

    def design_models(self, words: Words, gold: Words) -> None:
        for_words, for_segments = _divide(self.settings)
        features = self.all_features()
        templates = self.induce("word", lambda: self.choices(words, gold, features), for_words)
        self.add_model("word", features, templates, len(self.labels), len(words))
        self.facts.reach = self.beam_threshold(REACH, templates)

        features = self.segment_features()
        if self.given_templates:
            texts = [*self.given_templates["segment"], *self.given_templates["link"]]
            templates = list(map(parse_template, texts))
        elif for_segments.templates:
            choices = self._segment_choices(words, gold, [*features, *EXTRAS])
            templates = find_templates(choices, for_segments)
        else:
            templates = []
        used = [*features_used(features, templates), *EXTRAS]
        for name in MODELS[1:]:
            own = [template for template in templates if _model_of(template) == name]
            self.models[name] = LinearModel.blank(
                used, own, len(self.label_names) + 1, len(words), self.settings
            )

    def widen_models(self) -> None:
        for name, model in self.models.items():
            model.widen(len(self.labels) if name == "word" else len(self.label_names) + 1)

    def problem(self, words: Words, gold: Words, held_out: Words | None) -> Problem:
        learners = [self.models[name].learner for name in MODELS]
        segmenter = self._segmenter(learners, words, held_out)
        return SegmentProblem(segmenter, self.right_labels(gold), self.unmarked(words))

    def unmarked(self, words: Words) -> Flags | None:
        """Any types that each sentence's corpus leaves unmarked, bool[n_sentences, n_types]."""
        return None

    def decode(self, words: Words, label_sets: LabelSets, set_ids: Ints) -> Ints:
        scorers = [self.models[name].scorer for name in MODELS]
        return self._segmenter(scorers, words).decode(set_ids - np.int32(1))

    def _segmenter(
        self, scorers: Sequence[Scorer], words: Words, gold: Words | None = None
    ) -> Segmenter:
        derived = self.derived(words, gold)
        layout = Layout(words, scorers[0].features, EACH_WORD, derived)
        segment_rows = self.segment_rows(words, scorers[1].features, derived)
        return Segmenter(scorers, layout, words.bounds, segment_rows, self.facts.reach)

    def segment_features(self) -> list[str]:
        tag = self.reads[0] if self.reads else "shape"
        own = ["word", tag, "suffix3", "likeliest", *self.extra_features]
        return [
            *in_role("first", [*own, "word[-1]", f"{tag}[-1]", f"{tag}[-2]", f"{tag}[1]"]),
            *in_role("last", [*own, "word[1]", f"{tag}[1]", f"{tag}[2]", f"{tag}[-1]"]),
            *in_role("previous", ["word", tag, f"{tag}[-1]"]),
        ]

    def segment_rows(
        self, words: Words, features: Sequence[str], derived: ValueTable
    ) -> SegmentRows:
        tags = words.attribute(self.reads[0] if self.reads else "shape")
        return SegmentRows(Layout(words, features, ROLES, derived), tags, words.attribute("lower"))

    def _segment_choices(self, words: Words, gold: Words, features: Sequence[str]) -> Choices:
        """Where each right segment ends and what it is, given where it starts."""
        right = self.right_labels(gold)
        starts = np.flatnonzero((right < 0) | (self.joints[right, 0] == 0))
        ends = np.append(starts[1:], [len(words)])
        labels = (right[starts] + len(PLACES) - 1) // len(PLACES)
        is_first = words.firsts[starts] == starts
        before = np.where(is_first, -1, np.roll([starts, labels], 1, axis=1))
        limits = np.repeat(words.bounds[1:], words.lengths)[starts]
        known = np.flatnonzero(right[starts] >= 0)
        known = known[sample_for_induction(len(known), self.settings.seed)]
        starts, ends, labels, limits = starts[known], ends[known], labels[known], limits[known]
        lowest = np.maximum(starts + 1, ends - LONGEST_COMPETITOR)
        sizes = np.minimum(limits, ends + LONGEST_COMPETITOR) - lowest + 1
        bounds = bounds_of(sizes)
        other_ends = np.arange(bounds[-1]) + np.repeat(lowest - bounds[:-1], sizes)
        other_starts = np.repeat(starts, sizes)
        parts = np.array([other_starts, other_ends, *np.repeat(before[:, known], sizes, axis=1)])
        segment_rows = self.segment_rows(words, features, self.derived(words, gold))
        rows = segment_rows.rows(parts.T.astype(np.int32, order="C"))
        every = range(len(self.label_names) + 1)
        label_sets = LabelSets([every, every[1:]], len(every))  # Only single words are outside.
        return Choices(
            features,
            rows,
            bounds,
            (bounds[:-1] + ends - lowest).astype(np.int32),
            labels.astype(np.int32),
            label_sets,
            (other_ends - other_starts > 1).astype(np.int32),
        )


def _divide(settings: Settings) -> tuple[Settings, Settings]:
    """Share the budget, or the written templates, between words and segments."""
    if not isinstance(settings.templates, str):
        own = [text for text in settings.templates if _model_of(parse_template(text)) == "word"]
        others = [text for text in settings.templates if text not in own]
        return replace(settings, templates=own), replace(settings, templates=others)
    share = int(settings.budget * SEGMENT_SHARE)
    return replace(settings, budget=settings.budget - share), replace(settings, budget=share or 1)


def _model_of(template: Template) -> str:
    roles = {feature.partition(".")[0] for feature in template}
    if roles & {"previous", "previous_label"}:
        return "link"
    return "segment" if roles & {*ROLES, *EXTRAS} else "word"
