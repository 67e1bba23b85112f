"""Ensembles chosen on dev beside their members, and the share of the time that voting takes."""

import json
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import spacy
from spacy.training import Example

from spacy_esl.components.base.examples import References
from spacy_esl.corpus import read_docs
from spacy_esl.learn.calibration import calibration_error
from spacy_esl.tasks.ensemble.members import name_members
from spacy_esl.tasks.ensemble.selection import WEIGHTINGS, MemberSelection, VotingWeights

from .ensemble_tables import ELEVEN
from .harness.experiment import PARSED_TREEBANKS, Experiment, component_arguments
from .harness.options import add_data_options
from .harness.report import Results, Table, percentages
from .peers.spacy_cpu import train_spacy

# Strong, and unlike the greedy arc-eager parsers on which the accurate preset is stacked.
COMPANIONS = [
    "two-planar",
    {"algorithm": "arc-eager", "beam": 8},
    {"algorithm": "stack-lazy", "beam": 4},
    {"algorithm": "arc-standard", "direction": "right-to-left", "beam": 4},
    {"algorithm": "second-order", "guides": ["covington-projective"], "seed": 1},
]
GOLD_UPOS = ("--gold-tags", "--set", "ensemble.tags=pos")
TITLES = {"dep_uas": "UAS", "dep_las": "LAS", "repaired": "Majority no tree, %"}
TIMING_ROUNDS = 3


class Candidates:
    """Trains every candidate once, so that ensembles can be chosen among any of them."""

    def __init__(self, treebank: Experiment, members: Sequence[Any], *arguments: str) -> None:
        self.treebank = treebank
        settings = {
            "members": json.dumps(members),
            "choose": "false",
            "train_threads": str(treebank.options.threads),
        }
        model, _ = treebank.train(
            "candidates", *component_arguments("ensemble", settings), *arguments
        )
        self.pipe = spacy.load(model).get_pipe("esl_ensemble")
        self.task = self.pipe.state.task
        self.dev, self.scored = self._compare(treebank.file("dev")), self._compare(treebank.file())

    def report(self, title: str, groups: dict[str, list[str]]) -> Results:
        """Each member alone, then for each group of candidates the ensembles that dev chooses."""
        rows = {name: percentages(s, TITLES) for name, s in self.scored.member_scores.items()}
        notes = []
        for group, names in groups.items():
            parses = {name: self.dev.parses[name] for name in names}
            dev = MemberSelection(parses, self.dev.words, self.dev.gold, self.dev.method)
            everyone = dev.fit("none", choose=False)
            rows[f"{group}: all, unweighted"] = percentages(self.scored.score(everyone), TITLES)
            for weighting in WEIGHTINGS:
                voting = dev.fit(weighting, choose=True)
                cells = percentages(self.scored.score(voting), TITLES)
                rows[f"{group}: chosen, weights = {weighting}"] = cells
                if weighting == self.task.options["weights"]:
                    notes.append(f"{group}, with the default settings. {self._describe(voting)}")
        yield Table.from_rows(f"{self.treebank.title}, {title}", rows)
        yield from notes

    def _compare(self, path: Path) -> MemberSelection:
        examples = [Example(doc, doc) for doc in read_docs(path, self.pipe.vocab)]
        data = self.pipe.training_data(References(examples))
        parses = self.task.parses(data.words, self.task.members)
        return MemberSelection(parses, data.words, data.gold, self.task.options["method"])

    def _describe(self, voting: VotingWeights) -> str:
        words, gold = self.scored.words, self.scored.gold
        parses = [self.scored.parses[name] for name in voting.voters]
        parsing = _seconds(lambda: self.task.parses(words, voting.voters))
        counting = _seconds(lambda: self.task.vote(words, parses, voting))
        voted = self.task.vote(words, parses, voting)
        error = calibration_error(voted.numbers["head_confidence"], voted.heads == gold.heads)
        voters = zip(voting.voters, voting.weights, strict=True)
        return (
            f"Voters: {', '.join(f'{name} ({weight:.2f})' for name, weight in voters)}. "
            f"Voting takes {1e6 * counting / len(words):.2f} microseconds a word, "
            f"{counting / parsing:.1%} of their time. Expected calibration error: {error:.3f}."
        )


def _seconds(job: Callable[[], object]) -> float:
    times = []
    for _ in range(TIMING_ROUNDS):
        started = time.process_time()
        job()
        times.append(time.process_time() - started)
    return min(times)


def with_gold_upos(treebank: Experiment) -> Results:
    yield from Candidates(treebank, ELEVEN, *GOLD_UPOS).report("gold UPOS", {"The eleven": ELEVEN})


def with_spacy(treebank: Experiment) -> Results:
    ours = treebank.preset("accurate").model
    theirs = train_spacy(treebank).model
    members = [
        {"pipeline": str(ours), "name": "accurate"},
        {"pipeline": str(theirs), "name": "spaCy"},
        *COMPANIONS,
    ]
    names = list(name_members(members))
    groups = {"With spaCy": names, "Without": [name for name in names if name != "spaCy"]}
    yield from Candidates(treebank, members).report("predicted tags", groups)


def add_options(parser: ArgumentParser) -> None:
    add_data_options(parser, PARSED_TREEBANKS, ["indonesian", "bosque"])
    parser.add_argument("--threads", type=int, default=2, help="members to train at a time")


def run(options: Namespace) -> Results:
    for name in options.corpora:
        yield from (with_gold_upos if name == "indonesian" else with_spacy)(
            Experiment(name, options)
        )
    yield "Words and sentences are gold, and punctuation is scored."
