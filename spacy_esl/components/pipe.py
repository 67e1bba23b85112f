"""A component: what it declares, and training under either loop."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial, reduce
from itertools import islice
from pathlib import Path
from typing import Any, ClassVar, Literal

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import get_lang_class
from spacy.vocab import create_vocab
from thinc.api import Model

from ..errors import EslError, ModelError
from ..learn import shuffled_epoch
from ..tasks.features.tags import useful_tags
from ..tasks.silver import gold_teaches
from ..tasks.task import Task
from ..tasks.training import EpochReport, train
from ..tasks.word_clusters.table import WordClusters
from ..tasks.words import NO_FEATURES, Column, Words
from ..tokenizing import blank_language
from .base.analysis import digest, table_digests
from .base.attributes import ATTRIBUTES
from .base.examples import References, TrainingData, by_kind
from .base.predicting_pipe import PredictingPipe
from .base.state import ComponentState
from .base.training_cache import TrainingCache
from .base.user_features import CLUSTERS_FEATURE, column_names

STREAMED_SAMPLE = 100  # The Examples that spaCy initializes with when `max_epochs` is -1.


class EslPipe(PredictingPipe):
    """A subclass makes its task, says what that trains on, and writes its results.

    Its declarations are all that training, evaluation, annotation and explanation know of it:

    - `scope`: whether it may be given one sentence at a time, or needs whole documents.
    - `requires`, `assigns`: the attributes that it reads and sets, by spaCy's names, such as
      "token.tag" or "token._.subject". `assigns` is by default that of its factory.
    - `scores`: the title of each score, by name. Unless all are standard ones, they come from
      the task's `score`. With `scored_on_text` they come from the component's `score` of raw
      text, and reports quote its `matching_rule`.
    - `trained_by_default`: whether `train`, given no components, adds it if it `can_learn`.
    - `reads_word_clusters`: whether its task is given the pipeline's, if there are any. The
      `features` setting may ask for them too.
    - `output_settings`: the settings that say where its results go, which `distill` copies.
    - `explainer`: an `Inspector` class, or the "module:name" of one, for explanations and
      confidence. A function from the task to an `Inspector` will also do.
    """

    scope: ClassVar[Literal["sentence", "document"]] = "sentence"
    requires: ClassVar[Sequence[str]] = ("token.is_sent_start",)
    assigns: Sequence[str] = ()
    scores: ClassVar[Mapping[str, str]] = {}
    scored_on_text: ClassVar[bool] = False
    matching_rule: ClassVar[str] = ""
    trained_by_default: ClassVar[bool] = False
    reads_word_clusters: bool = False
    output_settings: ClassVar[Sequence[str]] = ()
    # Whether `update` should see sentences as `prepare` did, for instance with jackknifed tags.
    reuses_training_data: ClassVar[bool] = False

    def __init__(
        self,
        nlp: Language,
        name: str,
        model: Model,
        *,
        templates: str | Sequence[str] = "efi",
        features: Sequence[str] = (),
        overwrite: bool = True,
        pretrained: str | None = None,
        n_threads: int = 1,
        confidence: bool = False,
        **settings: Any,
    ) -> None:
        if n_threads < 1:
            raise EslError(f"n_threads must be 1 or more, not {n_threads}.")
        super().__init__(nlp, name, model, pretrained, **settings)
        if not self.assigns and nlp.has_factory(self.factory):
            self.assigns = tuple(nlp.get_factory_meta(self.factory).assigns)
        self.overwrite = overwrite
        self.n_threads = n_threads
        self.confidence = confidence
        if CLUSTERS_FEATURE in features:
            self.reads_word_clusters = True
        self.options = {
            **model.attrs["options"],
            "templates": templates if isinstance(templates, str) else list(templates),
            "features": column_names([name for name in features if name != CLUSTERS_FEATURE]),
        }
        self.make_task()  # So that a bad setting fails now, and not after reading a corpus.

    def make_task(self) -> Task:
        """An untrained task with this component's settings."""
        raise NotImplementedError

    def prepare(
        self, state: ComponentState, references: References, nlp: Language | None
    ) -> TrainingData:
        """Complete a new state around its task, and return what the task should train on."""
        raise NotImplementedError

    def training_data(self, references: References) -> TrainingData:
        """What the task should make of sentences that `prepare` did not see."""
        raise NotImplementedError

    def corpus_data(self, references: References) -> TrainingData:
        """As `training_data`, for a whole corpus and not just a batch of one."""
        return self.training_data(references)

    def references(self, examples: Iterable[Example], features: Sequence[str]) -> References:
        """The gold words. A subclass adds any annotation that is not on tokens."""
        return References(examples, features)

    def is_annotated(self, reference: Doc) -> bool:
        """Whether `update` should learn from it. Tokens mark their own gaps, but spans cannot."""
        return bool(reference.text.strip())

    @property
    def answer_columns(self) -> Sequence[str]:
        """The annotation of the gold words that it learns from."""
        return (self.state.task if self.is_initialized else self.make_task()).writes

    def can_learn(self, examples: Iterable[Example]) -> bool:
        """Whether any of these Examples has annotation for it to learn, or to be judged by."""
        annotated = [example for example in examples if self.is_annotated(example.reference)]
        if not annotated:
            return False
        return any(map(self.references(annotated, ()).gold.has, self.answer_columns))

    def is_wanted(self, examples: Sequence[Example]) -> bool:
        """Whether to train it on this corpus, if no components are named."""
        return self.trained_by_default and self.can_learn(examples)

    def vector_targets(self, gold: Words) -> dict[str, Column]:
        """By name, the labels that a word's vector should predict. Each gives `predicted_codes`."""
        names = [name for name in useful_tags(gold) if name != "morph"]
        tags = reduce(Column.join, (gold[name] for name in names)) if names else None
        return {"tag": tags.where(gold[names[0]].known())} if tags else {}

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: dict[str, Any] | None = None,
        dev: str | Path | None = None,
        vectors: str | Path | None = None,
        unlabelled: str | Path | None = None,
    ) -> None:
        """Induce the templates and start from blank weights. Pretrained weights are kept.

        spaCy's loop shows a component no dev data, so `dev` names a corpus to calibrate on.
        `labels` may have "templates", "word_clusters", the "usage" of words in unlabelled text, and
        "facts" that the task should start with.
        Word clusters are otherwise made from `vectors` or from `unlabelled` text, or else are
        those of an earlier component.
        """
        from ..inspection.trees import readable_trees
        from ..tasks.features.usage import Usage

        if self.pretrained is not None:
            return
        earlier = self.earlier_components(nlp)
        self.training = TrainingCache(jackknifed=earlier[0].training.jackknifed if earlier else {})
        task = self.make_task()
        task.given_templates = (labels or {}).get("templates", {})
        if facts := (labels or {}).get("facts"):
            task.update_facts(**facts)
        if usage := (labels or {}).get("usage"):
            task.given_usage = Usage.from_facts(usage)
        examples = get_examples()
        references = self.references(examples, task.user_features)
        if isinstance(examples, islice) and len(references.examples) == STREAMED_SAMPLE:
            warnings.warn(
                f"{self.name} is inducing its templates from only {STREAMED_SAMPLE} Examples. "
                "With max_epochs = -1, spaCy passes no more: set it to 0 or above.",
                stacklevel=2,
            )
        if vectors is not None or unlabelled is not None:
            task.word_clusters = self._make_word_clusters(references, nlp, vectors, unlabelled)
        elif self.reads_word_clusters:
            inherited = (each.state.task.word_clusters for each in reversed(earlier))
            given = (labels or {}).get("word_clusters")
            task.word_clusters = given or next(filter(None, inherited), None)
        options = repr(sorted(task.options.items()))
        fingerprint = digest(references.gold, self.factory, options, *table_digests(task))
        state = ComponentState(task, self.lang, fingerprint.hex(), folds_forms=True)
        data = self.prepare(state, references, nlp)
        words = task.jackknife_inputs(data.words, data.gold)
        data = replace(data, words=words, given=(*data.given, *task.user_features))
        task.design(data.words, data.gold)
        if dev:
            self.training.get_dev = partial(self.dev_data, self.read_dev(dev))
        # A sentence that comes again with other answers may have new labels.
        self.training.data = replace(data, given=(*data.given, *task.writes))
        self.model.attrs["state"] = state
        state.trees = readable_trees(task, data.words, self.inspector)

    def _make_word_clusters(
        self,
        references: References,
        nlp: Language | None,
        vectors: str | Path | None,
        unlabelled: str | Path | None,
    ) -> WordClusters:
        """A table for this component, and for the later ones that will take it."""
        from .base.word_clusters import load_vectors, make_word_clusters

        if not self.reads_word_clusters:
            raise EslError(f"{self.name} reads no word clusters: give them to a later component.")
        pipeline = [each for _, each in nlp.pipeline] if nlp else []
        later = pipeline[pipeline.index(self) + 1 :] if self in pipeline else []
        readers = [each for each in later if isinstance(each, EslPipe) and each.reads_word_clusters]
        loaded = load_vectors(nlp or blank_language(self.lang), vectors, unlabelled)
        return make_word_clusters(loaded, [self, *readers], references.examples)

    def resume(self, examples: Iterable[Example], epochs: int | None = None) -> bool:
        """In place of `initialize`: keep the weights, and have `fit` continue on these Examples.

        Returns whether they have anything for this component to learn.
        """
        task = self.state.task
        references = self.references(examples, task.user_features)
        if not any(map(references.gold.has, task.writes)):
            return False
        for each in (task, *task.subtasks.values()):
            each.settings = each.settings.updated({"epochs": epochs})
        self.training.data = None
        self.training.data = self._take_in(references, self.corpus_data)
        return True

    def earlier_components(self, nlp: Language | None) -> list["EslPipe"]:
        """The initialized components of this package before this one, frozen ones included."""
        if nlp is None or self.name not in nlp.component_names:
            return []
        earlier = [each for _, each in nlp.components[: nlp.component_names.index(self.name)]]
        return [each for each in earlier if isinstance(each, EslPipe) and each.is_initialized]

    def read_dev(self, path: str | Path) -> list[Example]:
        """The Examples, in a vocab of their own, so that their strings are not saved."""
        from ..corpus import read_docs

        vocab = create_vocab(self.lang, get_lang_class(self.lang).Defaults)
        return [Example(doc, doc) for doc in read_docs(path, vocab)]

    def dev_data(self, examples: Iterable[Example]) -> TrainingData:
        return self.corpus_data(self.references(examples, self.state.task.user_features))

    def choose_dev(self, dev: Iterable[Example]) -> list[Example]:
        """The gold Examples, unless the gold has nothing for it to learn or to be judged by."""
        (gold, silver), data = by_kind(dev), self.training.data
        if not (silver and data) or gold_teaches(data.gold, self.answer_columns):
            return gold
        return gold if self.can_learn(gold) else silver

    def fit(
        self, dev: Iterable[Example] = (), report: EpochReport | None = None
    ) -> dict[str, float]:
        """Train on all that `initialize` saw. Keep the best epoch on `dev`, and give its scores."""
        state, dev = self.state, self.choose_dev(dev)
        if self.training.data is None:
            raise ModelError(f"Call initialize on {self.name!r} before fit.")
        if dev and not self.can_learn(dev):  # Every epoch would score zero.
            warnings.warn(
                f"The dev data has nothing for {self.name} to find, so it trains without any.",
                stacklevel=2,
            )
            dev = []
        held_out = self.dev_data(dev) if dev else None
        words, gold = self.training.data.words, self.training.data.gold
        best = train(
            state.task, words, gold, (held_out.words, held_out.gold) if held_out else None, report
        )
        state.statistics = self.measure(held_out or self.training.data, calibrate=bool(dev))
        self.training.data = self.training.get_dev = None
        return best

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: object = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        """One pass over a batch. The loss is its number of wrong parts."""
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        state = self.state
        examples = [eg for eg in examples if self.is_annotated(eg.reference)]
        if not examples:
            return losses
        references = self.references(examples, state.task.user_features)
        gold = self.read_context(references.batch, references.gold)
        words = self.training.data.look_up(gold) if self.training.data else None
        if words is None:
            data = self._take_in(references, self.training_data)
        elif self.reuses_training_data:
            data = TrainingData(words, gold)
        else:
            data = self.training_data(references)
        key = digest(data.gold, state.fingerprint)
        state.statistics = None  # They held for other weights.
        random = np.random.default_rng([state.task.settings.seed, *key])
        losses[self.name] += shuffled_epoch(state.task.problems(data.words, data.gold), random)
        return losses

    def _take_in(
        self, references: References, make_data: Callable[[References], TrainingData]
    ) -> TrainingData:
        """Sentences that `initialize` did not see, whose words and labels the task takes in."""
        state = self.state
        if self.training.data is None:
            self.follow_upstream(state)
            state.folds_forms = True  # As the references are.
            state.fingerprint = digest(references.gold, state.fingerprint).hex()
        data = make_data(references)
        state.task.extend(data.words, data.gold)
        self._warn_of_new_labels(references.gold)
        return data

    def _warn_of_new_labels(self, gold: Words) -> None:
        labelled = {name for name, each in ATTRIBUTES.items() if each.of_whitespace is not None}
        columns = labelled.intersection(self.state.task.writes)
        gold = gold.with_columns({"dep": gold["dep"].where(np.asarray(gold.heads != 0))})
        met = {label for name in columns for label in gold[name].counts()}
        if new := sorted(met - {*self.state.task.label_names, NO_FEATURES}):
            warnings.warn(
                f"{self.name} cannot learn labels that it was not initialized with, such as "
                f"{new[0]!r}. To add them, train afresh on all the data.",
                stacklevel=4,
            )

    def finish_update(self, sgd: object) -> None:
        """The perceptron has already stepped."""

    @contextmanager
    def use_params(self, params: object) -> Iterator[None]:
        """Predictions always use averaged weights."""
        yield
