"""The base of components that read whole documents, with tags and trees where there are some."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from spacy.language import Language
from spacy.training import Example

from ..tasks.documents import document_bounds
from ..tasks.parsing.algorithms import make_parser
from ..tasks.parsing.parser import Parser, attachment_scores
from ..tasks.tagging.tagger import TAG_COLUMNS, useful_tags
from ..tasks.task import Task
from ..tasks.training import EpochReport, fit, jackknife
from ..tasks.words import Words, yes_or_no
from .base.analysis import digest
from .base.batch import Batch
from .base.examples import References, TrainingData
from .base.preprocessing import earlier_components
from .base.pretrained import bundled_languages, load_state
from .base.state import ComponentState
from .pipe import EslPipe
from .tag_reader import N_FOLDS, TagReader, jackknifed_tags

QUICK_PARSER = "arc-eager"
FAMILIAR = 0.88  # A parser that gets this share of a corpus's arcs right was trained on it.


class DocumentData(TrainingData):
    """A sentence may come in many documents, so these are recalled a document at a time."""

    def units(self, gold: Words) -> list[tuple[int, int]]:
        return list(pairwise(document_bounds(gold).tolist()))


class DocumentPipe(TagReader):
    """Its task gets the column "document", and the best analysis that can be had:

    1. that of the tagger and parser before it;
    2. else that of private ones, trained on the corpus's own trees;
    3. else that of the bundled pipeline for the language;
    4. else tags alone, or bare words, which is also what `tags = []` asks for.
    """

    def annotated(self, examples: Iterable[Example]) -> list[Example]:
        """In a mixed corpus, the documents that were not marked up are no evidence of absence."""
        examples = list(examples)
        return [each for each in examples if self.is_annotated(each.reference)] or examples

    def read_context(self, batch: Batch, words: Words) -> Words:
        is_first = np.diff(batch.doc_of(batch.token_of), prepend=-1) > 0
        return words.with_columns({"document": yes_or_no(is_first)})

    def prepare(
        self, state: ComponentState, references: References, nlp: Language | None
    ) -> TrainingData:
        gold = references.gold
        given: Sequence[str] = ("form",)
        if self.cfg["train_tags"] != "jackknife":
            data = super().prepare(state, references, nlp)
            words, given = self._with_gold_trees(data.words, gold), data.given
        elif self._find_upstream(state, references, nlp):
            words = _rehearsed(state.upstream, references)
        else:
            words = super().prepare(state, references, nlp).words
        reads = [*useful_tags(words, self.cfg["tags"]), *["dep"] * words.has("dep")]
        state.task.facts["reads"] = reads
        return DocumentData(*self._in_context(references, words), given)

    def training_data(self, references: References) -> TrainingData:
        state = self.state
        if upstream := state.upstream or state.private:
            words = _predicted(upstream, references)
        elif not state.task.reads:
            words = references.bare()
        else:
            words = self._with_gold_trees(super().training_data(references).words, references.gold)
        return DocumentData(*self._in_context(references, words))

    def fit(
        self, dev: Iterable[Example] = (), report: EpochReport | None = None
    ) -> dict[str, float]:
        """Every epoch scores zero on dev data without answers, which would spoil confidence too."""
        dev = list(dev)
        if dev and not any(map(self.references(dev, ()).gold.has, self.state.task.writes)):
            warnings.warn(
                f"The dev data has nothing for {self.name} to find, so it trains without any.",
                stacklevel=2,
            )
            dev = []
        return super().fit(dev, report)

    def _in_context(self, references: References, words: Words) -> tuple[Words, Words]:
        """The words to learn from, with none of the answers, and the gold ones."""
        words = words.without(self.make_task().writes)
        batch = references.batch
        return self.read_context(batch, words), self.read_context(batch, references.gold)

    def _with_gold_trees(self, words: Words, gold: Words) -> Words:
        if self.cfg["train_tags"] != "gold" or gold.heads is None or not _has_trees(gold):
            return words
        return words.with_heads(gold.heads).with_columns({"dep": gold["dep"]})

    def _find_upstream(
        self, state: ComponentState, references: References, nlp: Language | None
    ) -> bool:
        """Give the state a parser to stand behind, and that parser's tagger, if there is one."""
        if not self.cfg["tags"]:
            return False
        earlier = list(earlier_components(nlp, self.name))
        factories = {component.factory for component in earlier}
        if parsers := [each for each in earlier if "dep" in each.state.task.writes]:
            _stand_behind(state, parsers[-1].state, earlier)
        elif _has_trees(references.gold):
            self.prepare_preprocessing(state, references, nlp)
            state.private = state.upstream = [*state.upstream, _own_parser(state, references)]
            state.behind = {}
        elif "esl_tagger" not in factories and self.lang in bundled_languages():
            _stand_behind(state, load_state(self.lang, "esl_parser", self.lang), earlier)
        return bool(state.upstream)


