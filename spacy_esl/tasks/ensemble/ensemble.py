"""The task that parses by its members' vote."""

from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from copy import copy
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from itertools import count
from threading import RLock
from typing import Any

import numpy as np

from ..._util.interrupts import Item, Result
from ..._util.parallel import on_threads
from ...decode.voting import check_method
from ...errors import CorpusError, EslError
from ...learn import Problem
from ..features.tags import TAG_COLUMNS
from ..parsing.parser import attachment_scores, make_parser, relabel
from ..parsing.presets import keep_preset
from ..task import Task
from ..training import EpochReport, train
from ..words import ROOT, UNKNOWN_HEAD, UNLABELLED, Words
from .ballots import Ballots, check_weights
from .members import PretrainedMember, name_members
from .schemes import find_clash, relations
from .selection import WEIGHTINGS, MemberSelection, VotingWeights, given_weights

OWN_OPTIONS = ("members", "method", "weights", "choose", "train_threads")
REPAIRED = "repaired"  # 1 for each word of a sentence whose majority was not a tree.

Dev = tuple[Words, Words]  # Words as the ensemble will meet them, and their gold.
Named = tuple[str, Task]
Spread = Callable[[Callable[[Named], Any], Iterable[Named]], Iterable[Any]]


@dataclass
class EnsembleFacts:
    reads: list[str] | None = None  # The tags of the tagger that members share.
    rules: dict[str, Any] | None = None  # The fields of `VotingWeights`.
    dev: dict[str, Any] | None = None  # The scores of "members" and of the "ensemble".
    # For each pretrained member that does not read the shared tags, the subtask that tags for it.
    taggers: dict[str, str] = field(default_factory=dict)


