"""What all tasks share: their life cycle, their models and their saved state."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING, Any, ClassVar

from ..errors import EslError, ModelError
from ..learn import Choices, LinearModel, Problem, Settings, Template, find_templates
from ..learn.templates import format_template, parse_template
from ..learn.tree_summary import TreeSummary, summarize_tree
from .word_clusters.table import WordClusters
from .words import NO_FEATURES, Words

if TYPE_CHECKING:
    from .features.usage import Usage

# The name under which each task of this package is saved, and where it lives, so that a model
# imports only what it needs. A name never changes. Any other task is known once it is defined.
KINDS = {
    "senter": "segmentation.senter:Senter",
    "tokenizer": "segmentation.tokenizer:Tokenizer",
    "contractions": "segmentation.listed_contractions:ListedContractions",
    "edit-contractions": "segmentation.contractions:Contractions",
    "tag-layer": "tagging.layer:TagLayer",
    "tagger": "tagging.tagger:Tagger",
    "lemmatizer": "lemmatization.lemmatizer:Lemmatizer",
    "chunker": "chunking.chunker:Chunker",
    "segment-chunker": "chunking.semi_markov:SegmentChunker",
    "recogniser": "entities.recogniser:Recogniser",
    "graph-parser": "parsing.graph.parser:GraphParser",
    "relations": "parsing.labeller:Relations",
    "transition-parser": "parsing.transition.parser:TransitionParser",
    "ensemble": "ensemble.ensemble:Ensemble",
    "coref": "coref.resolver:Resolver",
    "quoter": "quotes.quoter:Quoter",
}
_defined: dict[str, type["Task"]] = {}


class Task(ABC):
    """Learns to add annotation to words.

    All that a task knows is in `options`, `facts`, `models`, `subtasks` and the `word_clusters`
    that it shares, so it needs no code for saving.
    `options` override the `defaults`; "features" lists the user's own columns.
    `facts` is the fitted state other than weights, such as labels and lexicons. It is plain data,
    in a dict or in the dataclass `facts_type`, whose field names are its keys in a saved model.
    """

    kind: ClassVar[str]
    defaults: ClassVar[Settings] = Settings()
    facts_type: ClassVar[type] = dict
    fewest_epochs: ClassVar[int] = 1  # Before dev scores may choose one.

    def __init_subclass__(cls) -> None:
        if "kind" in vars(cls):
            if cls.kind in KINDS and not cls.__module__.startswith(f"{__package__}."):
                raise EslError(f"{cls.__name__} needs a kind of its own: {cls.kind!r} is taken.")
            _defined[cls.kind] = cls

    def __init__(self, **options: Any) -> None:
        self.options = {name: value for name, value in options.items() if value is not None}
        self.settings = self.defaults.updated(self.options)
        self.facts: Any = self.facts_type()
        self._saved_keys: list[str] = []  # Of the facts as loaded, to be saved in that order.
        self.models: dict[str, LinearModel] = {}
        self.subtasks: dict[str, Task] = {}
        # Templates by model, with a "subtask/" before those of subtasks. Any found here
        # before `design` are not induced again.
        self.given_templates: dict[str, list[str]] = {}
        self.given_usage: Usage | None = None  # From unlabelled text, for `design` to keep.
        self.word_clusters: WordClusters | None = None  # Given before `design`, and kept.
        self.tree_summaries: dict[str, TreeSummary | None] = {}  # Of induction's trees.

    def jackknife_inputs(self, words: Words, gold: Words) -> Words:
        """The training words, with any columns that `predict` would first add to new text."""
        return words

    @abstractmethod
    def design(self, words: Words, gold: Words) -> None:
        """Collect the facts, induce the templates and set up untrained models."""

    def extend(self, words: Words, gold: Words) -> None:  # noqa: B027
        """Before training on sentences that `design` did not see, take in their new labels.

        Templates stay, and so does the meaning of every weight. Given the same sentences again,
        it changes nothing.
        """

    @abstractmethod
    def problems(self, words: Words, gold: Words) -> list[Problem]:
        """What to learn from, whether these are all the training sentences or one batch."""

    def fit_thresholds(self, words: Words, gold: Words) -> bool:
        """Once trained, fit any thresholds to held-out words. Returns whether there are any."""
        return False

    @abstractmethod
    def predict(self, words: Words) -> Words:
        """The words with this task's annotation. Any of it that they have already is kept."""

    @abstractmethod
    def score(self, predicted: Words, gold: Words) -> dict[str, float]:
        """Fractions right. Training keeps the epoch with the best sum."""

    @property
    @abstractmethod
    def writes(self) -> Sequence[str]:
        """The columns that `predict` fills."""

    @property
    def reads(self) -> Sequence[str]:
        """The columns of other components that `predict` needs."""
        facts = self.facts
        return (facts.get("reads") if type(facts) is dict else getattr(facts, "reads", ())) or ()

    @property
    def label_names(self) -> list[str]:
        """The labels that this task and its subtasks can predict."""
        labels = self._facts_by_name().get("labels") or ()
        own = [name for label in labels for name in label.split("\t")]
        inner = [name for subtask in self.subtasks.values() for name in subtask.label_names]
        return [name for name in dict.fromkeys(own + inner) if name != NO_FEATURES]

    @property
    def user_features(self) -> list[str]:
        return list(self.options.get("features", ()))

    @property
    def code_features(self) -> list[str]:
        """The attributes that the word clusters give."""
        return list(self.word_clusters.names) if self.word_clusters else []

    @property
    def extra_features(self) -> list[str]:
        """The attributes that a task offers to induction besides its own."""
        return self.user_features + self.code_features

    def with_codes(self, words: Words) -> Words:
        """The words with the attributes that `code_features` names."""
        if self.word_clusters is None:
            return words
        return words.with_numbers(self.word_clusters.codes(words["form"]))

    def all_word_clusters(self) -> Iterator[WordClusters]:
        if self.word_clusters:
            yield self.word_clusters
        for subtask in self.subtasks.values():
            yield from subtask.all_word_clusters()

    def all_models(self, prefix: str = "") -> Iterator[tuple[str, LinearModel]]:
        yield from ((prefix + name, model) for name, model in self.models.items())
        for name, subtask in self.subtasks.items():
            yield from subtask.all_models(f"{prefix}{name}/")

    @property
    def templates(self) -> dict[str, list[str]]:
        return {
            name: list(map(format_template, model.templates)) for name, model in self.all_models()
        }

    def blank(self, **changes: Any) -> "Task":
        """An untrained copy, such as a fold model, that will reuse this task's templates."""
        copy = type(self)(**self.options | changes)
        copy.given_templates = self.templates or self.given_templates
        copy.given_usage, copy.word_clusters = self.given_usage, self.word_clusters
        return copy

    def add_subtask(self, name: str, subtask: "Task") -> "Task":
        subtask.given_templates = {
            path.partition("/")[2]: templates
            for path, templates in self.given_templates.items()
            if path.startswith(f"{name}/")
        }
        subtask.given_usage, subtask.word_clusters = self.given_usage, self.word_clusters
        self.subtasks[name] = subtask
        return subtask

    def induce(
        self,
        name: str,
        choices: Callable[[], Choices],
        settings: Settings,
        **limits: Any,
    ) -> list[Template]:
        """A model's templates: those given, or else found from the choices."""
        if name in self.given_templates:
            return list(map(parse_template, self.given_templates[name]))
        dataset = choices()
        if settings.templates in ("efi", "efi-plain"):
            self.tree_summaries[name] = summarize_tree(dataset, limits.get("among"))
        return find_templates(dataset, settings, **limits)

    def add_model(
        self,
        name: str,
        features: Sequence[str],
        templates: Sequence[Template],
        n_labels: int,
        n_choices: int,
    ) -> LinearModel:
        """An untrained model over just those of the features that its templates use."""
        templates = templates_within(features, templates)
        used = features_used(features, templates)
        self.models[name] = LinearModel.blank(used, templates, n_labels, n_choices, self.settings)
        return self.models[name]

    def update_facts(self, **facts: Any) -> None:
        """Change some facts, and forget whatever was computed from the old ones."""
        self.facts = self.facts_type(**{**self._facts_by_name(), **facts})
        for name in list(vars(self)):
            if isinstance(getattr(type(self), name, None), cached_property):
                delattr(self, name)

    def to_state(self) -> dict[str, Any]:
        facts = {**dict.fromkeys(self._saved_keys), **self._facts_by_name()}
        return {
            "kind": self.kind,
            "options": self.options,
            "facts": {name: v for name, v in facts.items() if v is not None},
            "models": {name: model.to_state() for name, model in self.models.items()},
            "subtasks": {name: task.to_state() for name, task in self.subtasks.items()},
            **({"word_clusters": self.word_clusters.digest} if self.word_clusters else {}),
        }

    @staticmethod
    def from_state(state: Mapping[str, Any]) -> "Task":
        task = task_type(state["kind"])(**state["options"])
        task.facts, task._saved_keys = task.facts_type(**state["facts"]), list(state["facts"])
        if "word_clusters" in state:
            task.word_clusters = WordClusters.required(state["word_clusters"])
        for name, model in state["models"].items():
            task.models[name] = LinearModel.from_state(model, task.settings)
        task.subtasks = {name: Task.from_state(each) for name, each in state["subtasks"].items()}
        return task

    def _facts_by_name(self) -> Mapping[str, Any]:
        return self.facts if isinstance(self.facts, dict) else vars(self.facts)


def task_type(kind: str) -> type[Task]:
    """The class of a kind of task, whose module is imported only now."""
    if kind in KINDS:
        module, _, name = KINDS[kind].partition(":")
        return getattr(import_module(f".{module}", __package__), name)
    if kind not in _defined:
        raise ModelError(
            f"it holds the unknown task {kind!r}: import the code that defines it, "
            "or upgrade spacy-esl"
        )
    return _defined[kind]


def appended(old: Sequence[str], new: Iterable[str]) -> list[str]:
    """A list of labels with those that it lacked at the end, so that all keep their numbers."""
    return list(dict.fromkeys([*old, *new]))


def features_used(features: Sequence[str], templates: Sequence[Template]) -> list[str]:
    used = {name for template in templates for name in template}
    return [name for name in features if name in used]


def templates_within(features: Sequence[str], templates: Sequence[Template]) -> list[Template]:
    """The templates that name only these features.

    Templates given from another sample may name a tag or an inflection that this one lacks.
    """
    known = set(features)
    return [template for template in templates if known.issuperset(template)]
