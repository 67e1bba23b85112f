"""The component `esl_ensemble`."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any, cast

import srsly
from spacy.language import Language
from spacy.training import Example
from thinc.api import Model

from ..errors import EslError, ModelError
from ..extensions import HEAD_CONFIDENCE
from ..tasks.ensemble.ensemble import Dev, Ensemble, Spread
from ..tasks.ensemble.members import Guest, name_members, without_paths
from ..tasks.ensemble.rules import plain_rules
from ..tasks.training import EpochReport
from ..tasks.words import Words
from .base.batch import Batch
from .base.dev_statistics import NO_DEV, uncalibrated
from .base.examples import References, TrainingData
from .base.pretrained import find_pipeline
from .base.state import ComponentState, Upstream
from .guests import add_requirements, load_visitor, member_folder
from .parser import ParserPipe

# A parser's settings that only the whole ensemble can have.
COMPONENT_SETTINGS = (
    *("model", "features", "overwrite", "pretrained"),
    *("n_threads", "train_tags", "confidence"),
)


class EnsemblePipe(ParserPipe):
    """Sets `token.head` and `token.dep_` by the vote of several parsers."""

    factory = "esl_ensemble"
    explainer = "spacy_esl.inspection.votes:VoteInspector"
    trained_by_default = False
    task_type = Ensemble
    spread: Spread | None = None  # Set by `train_pipeline`, to train the members on a cluster.

    def __init__(self, nlp: Language, name: str, model: Model, **settings: Any) -> None:
        super().__init__(nlp, name, model, **settings)
        known = {*nlp.get_factory_meta(ParserPipe.factory).default_config, *self.options}  # type: ignore[misc]
        _check_settings(self.cfg["members"], known - set(COMPONENT_SETTINGS))
        if self.pretrained is not None and Path(self.pretrained).exists():
            meta = srsly.read_json(find_pipeline(self.pretrained) / "meta.json")
            add_requirements(nlp, meta.get("requirements", ()))

    def make_task(self) -> Ensemble:
        settings = {name: value for name, value in self.cfg.items() if name != "train_tags"}
        settings["members"] = without_paths(settings["members"])
        ensemble = Ensemble(**self.options, **settings)
        ensemble.enrol()
        ensemble.spread, self.spread = self.spread, None
        return ensemble

    def source_folders(self) -> list[Path]:
        members = name_members(self.cfg["members"]).values()
        own = [member_folder(member["pipeline"]) for member in members if "pipeline" in member]
        return [*super().source_folders(), *own]

    @property
    def weights(self) -> dict[str, float]:
        """The members that vote, in the order that breaks ties, and the weight of each."""
        rules = self._ensemble.rules
        return dict(zip(rules.voters, rules.weights, strict=True))

    @property
    def dev_scores(self) -> dict[str, Any]:
        """Under "members", each one's scores, chosen or not. Under "ensemble", the vote's."""
        return self._ensemble.facts["dev"] if self._ensemble.rules.calibration else {}

    @property
    def repair_rate(self) -> float:
        """Of the sentences parsed since loading, the share whose majority was not a tree."""
        return self._ensemble.n_repaired / max(self._ensemble.n_sentences, 1)

    @contextmanager
    def alone(self, member: str) -> Iterator[None]:
        """Within this block, one member parses by itself."""
        if member not in self.weights:
            raise EslError(f"{member!r} is not among the voters, {list(self.weights)}.")
        facts, confidence = self._ensemble.facts, self.confidence
        rules = facts["rules"]
        facts["rules"], self.confidence = asdict(plain_rules([member], "none")), False
        try:
            yield
        finally:
            facts["rules"], self.confidence = rules, confidence

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: dict[str, Any] | None = None,
        dev: str | Path | None = None,
    ) -> None:
        """Load the trained members and set up the others.

        spaCy's loop shows a component no dev data, so `dev` names a corpus. Whenever the ensemble
        is then used or saved after an update, it first chooses and weighs its members anew.
        """
        if self.pretrained is not None:
            return
        examples = self.read_dev(dev) if dev else []
        super().initialize(get_examples, nlp=nlp, labels=labels)
        if examples:
            self._ensemble.get_dev = lambda: self._dev(examples)

    def prepare(
        self, state: ComponentState, references: References, nlp: Language | None
    ) -> TrainingData:
        ensemble = cast(Ensemble, state.task)
        given = name_members(self.cfg["members"]).values()
        visitors = {
            name: load_visitor(member["pipeline"], self.lang)
            for name, member in zip(ensemble.plan, given, strict=True)
            if "pipeline" in member
        }
        for name, visitor in visitors.items():
            ensemble.admit(name, Guest(visitor.parser))
            if nlp is not None:
                add_requirements(nlp, visitor.requirements)
        ensemble.check_labels(references.gold)

        # What a member brings need not be trained again.
        lender = next((visitor for visitor in visitors.values() if visitor.tagger), None)
        if lender and lender.tagger and self.cfg["train_tags"] == "jackknife":
            state.senter, state.upstream = lender.senter, Upstream(private=[lender.tagger])
        elif visitors and not references.gold.has("dep"):
            state.senter = next(iter(visitors.values())).senter
        if ensemble.pupils:
            data = super().prepare(state, references, nlp)
        else:
            self.prepare_preprocessing(state, references, nlp)
            data = TrainingData(references.bare(), references.gold)

        shared = next(iter(self.upstream_models(state)), None)
        ensemble.facts["reads"] = list(shared.task.writes) if shared else []
        for name, visitor in visitors.items():
            own = visitor.tagger
            if own and not (shared and shared.fingerprint == own.fingerprint):
                ensemble.admit(name, Guest(visitor.parser, own.task, own.fingerprint))
        return data

    def fit(
        self, dev: Iterable[Example] = (), report: EpochReport | None = None
    ) -> dict[str, float]:
        """Train the members, then choose and weigh them on `dev`."""
        from ..inspection.trees import readable_trees

        state, ensemble, dev = self.state, self._ensemble, list(dev)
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
        if HEAD_CONFIDENCE in predicted.columns and not (statistics and statistics.confidence):
            return predicted
        return super().add_confidence(words, predicted)

    def write(self, batch: Batch, words: Words) -> None:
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