def _has_trees(gold: Words) -> bool:
    return bool(gold["dep"].known().mean() > 0.5)


def _stand_behind(
    state: ComponentState, parser: ComponentState, earlier: Sequence[EslPipe]
) -> None:
    """Rely on the pipeline for the parser and its tagger if it has both, and else keep copies."""
    names = {component.state.fingerprint: component.name for component in earlier}
    taggers = parser.upstream or parser.private
    taggers = taggers or [each.state for each in earlier if each.name in parser.behind]
    state.upstream = [*taggers, parser]
    state.senter = parser.senter
    if all(each.fingerprint in names for each in state.upstream):
        state.behind = {names[each.fingerprint]: each.fingerprint for each in state.upstream}
    else:
        state.private = [*taggers, replace(parser, private=[])]


def _own_parser(state: ComponentState, references: References) -> ComponentState:
    references.check_trees()
    seed, gold = state.task.settings.seed, references.gold
    words = _rehearsed_tags(state.upstream, references)
    parser = fit(make_parser(algorithm=QUICK_PARSER, seed=seed), words, gold)
    own = ComponentState(parser, state.lang, digest(gold, "private parser", str(seed)).hex())
    own.contractions, state.contractions = state.contractions, None
    return own


def _predicted(upstream: Sequence[ComponentState], references: References) -> Words:
    needed = {*references.features, *(f for each in upstream for f in each.task.user_features)}
    words = references.with_features(sorted(needed)).bare()
    for state in upstream:
        words = state.task.predict(words)
    return words


def _rehearsed(upstream: Sequence[ComponentState], references: References) -> Words:
    """The corpus with the mistakes that the tagger and parser will make in new text."""
    *taggers, parser = upstream
    gold = references.gold
    if not _has_trees(gold):
        return _predicted(upstream, references)
    if parser.training_data is None:  # Its training is over.
        words = _predicted(upstream, references)
        if attachment_scores(words, gold)["dep_las"] < FAMILIAR:
            return words
    key = digest(gold.without(gold.columns.keys() - {"form", "dep", *TAG_COLUMNS}))
    if parser.jackknifed is None or parser.jackknifed[0] != key:
        words = _rehearsed_tags(taggers, references)
        twin = _quick_twin(parser.task, words, gold)
        parser.jackknifed = key, jackknife(twin, words, gold, N_FOLDS)
    parsed = parser.jackknifed[1]
    columns = {name: parsed[name] for name in ("dep", *TAG_COLUMNS) if name in parsed.columns}
    assert parsed.heads is not None
    return references.bare().with_columns(columns).with_heads(parsed.heads)


def _rehearsed_tags(taggers: Sequence[ComponentState], references: References) -> Words:
    if not taggers:
        return references.bare()
    return jackknifed_tags(taggers[0], references, useful_tags(references.gold, TAG_COLUMNS))


def _quick_twin(parser: Task, words: Words, gold: Words) -> Task:
    """A parser that is cheap to train five times. It borrows templates where it can."""
    twin = make_parser(algorithm=QUICK_PARSER, seed=parser.settings.seed)
    for each in (parser, *parser.subtasks.values()):
        options = each.options
        if (
            isinstance(each, Parser)
            and (options.get("algorithm"), each.extra_columns) == (QUICK_PARSER, [])
            and options.get("direction", "left-to-right") == "left-to-right"
        ):
            twin.given_templates = each.templates
    twin.design(words, gold)
    return twin
