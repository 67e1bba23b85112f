"""The base of components that read whole documents, with tags and trees where there are some."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ..tasks.documents import document_bounds
from ..tasks.features.tags import TAG_COLUMNS, useful_tags
from ..tasks.task import Task
from ..tasks.training import fit, jackknife
from ..tasks.words import Words
from ..transcripts import mark_turns
from .base.analysis import digest
from .base.batch import Batch
from .base.examples import References, TrainingData
from .base.host_meta import Credit
from .base.pretrained import bundled_languages, find_pipeline, load_state
from .base.state import ComponentState, Upstream
from .pipe import EslPipe
from .tag_reader import N_FOLDS, TagReader, is_tagger

QUICK_PARSER = "arc-eager"
FAMILIAR = 0.88  # A parser that gets this share of a corpus's arcs right was trained on it.


class DocumentData(TrainingData):
    """A sentence may come in many documents, so these are looked up a document at a time."""

    def units(self, gold: Words) -> list[tuple[int, int]]:
        return list(pairwise(document_bounds(gold).tolist()))


class DocumentPipe(TagReader):
    """Its task gets the column "document", and the best analysis that can be had:

    1. that of the tagger and parser before it;
    2. else that of private ones, trained on the corpus's own trees;
    3. else that of the bundled pipeline for the language;
    4. else tags alone, or bare words, which is also what `tags = []` asks for.
    """

    scope = "document"
    requires = (*TagReader.requires, "token.head", "token.dep")

    def annotated(self, examples: Iterable[Example]) -> list[Example]:
        """The Examples that are annotated, or all if none is.

        In a mixed corpus, the documents that were not marked up are no evidence of absence.
        """
        examples = list(examples)
        return [each for each in examples if self.is_annotated(each.reference)] or examples

    def predict(self, docs: Iterable[Doc], gold_tags: bool = False) -> list[tuple[Batch, Words]]:
        docs = list(docs)
        mark_turns(docs)
        return super().predict(docs, gold_tags)

    def read_context(self, batch: Batch, words: Words) -> Words:
        return batch.with_documents(words)

    def prepare(
        self, state: ComponentState, references: References, nlp: Language | None
    ) -> TrainingData:
        gold = references.gold
        given: Sequence[str] = ("form",)
        if self.cfg["train_tags"] != "jackknife":
            data = super().prepare(state, references, nlp)
            words, given = self._with_gold_trees(data.words, gold), data.given
        elif upstream := self._choose_upstream(state, references, nlp):
            words = self._jackknifed_parses(upstream, references, nlp)
        else:
            words = super().prepare(state, references, nlp).words
        reads = useful_tags(words, self.cfg["tags"])
        state.task.update_facts(reads=[*reads, "dep"] if words.has("dep") else reads)
        return DocumentData(*self._in_context(references, words), given)

    def training_data(self, references: References) -> TrainingData:
        state = self.state
        if upstream := self.upstream_models(state):
            words = _predicted(upstream, references)
        elif not state.task.reads:
            words = references.bare()
        else:
            words = self._with_gold_trees(super().training_data(references).words, references.gold)
        return DocumentData(*self._in_context(references, words))

    def _in_context(self, references: References, words: Words) -> tuple[Words, Words]:
        """The words to learn from, with none of the answers, and the gold ones."""
        words = words.without(self.make_task().writes)
        batch = references.batch
        return self.read_context(batch, words), self.read_context(batch, references.gold)

    def _with_gold_trees(self, words: Words, gold: Words) -> Words:
        if self.cfg["train_tags"] != "gold" or gold.heads is None or not _has_trees(gold):
            return words
        return words.with_heads(gold.heads).with_columns({"dep": gold["dep"]})

    def _choose_upstream(
        self, state: ComponentState, references: References, nlp: Language | None
    ) -> Sequence[ComponentState]:
        """A parser to read, after its tagger if it has one; or nothing. The state records them."""
        if not self.cfg["tags"]:
            return ()
        earlier = self.earlier_components(nlp)
        if parsers := [each for each in earlier if "dep" in each.state.task.writes]:
            parser = parsers[-1].state
            self._read_from(state, [*parsers[-1].upstream_models(parser), parser], earlier)
        elif _has_trees(references.gold):
            self.prepare_preprocessing(state, references, nlp)
            taggers = self.upstream_models(state)
            parser = self._train_private_parser(state, taggers, references)
            state.upstream = Upstream(private=[*taggers, parser])
        elif not any(map(is_tagger, earlier)) and self.lang in bundled_languages():
            parser = load_state(self.lang, "esl_parser", self.lang)
            self.credits.append(Credit.read(find_pipeline(self.lang)))
            self._read_from(state, [*parser.upstream.private, parser], earlier)
            self.borrow_from_bundle(state.task, parser.task)
        return self.upstream_models(state)

    def borrow_from_bundle(self, task: Task, parser: Task) -> None:
        """Give a task that will read the bundled parser whatever else of the bundle helps it."""

    def _read_from(
        self, state: ComponentState, models: Sequence[ComponentState], earlier: Sequence[EslPipe]
    ) -> None:
        """Depend on the pipeline if it has all these models, and else keep private copies."""
        components = {each.state.fingerprint: each for each in earlier}
        state.senter = models[-1].senter
        if all(each.fingerprint in components for each in models):
            self.depend_on(state, [components[each.fingerprint] for each in models])
        else:
            state.upstream = Upstream(private=[*models[:-1], models[-1].with_private(())])

    def _train_private_parser(
        self, state: ComponentState, taggers: Sequence[ComponentState], references: References
    ) -> ComponentState:
        from ..tasks.parsing.parser import make_parser  # Only training needs it.

        references.check_trees()
        seed, gold = state.task.settings.seed, references.gold
        words = self._parser_input(taggers, references)
        parser = fit(make_parser(algorithm=QUICK_PARSER, seed=seed), words, gold)
        own = ComponentState(parser, state.lang, digest(gold, "private parser", str(seed)).hex())
        own.contractions, state.contractions = state.contractions, None
        return own

    def _jackknifed_parses(
        self, upstream: Sequence[ComponentState], references: References, nlp: Language | None
    ) -> Words:
        """The corpus with the mistakes that the tagger and parser will make in new text."""
        from ..tasks.parsing.parser import attachment_scores

        *taggers, parser = upstream
        gold = references.gold
        if not _has_trees(gold):
            return _predicted(upstream, references)
        in_training = [each for each in self.earlier_components(nlp) if each.training.data]
        if all(each.state.task is not parser.task for each in in_training):
            words = _predicted(upstream, references)
            if attachment_scores(words, gold)["dep_las"] < FAMILIAR:
                return words

        def parse_folds() -> Words:
            words = self._parser_input(taggers, references)
            return jackknife(_quick_parser(parser.task, words, gold), words, gold, N_FOLDS)

        key = digest(gold.without(gold.columns.keys() - {"form", "dep", *TAG_COLUMNS}))
        parsed = self.training.jackknife(parser.fingerprint, key, parse_folds)
        columns = {name: parsed[name] for name in ("dep", *TAG_COLUMNS) if name in parsed.columns}
        assert parsed.heads is not None
        return references.bare().with_columns(columns).with_heads(parsed.heads)

    def _parser_input(self, taggers: Sequence[ComponentState], references: References) -> Words:
        if not taggers:
            return references.bare()
        tags = useful_tags(references.gold, TAG_COLUMNS)
        return self.jackknifed_tags(taggers[0], references, tags)


def _has_trees(gold: Words) -> bool:
    return bool(gold["dep"].known().mean() > 0.5)


def _predicted(upstream: Sequence[ComponentState], references: References) -> Words:
    needed = {*references.features, *(f for each in upstream for f in each.task.user_features)}
    words = references.with_features(sorted(needed)).bare()
    for state in upstream:
        words = state.task.predict(words)
    return words


def _quick_parser(parser: Task, words: Words, gold: Words) -> Task:
    """A parser that is cheap to train five times. It borrows templates where it can."""
    from ..tasks.parsing.parser import Parser, make_parser

    quick = make_parser(algorithm=QUICK_PARSER, seed=parser.settings.seed)
    quick.word_clusters = parser.word_clusters
    for each in (parser, *parser.subtasks.values()):
        options = each.options
        if (
            isinstance(each, Parser)
            and (options.get("algorithm"), each.extra_columns)
            == (QUICK_PARSER, quick.extra_columns)
            and options.get("direction", "left-to-right") == "left-to-right"
        ):
            quick.given_templates = each.templates
    quick.design(words, gold)
    return quick