class Ensemble(Task):
    """Parses by the vote of members, which are either trainable or pretrained.

    Options other than `OWN_OPTIONS` go to every trainable member that does not set them itself.
    """

    kind = "ensemble"
    writes = ("dep",)
    facts_type = EnsembleFacts
    facts: EnsembleFacts

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.plan = name_members(options["members"])
        check_method(options["method"])
        weights = options["weights"]
        if not isinstance(weights, str):
            check_weights(weights, len(self.plan))
        elif weights not in WEIGHTINGS:
            raise EslError(f"weights must be {', '.join(WEIGHTINGS)} or a list, not {weights!r}.")
        if options["train_threads"] < 1:
            raise EslError(f"train_threads must be 1 or more, not {options['train_threads']}.")
        # While spaCy's loop trains the members, their weights are fitted again on this.
        self.get_dev: Callable[[], Dev] | None = None
        # Maps a job over members on other machines. With it, their design waits for `train`.
        self.spread: Spread | None = None
        self._is_stale = True
        self._lock = RLock()

    @property
    def members(self) -> dict[str, Task]:
        return {name: self.subtasks[name] for name in self.plan if name in self.subtasks}

    @property
    def trainable(self) -> dict[str, Task]:
        return {name: task for name, task in self.members.items() if "algorithm" in self.plan[name]}

    @property
    def voting(self) -> VotingWeights:
        with self._lock:
            if self.get_dev and self._is_stale:
                self.tune(*self.get_dev())
            return VotingWeights(**self.facts.rules or {})

    @property
    def reads(self) -> Sequence[str]:
        sharing = (task for name, task in self.members.items() if name not in self.facts.taggers)
        needed = {*super().reads, *(column for task in sharing for column in task.reads)}
        return [column for column in ("pos", "tag", "morph") if column in needed]  # Main first.

    @property
    def label_names(self) -> list[str]:
        names = (name for member in self.members.values() for name in member.label_names)
        return [name for name in dict.fromkeys(names) if name != ROOT]

    @property
    def user_features(self) -> list[str]:
        return sorted({name for task in self.subtasks.values() for name in task.user_features})

    def with_one_voter(self, name: str) -> "Ensemble":
        """A shallow copy in which this member parses by itself."""
        alone = copy(self)
        alone.facts = replace(self.facts, rules=asdict(given_weights([name], "none")))
        alone.get_dev = None
        return alone

    def add_trainable_members(self) -> None:
        """Make the members that are given by their algorithms, untrained."""
        shared = {name: value for name, value in self.options.items() if name not in OWN_OPTIONS}
        for name, member in self.plan.items():
            if "algorithm" in member:
                self.add_subtask(name, make_parser(**shared | member))

    def add_pretrained_member(self, name: str, member: PretrainedMember) -> None:
        self.subtasks[name] = member.parser
        if member.tagger:
            self.facts.taggers[name] = f"tagger {member.tagger_key}"
            self.subtasks[self.facts.taggers[name]] = member.tagger

    def check_labels(self, gold: Words) -> None:
        """Refuse members whose labels, or whose corpus's, follow different schemes."""
        corpus_labels = list(gold["dep"].counts())
        clash = find_clash(
            {
                name: corpus_labels if name in self.trainable else member.label_names
                for name, member in self.members.items()
            }
        )
        if clash:
            raise EslError(f"The members {clash}. Their trees cannot be combined.")

    def jackknife_inputs(self, words: Words, gold: Words) -> Words:
        """The words with what each member adds for itself, under its name."""
        for name, member in self.trainable.items():
            self.add_subtask(name, member)  # Templates may have been given since it was added.
        if self.spread:
            jackknifed = self._on_cluster(self.spread, partial(_jackknife_inputs, words, gold))
        else:
            jackknifed = self._for_trainable(lambda _, member: member.jackknife_inputs(words, gold))
        for name, own in zip(self.trainable, jackknifed, strict=True):
            words = words.with_columns(_added(name, own.columns, words.columns))
            words = words.with_numbers(_added(name, own.numbers, words.numbers))
        return words

    def design(self, words: Words, gold: Words) -> None:
        if not self.spread:
            self._for_trainable(lambda name, member: member.design(_own_inputs(name, words), gold))
        self.facts.rules = asdict(given_weights(list(self.plan), self.options["weights"]))

    def extend(self, words: Words, gold: Words) -> None:
        for member in self.trainable.values():
            member.extend(words, gold)

    def problems(self, words: Words, gold: Words) -> list[Problem]:
        self._is_stale = True
        return [
            problem
            for name, member in self.trainable.items()
            for problem in member.problems(_own_inputs(name, words), gold)
        ]

    def train(
        self, words: Words, gold: Words, dev: Dev | None, report: EpochReport
    ) -> dict[str, float]:
        """Train each member to its own best epoch, weigh the members, and keep only the voters."""
        epochs = count(1)

        def report_epoch(name: str, _: int, scores: dict[str, float]) -> None:
            with self._lock:
                report(next(epochs), {f"{name}: {key}": value for key, value in scores.items()})

        if self.spread:
            histories = self._on_cluster(self.spread, partial(_train_member, words, gold, dev))
            for name, history in zip(self.trainable, histories, strict=True):
                for epoch, scores in enumerate(history, 1):
                    report_epoch(name, epoch, scores)
        else:
            self._for_trainable(
                lambda name, member: train(
                    member, _own_inputs(name, words), gold, dev, partial(report_epoch, name)
                )
            )
        self.get_dev = self.spread = None
        if dev:
            self.tune(*dev)
        self.subtasks = {name: self.subtasks[name] for name in self._needed()}
        return self.facts.dev["ensemble"] if dev and self.facts.dev else {}

    def tune(self, words: Words, gold: Words) -> None:
        """Choose the voters, learn their weights and calibrate their votes."""
        if gold.heads is None or np.all(gold.heads == UNKNOWN_HEAD):
            raise CorpusError("The dev data has no trees to judge the ensemble's members by.")
        parses = self.parses(words, self.members)
        selection = MemberSelection(parses, words, gold, self.options["method"])
        voting = selection.fit(self.options["weights"], self.options["choose"])
        self.facts.rules = asdict(voting)
        self.facts.dev = {"members": selection.member_scores, "ensemble": selection.score(voting)}
        self._is_stale = False

    def parses(self, words: Words, names: Iterable[str]) -> dict[str, Words]:
        """Each of these members' parse of the words. Each tagger runs once."""
        views: dict[str | None, Words] = {None: words}
        parses = {}
        for name in names:
            tagger = self.facts.taggers.get(name)
            if tagger and tagger not in views:
                views[tagger] = self.subtasks[tagger].predict(words.without(TAG_COLUMNS))
            member = self.subtasks[name]
            parse = member.predict(views[tagger])
            if not relations(member.label_names):  # An unlabelled parser abstains on labels.
                parse = parse.with_columns({"dep": parse["dep"].where(parse["dep"].equals(ROOT))})
            parses[name] = parse
        return parses

    def predict(self, words: Words) -> Words:
        voting = self.voting
        return self.vote(words, list(self.parses(words, voting.voters).values()), voting)

    def vote(self, words: Words, parses: Sequence[Words], voting: VotingWeights) -> Words:
        """The words with the tree that these parses, one for each voter, vote for."""
        ballots, weights = Ballots.of(parses), voting.weights_for(words)
        heads, labels, broken = ballots.count(self.options["method"], weights)
        if words.heads is not None:
            heads, labels = keep_preset(words, heads), words["dep"].or_else(labels)
        columns = {"dep": relabel(labels.map(lambda label: label or UNLABELLED), heads)}
        if voting.calibration:
            confidence = voting.confidence(ballots.support(heads, weights))
            words = words.with_numbers({"head_confidence": confidence})
        repaired = broken.repeat(words.lengths).astype(np.int32)
        return words.with_heads(heads).with_columns(columns).with_numbers({REPAIRED: repaired})

    def score(self, predicted: Words, gold: Words) -> dict[str, float]:
        return attachment_scores(predicted, gold)

    def to_state(self) -> dict[str, Any]:
        needed = self._needed()
        state = super().to_state()
        return state | {"subtasks": {name: state["subtasks"][name] for name in needed}}

    def _needed(self) -> list[str]:
        """The voters, and their taggers."""
        voters = self.voting.voters
        return voters + [self.facts.taggers[name] for name in voters if name in self.facts.taggers]

    def _for_trainable(self, job: Callable[[str, Task], Result]) -> list[Result]:
        """The job's result for each trainable member. They share no weights, so can use threads."""
        n_threads = self.options["train_threads"]
        return list(on_threads(lambda named: job(*named), self.trainable.items(), n_threads))

    def _on_cluster(
        self, spread: Spread, job: Callable[[Named], tuple[Task, Result]]
    ) -> list[Result]:
        """The job's result for each trainable member, which is replaced by the job's copy of it."""
        members, results = self.trainable, []
        for name, (member, result) in zip(members, spread(job, members.items()), strict=True):
            self.subtasks[name] = member
            results.append(result)
        return results


