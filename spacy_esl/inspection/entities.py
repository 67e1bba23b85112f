"""A word's entity type, against the best segmentation that gives it another."""

from collections.abc import Iterator
from typing import ClassVar

import numpy as np

from .._util.arrays import Doubles, Flags, Floats, Ints
from ..errors import EslError
from ..learn.calibration import Evidence
from ..tasks.chunking.semi_markov import MODELS
from ..tasks.chunking.spans import OUTSIDE, PLACES, from_column
from ..tasks.entities.recogniser import Recogniser
from ..tasks.spans import SpanArray
from ..tasks.words import Column, Words
from .comparison import Answer, Comparison, Part, Reason, compare, total_weight
from .formatting import NONE, FeatureFormatter, braces, one_of
from .inspector import Decisions, Inspector, sentence_of, word_names
from .task_formatters import formatter_for


class EntityInspector(Inspector):
    """Confidence is that an entity has both the right words and the right type."""

    confidence = "ent_confidence"
    answer_type = "label"
    questions = ("entity",)
    titles: ClassVar = {"entity": "Entity type"}
    takes_spans = True
    task: Recogniser

    def decisions(self, words: Words, predicted: Words) -> Decisions:
        spans, types = from_column(predicted["chunk"])
        decoding, starts = self.task.decoding(words), spans.starts
        familiarity = self.task.derived(words)["familiarity"]
        signals = [decoding.margins[starts], familiarity[starts], spans.ends - starts]
        types = Column.of(types.to_list())  # So that each name has one number.
        evidence = Evidence([each.astype(float) for each in signals], types.strings, types.ids)
        is_own = ~words["chunk"].known()[starts]
        return Decisions(spans.take(is_own), evidence.take(is_own))

    def mark(self, predicted: Words, gold: Words, places: SpanArray) -> tuple[Flags, Flags]:
        is_judged = gold["chunk"].known() & ~self.task.judged(predicted).equals(OUTSIDE)
        n_wrong = np.cumsum(np.append([0], ~predicted["chunk"].matches(gold["chunk"])))
        return is_judged[places.starts], n_wrong[places.starts] == n_wrong[places.ends]

    def record(self, predicted: Words, places: SpanArray, probabilities: Doubles) -> Words:
        by_word = np.full(len(predicted), np.nan)
        for start, end, probability in zip(places.starts, places.ends, probabilities, strict=True):
            by_word[start:end] = probability
        return predicted.with_numbers({self.confidence: by_word})

    def explain(self, words: Words, question: str, about: range, against: str | None) -> Comparison:
        sentence, start = sentence_of(words, about.start)
        word, within = about.start - start, slice(start, start + len(sentence))
        decoding = self.task.decoding(words)
        path, hints = decoding.labels[within], decoding.hints[within]
        bonuses = decoding.bonuses[within]
        types = [label[2:] or OUTSIDE for label in self.task.labels]
        choice = types[path[word]]
        if against is not None and (against == choice or against not in types):
            fault = "is the choice, and no competitor" if against == choice else "is not known"
            raise EslError(f"The entity type {against!r} {fault}.")
        formatter, ours = self.formatter(sentence), list(self._parts(sentence, path))
        own = self._entities(sentence, path)

        def reasons(other: Ints) -> list[Reason]:
            n_more = len(own) - len(self._entities(sentence, other))
            agreement = bonuses[hints == path].sum() - bonuses[hints == other].sum()
            added = [
                Reason(n_more * self.task.bias(words), "(each entity)", {"bias": "recall"}),
                Reason(float(agreement), "(the document)", {"name": "as elsewhere"}),
            ]
            learned = compare(ours, self._parts(sentence, other), formatter)
            return sorted(
                (each for each in (*learned, *added) if each.weight), key=lambda r: -abs(r.weight)
            )

        wanted = [k for k, name in enumerate(types) if name != choice and against in (None, name)]
        rivals = self._rivals(sentence, word, wanted, hints, bonuses)
        other, weights = min(((p, reasons(p)) for p in rivals), key=lambda p: total_weight(p[1]))
        entities = [each for each in self._entities(sentence, other) if each not in own]
        note = f"The runner-up has {', '.join(entities)}." if entities else ""
        return Comparison(Answer(choice), Answer(types[other[word]]), weights, note)

    def formatter(self, words: Words) -> FeatureFormatter:
        formatter = formatter_for(self.task, words)
        formatter.formats["previous_label"] = one_of(OUTSIDE, *self.task.label_names)
        formatter.formats["gazetteer"] = _listing
        return formatter

    def _rivals(
        self, sentence: Words, word: int, wanted: list[int], hints: Ints, bonuses: Floats
    ) -> Iterator[Ints]:
        """For each of the labels that the word can have, the best path that gives it that."""
        segmenter, bias = self.task.segmenter(sentence), self.task.bias(sentence)
        for label in wanted:
            presets = np.full(len(sentence), -1, np.int32)
            presets[word] = label
            path, margins = segmenter.decode_with_margins(presets, bias)
            segmenter.revise(presets, bias, hints, bonuses, path, margins)
            if path[word] == label:
                yield path

    def _entities(self, sentence: Words, path: Ints) -> list[str]:
        spans, types = from_column(Column(self.task.labels, path))
        names = word_names(sentence)
        return [
            f"{' '.join(names[start:end])} as {label}"
            for start, end, label in zip(spans.starts, spans.ends, types.to_list(), strict=True)
        ]

    def _parts(self, sentence: Words, path: Ints) -> Iterator[Part]:
        task, names = self.task, word_names(sentence)
        by_word, by_segment, by_link = (task.models[name].scorer for name in MODELS)
        rows = task.rows(sentence, by_word.features)
        for name, row, label in zip(names, rows, path.tolist(), strict=True):
            yield Part(name, by_word, row, label)
        starts = np.flatnonzero(task.joints[path, 0] == 0)
        ends = np.append(starts[1:], [len(path)])
        labels = (path[starts] + len(PLACES) - 1) // len(PLACES)
        segments = [starts, ends, np.append([-1], starts[:-1]), np.append([-1], labels[:-1])]
        segment_rows = task.segment_rows(sentence, by_segment.features, task.derived(sentence))
        rows = segment_rows.rows(np.stack(segments, axis=1).astype(np.int32))
        for start, end, row, label in zip(starts, ends, rows, labels.tolist(), strict=True):
            for scorer in by_segment, by_link:
                yield Part(" ".join(names[start:end]), scorer, row, label)


def _listing(value: int) -> str:
    """A word's place in a listed name, and the numbers of the lists."""
    lists, place = divmod(value, len(PLACES))
    numbers = (str(bit + 1) for bit in range(lists.bit_length()) if lists >> bit & 1)
    return f"{PLACES[place]}-{braces(numbers)}" if lists else NONE
