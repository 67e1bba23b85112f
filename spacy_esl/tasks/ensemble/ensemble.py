"""The task that parses by its members' vote."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from functools import partial
from itertools import count
from threading import RLock
from typing import Any

import numpy as np

from ..._util.interrupts import Result
from ..._util.parallel import on_threads
from ...decode.voting import check_method
from ...errors import CorpusError, EslError
from ...learn import Problem
from ..chances import chances_column
from ..parsing.labeller import ROOT, UNLABELLED
from ..parsing.parser import attachment_scores, make_parser, relabel
from ..parsing.presets import keep_preset
from ..tagging.tagger import TAG_COLUMNS
from ..task import Task
from ..training import EpochReport, train
from ..words import UNKNOWN_HEAD, Words
from .ballots import Ballots, check_weights
from .members import Guest, name_members
from .rules import WEIGHTINGS, Hearing, Rules, plain_rules
from .schemes import find_clash, relations

OWN_OPTIONS = ("members", "method", "weights", "choose", "train_threads")

Dev = tuple[Words, Words]  # Words as the ensemble will meet them, and their gold.
Named = tuple[str, Task]
Spread = Callable[[Callable[[Named], Any], Iterable[Named]], Iterable[Any]]


class Ensemble(Task):
    """Its members are *pupils*, which it trains, and *guests*, which come trained.

    Options other than `OWN_OPTIONS` go to every pupil that does not set them itself.
    """

    kind = "ensemble"
    writes = ("dep",)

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
        self.n_sentences = self.n_repaired = 0
        # While another's loop trains the pupils, the rules are remade from this as they change.
        self.get_dev: Callable[[], Dev] | None = None
        # Maps a job over pupils on other machines. With it, their design waits for `train`.
        self.spread: Spread | None = None
        self._is_stale = True
        self._lock = RLock()

    @property
    def members(self) -> dict[str, Task]:
        return {name: self.subtasks[name] for name in self.plan if name in self.subtasks}

    @property
    def pupils(self) -> dict[str, Task]:
        return {name: task for name, task in self.members.items() if "algorithm" in self.plan[name]}

    @property
    def rules(self) -> Rules:
        with self._lock:
            if self.get_dev and self._is_stale:
                self.tune(*self.get_dev())
            return Rules(**self.facts["rules"])

    @property
    def reads(self) -> Sequence[str]:
        sharing = (task for name, task in self.members.items() if name not in self._taggers)
        needed = {*super().reads, *(column for task in sharing for column in task.reads)}
        return [column for column in ("pos", "tag", "morph") if column in needed]  # Main first.

    @property
    def label_names(self) -> list[str]:
        names = (name for member in self.members.values() for name in member.label_names)
        return [name for name in dict.fromkeys(names) if name != ROOT]

    @property
    def user_features(self) -> list[str]:
        return sorted({name for task in self.subtasks.values() for name in task.user_features})

    @property
    def _taggers(self) -> dict[str, str]:
        """The subtask that tags for each guest that does not read the ensemble's tags."""
        return self.facts.setdefault("taggers", {})

    def enrol(self) -> None:
        """Make the untrained pupils."""
        shared = {name: value for name, value in self.options.items() if name not in OWN_OPTIONS}
        for name, member in self.plan.items():
            if "algorithm" in member:
                self.add_subtask(name, make_parser(**shared | member))

    def admit(self, name: str, guest: Guest) -> None:
        self.subtasks[name] = guest.parser
        if guest.tagger:
            self._taggers[name] = f"tagger {guest.tagger_key}"
            self.subtasks[self._taggers[name]] = guest.tagger

    def check_labels(self, gold: Words) -> None:
        """Refuse members whose labels, or whose corpus's, follow different schemes."""
        taught = list(gold["dep"].counts())
        clash = find_clash(
            {
                name: taught if name in self.pupils else member.label_names
                for name, member in self.members.items()
            }
        )
        if clash:
            raise EslError(f"The members {clash}. Their trees cannot be combined.")

    def jackknife_inputs(self, words: Words, gold: Words) -> Words:
        """The words with the columns that each pupil adds for itself, under its name."""
        for name, pupil in self.pupils.items():
            self.add_subtask(name, pupil)  # Templates may have been given since it enrolled.
        if self.spread:
            rehearsed = self._elsewhere(self.spread, partial(_rehearse, words, gold))
        else:
            rehearsed = self._for_pupils(lambda _, pupil: pupil.jackknife_inputs(words, gold))
        return words.with_columns(
            {
                f"{name}\t{column}": own[column]
                for name, own in zip(self.pupils, rehearsed, strict=True)
                for column in own.columns
                if column not in words.columns
            }
        )

    def design(self, words: Words, gold: Words) -> None:
        if not self.spread:
            self._for_pupils(lambda name, pupil: pupil.design(_as_rehearsed(name, words), gold))
        self.facts["rules"] = asdict(plain_rules(list(self.plan), self.options["weights"]))

    def extend(self, words: Words, gold: Words) -> None:
        for pupil in self.pupils.values():
            pupil.extend(words, gold)

    def problems(self, words: Words, gold: Words) -> list[Problem]:
        self._is_stale = True
        return [
            problem
            for name, pupil in self.pupils.items()
            for problem in pupil.problems(_as_rehearsed(name, words), gold)
        ]

    def train(
        self, words: Words, gold: Words, dev: Dev | None, report: EpochReport
    ) -> dict[str, float]:
        """Train each pupil to its own best epoch, make the rules, and keep only the voters."""
        epochs = count(1)

        def report_epoch(name: str, _: int, scores: dict[str, float]) -> None:
            with self._lock:
                report(next(epochs), {f"{name}: {key}": value for key, value in scores.items()})

        if self.spread:
            histories = self._elsewhere(self.spread, partial(_educate, words, gold, dev))
            for name, history in zip(self.pupils, histories, strict=True):
                for epoch, scores in enumerate(history, 1):
                    report_epoch(name, epoch, scores)
        else:
            self._for_pupils(
                lambda name, pupil: train(
                    pupil, _as_rehearsed(name, words), gold, dev, partial(report_epoch, name)
                )
            )
        self.get_dev = self.spread = None
        if dev:
            self.tune(*dev)
        self.subtasks = {name: self.subtasks[name] for name in self._needed()}
        return self.facts["dev"]["ensemble"] if dev else {}

    def tune(self, words: Words, gold: Words) -> None:
        """Choose the voters, learn their weights and calibrate their votes."""
        if gold.heads is None or np.all(gold.heads == UNKNOWN_HEAD):
            raise CorpusError("The dev data has no trees to judge the ensemble's members by.")
        parses = self.parses(words, self.members)
        hearing = Hearing(parses, words, gold, self.options["method"])
        rules = hearing.make_rules(self.options["weights"], self.options["choose"])
        self.facts["rules"] = asdict(rules)
        self.facts["dev"] = {"members": hearing.member_scores, "ensemble": hearing.score(rules)}
        self._is_stale = False

    def parses(self, words: Words, names: Iterable[str]) -> dict[str, Words]:
        """What each of these members makes of the words. Each tagger runs once."""
        views: dict[str | None, Words] = {None: words}
        parses = {}
        for name in names:
            tagger = self._taggers.get(name)
            if tagger and tagger not in views:
                views[tagger] = self.subtasks[tagger].predict(words.without(TAG_COLUMNS))
            member = self.subtasks[name]
            parse = member.predict(views[tagger])
            if not relations(member.label_names):  # Its "dep" is no opinion.
                parse = parse.with_columns({"dep": parse["dep"].where(parse["dep"].equals(ROOT))})
            parses[name] = parse
        return parses

    def predict(self, words: Words) -> Words:
        rules = self.rules
        return self.vote(words, list(self.parses(words, rules.voters).values()), rules)

    def vote(self, words: Words, parses: Sequence[Words], rules: Rules) -> Words:
        ballots, weights = Ballots.of(parses), rules.weights_for(words)
        heads, labels, broken = ballots.count(self.options["method"], weights)
        with self._lock:
            self.n_sentences += len(broken)
            self.n_repaired += int(broken.sum())
        if words.heads is not None:
            heads, labels = keep_preset(words, heads), words["dep"].or_else(labels)
        columns = {"dep": relabel(labels.map(lambda label: label or UNLABELLED), heads)}
        if rules.calibration:
            confidence = rules.confidence(ballots.support(heads, weights))
            columns["head_confidence"] = chances_column(confidence)
        return words.with_heads(heads).with_columns(columns)

    def score(self, predicted: Words, gold: Words) -> dict[str, float]:
        return attachment_scores(predicted, gold)

    def to_state(self) -> dict[str, Any]:
        needed = self._needed()
        state = super().to_state()
        return state | {"subtasks": {name: state["subtasks"][name] for name in needed}}

    def _needed(self) -> list[str]:
        """The voters, and their taggers."""
        voters = self.rules.voters
        return voters + [self._taggers[name] for name in voters if name in self._taggers]

    def _for_pupils(self, job: Callable[[str, Task], Result]) -> list[Result]:
        """Learning releases the GIL, and pupils share no weights, so threads change no result."""
        n_threads = self.options["train_threads"]
        return list(on_threads(lambda named: job(*named), self.pupils.items(), n_threads))

    def _elsewhere(
        self, spread: Spread, job: Callable[[Named], tuple[Task, Result]]
    ) -> list[Result]:
        """The job works on a copy of each pupil, and sends that back with its result."""
        pupils, results = self.pupils, []
        for name, (pupil, result) in zip(pupils, spread(job, pupils.items()), strict=True):
            self.subtasks[name] = pupil
            results.append(result)
        return results


def _rehearse(words: Words, gold: Words, named: Named) -> tuple[Task, Words]:
    _, pupil = named
    return pupil, pupil.jackknife_inputs(words, gold)


def _educate(
    words: Words, gold: Words, dev: Dev | None, named: Named
) -> tuple[Task, list[dict[str, float]]]:
    """Design and train a pupil. Its history is each epoch's dev scores."""
    name, pupil = named
    words = _as_rehearsed(name, words)
    history: list[dict[str, float]] = []
    pupil.design(words, gold)
    train(pupil, words, gold, dev, lambda _, scores: history.append(scores))
    return pupil, history


def _as_rehearsed(pupil: str, words: Words) -> Words:
    prefix = f"{pupil}\t"
    own = (name for name in words.columns if name.startswith(prefix))
    return words.with_columns({name.removeprefix(prefix): words[name] for name in own})