def _jackknife_inputs(words: Words, gold: Words, named: Named) -> tuple[Task, Words]:
    _, member = named
    return member, member.jackknife_inputs(words, gold)


def _train_member(
    words: Words, gold: Words, dev: Dev | None, named: Named
) -> tuple[Task, list[dict[str, float]]]:
    """The member, designed and trained, and each epoch's dev scores."""
    name, member = named
    words = _own_inputs(name, words)
    history: list[dict[str, float]] = []
    member.design(words, gold)
    train(member, words, gold, dev, lambda _, scores: history.append(scores))
    return member, history


def _own_inputs(member: str, words: Words) -> Words:
    """The words with the columns and numbers that `jackknife_inputs` added for this member."""
    return words.with_columns(_own(member, words.columns)).with_numbers(_own(member, words.numbers))


def _added(member: str, own: Mapping[str, Item], shared: Container[str]) -> dict[str, Item]:
    """What only this member has, under names that no other member reads."""
    return {f"{member}\t{name}": values for name, values in own.items() if name not in shared}


def _own(member: str, named: Mapping[str, Item]) -> dict[str, Item]:
    """What `_added` gave for this member, under its plain names again."""
    prefix = f"{member}\t"
    return {name.removeprefix(prefix): named[name] for name in named if name.startswith(prefix)}
