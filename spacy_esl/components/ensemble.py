"""The component `esl_ensemble`."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from threading import Lock
from typing import Any, cast

import srsly
from spacy.language import Language
from spacy.training import Example
from thinc.api import Model

from .._util.arrays import Ints
from ..errors import EslError, ModelError
from ..extensions import HEAD_CONFIDENCE
from ..tasks.ensemble.ensemble import REPAIRED, Dev, Ensemble, Spread
from ..tasks.ensemble.members import PretrainedMember, name_members, without_paths
from ..tasks.training import EpochReport
from ..tasks.words import Words
from .base.batch import Batch
from .base.dev_statistics import NO_DEV, uncalibrated
from .base.examples import References, TrainingData
from .base.pretrained import find_pipeline
from .base.state import ComponentState, Upstream
from .parser import ParserPipe
from .pretrained_members import add_requirements, load_member, member_folder

# A parser's settings that only the whole ensemble can have.
COMPONENT_SETTINGS = {
    "model",
    "features",
    "overwrite",
    "pretrained",
    "n_threads",
    "train_tags",
    "confidence",
}


class _RepairCounts:
    """Safe to add to from several threads. A pickled copy starts again from zero."""

    def __init__(self) -> None:
        self.n_sentences = self.n_repaired = 0
        self._lock = Lock()

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return _RepairCounts, ()

    def add(self, repaired: Ints) -> None:
        with self._lock:
            self.n_sentences += len(repaired)
            self.n_repaired += int(repaired.sum())


class EnsemblePipe(ParserPipe):
    """Sets `token.head` and `token.dep_` by the vote of several parsers."""

    factory = "esl_ensemble"
    explainer = "spacy_esl.inspection.votes:VoteInspector"
    trained_by_default = False
    task_type = Ensemble
    spread: Spread | None = None  # Set by `train_pipeline`, to train the members on a cluster.

    def __init__(self, nlp: Language, name: str, model: Model, **settings: Any) -> None:
        super().__init__(nlp, name, model, **settings)
        self._repairs = _RepairCounts()
        known = {*nlp.get_factory_meta(ParserPipe.factory).default_config, *self.options}  # type: ignore[misc]
        _check_settings(self.cfg["members"], known - COMPONENT_SETTINGS)
        if self.pretrained is not None and Path(self.pretrained).exists():
            meta = srsly.read_json(find_pipeline(self.pretrained) / "meta.json")
            add_requirements(nlp, meta.get("requirements", ()))

    def make_task(self) -> Ensemble:
        settings = {name: value for name, value in self.cfg.items() if name != "train_tags"}
        settings["members"] = without_paths(settings["members"])
        ensemble = Ensemble(**self.options, **settings)
        ensemble.add_trainable_members()
        return ensemble

    def source_folders(self) -> list[Path]:
        members = name_members(self.cfg["members"]).values()
        own = [member_folder(member["pipeline"]) for member in members if "pipeline" in member]
        return [*super().source_folders(), *own]

    @property
    def weights(self) -> dict[str, float]:
        """The members that vote, in the order that breaks ties, and the weight of each."""
        voting = self._ensemble.voting
        return dict(zip(voting.voters, voting.weights, strict=True))

    @property
    def dev_scores(self) -> dict[str, Any]:
        """Under "members", each one's scores, chosen or not. Under "ensemble", the vote's."""
        return (self._ensemble.facts.dev or {}) if self._ensemble.voting.calibration else {}

    @property
    def repair_rate(self) -> float:
        """Of the sentences parsed since loading, the share whose majority was not a tree."""
        return self._repairs.n_repaired / max(self._repairs.n_sentences, 1)

    @contextmanager
    def alone(self, member: str) -> Iterator[None]:
        """Within this block, one member parses by itself."""
        if member not in self.weights:
            raise EslError(f"{member!r} is not among the voters, {list(self.weights)}.")
        state, confidence = self.state, self.confidence
        self.model.attrs["state"] = replace(state, task=self._ensemble.with_one_voter(member))
        self.confidence = False
        try:
            yield
        finally:
            self.model.attrs["state"], self.confidence = state, confidence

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
        """Load the trained members and set up the others.

        spaCy's loop shows a component no dev data, so `dev` names a corpus. Whenever the ensemble
        is then used or saved after an update, it first chooses and weighs its members anew.
        """
        if self.pretrained is not None:
            return
        examples = self.read_dev(dev) if dev else []
        super().initialize(
            get_examples, nlp=nlp, labels=labels, vectors=vectors, unlabelled=unlabelled
        )
        if examples:
            self._ensemble.get_dev = lambda: self._dev(examples)

    def prepare(
        self, state: ComponentState, references: References, nlp: Language | None
    ) -> TrainingData:
        ensemble = cast(Ensemble, state.task)
        ensemble.spread, self.spread = self.spread, None
        given = name_members(self.cfg["members"]).values()
        pipelines = {
            name: load_member(member["pipeline"], self.lang)
            for name, member in zip(ensemble.plan, given, strict=True)
            if "pipeline" in member
        }
        for name, pipeline in pipelines.items():
            ensemble.add_pretrained_member(name, PretrainedMember(pipeline.parser))
            self.credits.append(pipeline.credit)
            if nlp is not None:
                add_requirements(nlp, pipeline.requirements)
        ensemble.check_labels(references.gold)

        # What a member brings need not be trained again.
        with_tagger = next((pipeline for pipeline in pipelines.values() if pipeline.tagger), None)
        if with_tagger and with_tagger.tagger and self.cfg["train_tags"] == "jackknife":
            state.senter, state.upstream = (
                with_tagger.senter,
                Upstream(private=[with_tagger.tagger]),
            )
        elif pipelines and not references.gold.has("dep"):
            state.senter = next(iter(pipelines.values())).senter
        if ensemble.trainable:
            data = super().prepare(state, references, nlp)
        else:
            self.prepare_preprocessing(state, references, nlp)
            data = TrainingData(references.bare(), references.gold)

        shared = next(iter(self.upstream_models(state)), None)
        ensemble.facts.reads = list(shared.task.writes) if shared else []
        for name, pipeline in pipelines.items():
            own = pipeline.tagger
            if own and not (shared and shared.fingerprint == own.fingerprint):
                ensemble.add_pretrained_member(
                    name, PretrainedMember(pipeline.parser, own.task, own.fingerprint)
                )
        return data

    def fit(
        self, dev: Iterable[Example] = (), report: EpochReport | None = None
    ) -> dict[str, float]:
        """Train the members, then choose and weigh them on `dev`."""
        from ..inspection.trees import readable_trees

        state, ensemble, dev = self.state, self._ensemble, self.choose_dev(dev)
        if self.training.data is None:
            raise ModelError(f"Call initialize on {self.name!r} before fit.")
        held_out = self._dev(dev) if dev else ensemble.get_dev and ensemble.get_dev()
        if not held_out:
            self._note_missing_dev()
        data, self.training.data = self.training.data, None
        scores = ensemble.train(data.words, data.gold, held_out, report or (lambda *_: None))
        # Members that were trained elsewhere have only now brought their trees.
        state.trees = readable_trees(ensemble, data.words) or state.trees
        shown = TrainingData(*held_out) if held_out else data
        state.statistics = self.measure(shown, calibrate=False)
        return scores

    def update(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, float]:
        if self.training.data is not None and not self._ensemble.get_dev:
            self._note_missing_dev()
        return super().update(examples, **kwargs)

    def add_confidence(self, words: Words, predicted: Words) -> Words:
        """A vote that was tuned on dev has its confidence already, unless calibrated since."""
        statistics = self.statistics
        if HEAD_CONFIDENCE in predicted.numbers and not (statistics and statistics.confidence):
            return predicted
        return super().add_confidence(words, predicted)

    def write(self, batch: Batch, words: Words) -> None:
        if len(words):
            self._repairs.add(words.numbers[REPAIRED][words.bounds[:-1]])
        super().write(batch, words if self.confidence else words.without([HEAD_CONFIDENCE]))

    @property
    def _ensemble(self) -> Ensemble:
        return cast(Ensemble, self.state.task)

    def _dev(self, examples: list[Example]) -> Dev:
        data = self.dev_data(examples)
        return data.words, data.gold

    def _note_missing_dev(self) -> None:
        if self.confidence:
            raise uncalibrated(self.name)
        if self.cfg["choose"] or self.cfg["weights"] in ("member", "pos"):
            warnings.warn(
                f"{self.name} has no dev data, so it keeps all its members and learns no weights. "
                + NO_DEV % self.name,
                stacklevel=3,
            )


def _check_settings(members: list[Any], known: set[str]) -> None:
    for name, member in name_members(members).items():
        if unknown := set(member) - known - {"pipeline"}:
            raise EslError(
                f"The member {name!r} cannot have the setting {min(unknown)!r}. "
                f"Choose from {', '.join(sorted(known))}."
            )
