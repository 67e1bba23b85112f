"""Ensembles chosen on dev beside their members, and the share of the time that voting takes."""

import json
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import spacy
from spacy.training import Example

from spacy_esl.components.base.examples import References
from spacy_esl.corpus import read_docs
from spacy_esl.learn.calibration import calibration_error
from spacy_esl.tasks.chances import read_chances
from spacy_esl.tasks.ensemble.members import name_members
from spacy_esl.tasks.ensemble.rules import WEIGHTINGS, Hearing, Rules

from .ensemble_tables import ELEVEN
from .treebanks import Treebank, make_parser, percentages, print_table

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

    def __init__(self, treebank: Treebank, members: Sequence[Any], *arguments: str) -> None:
        self.treebank = treebank
        model, _ = treebank.train(
            "candidates",
            *("--components", "ensemble", "--set", f"ensemble.members={json.dumps(members)}"),
            *("--set", "ensemble.choose=false"),
            *("--set", f"ensemble.train_threads={treebank.options.threads}", *arguments),
        )
        self.pipe = spacy.load(model).get_pipe("esl_ensemble")
        self.task = self.pipe.state.task
        self.dev, self.scored = self._hear(treebank.file("dev")), self._hear(treebank.file())

    def report(self, title: str, groups: dict[str, list[str]]) -> None:
        """Each member alone, then for each group of candidates the ensembles that dev chooses."""
        rows = {name: percentages(s, TITLES) for name, s in self.scored.member_scores.items()}
        notes = []
        for group, names in groups.items():
            parses = {name: self.dev.parses[name] for name in names}
            dev = Hearing(parses, self.dev.words, self.dev.gold, self.dev.method)
            everyone = dev.make_rules("none", choose=False)
            rows[f"{group}: all, unweighted"] = percentages(self.scored.score(everyone), TITLES)
            for weighting in WEIGHTINGS:
                rules = dev.make_rules(weighting, choose=True)
                cells = percentages(self.scored.score(rules), TITLES)
                rows[f"{group}: chosen, weights = {weighting}"] = cells
                if weighting == self.task.options["weights"]:
                    notes.append(f"{group}, with the default settings. {self._describe(rules)}")
        columns = {t: {name: row.get(t, "") for name, row in rows.items()} for t in TITLES.values()}
        print_table(f"{self.treebank.name} {self.treebank.options.split}, {title}", columns)
        print(*notes, sep="\n", end="\n\n")

    def _hear(self, path: Path) -> Hearing:
        examples = [Example(doc, doc) for doc in read_docs(path, self.pipe.vocab)]
        data = self.pipe.training_data(References(examples))
        parses = self.task.parses(data.words, self.task.members)
        return Hearing(parses, data.words, data.gold, self.task.options["method"])

    def _describe(self, rules: Rules) -> str:
        words, gold = self.scored.words, self.scored.gold
        parses = [self.scored.parses[name] for name in rules.voters]
        parsing = _seconds(lambda: self.task.parses(words, rules.voters))
        voting = _seconds(lambda: self.task.vote(words, parses, rules))
        voted = self.task.vote(words, parses, rules)
        error = calibration_error(read_chances(voted["head_confidence"]), voted.heads == gold.heads)
        voters = zip(rules.voters, rules.weights, strict=True)
        return (
            f"Voters: {', '.join(f'{name} ({weight:.2f})' for name, weight in voters)}. "
            f"Voting takes {1e6 * voting / len(words):.2f} microseconds a word, "
            f"{voting / parsing:.1%} of their time. Expected calibration error: {error:.3f}."
        )


def _seconds(job: Callable[[], object]) -> float:
    times = []
    for _ in range(TIMING_ROUNDS):
        started = time.process_time()
        job()
        times.append(time.process_time() - started)
    return min(times)


def with_gold_upos(treebank: Treebank) -> None:
    Candidates(treebank, ELEVEN, *GOLD_UPOS).report("gold UPOS", {"The eleven": ELEVEN})


def with_spacy(treebank: Treebank) -> None:
    ours = treebank.options.pipeline or treebank.preset("accurate")[0]
    theirs = treebank.options.spacy or treebank.spacy()[0]
    members = [
        {"pipeline": str(ours), "name": "accurate"},
        {"pipeline": str(theirs), "name": "spaCy"},
        *COMPANIONS,
    ]
    names = list(name_members(members))
    groups = {"With spaCy": names, "Without": [name for name in names if name != "spaCy"]}
    Candidates(treebank, members).report("predicted tags", groups)


def main() -> None:
    parser = make_parser(__doc__, ["indonesian", "bosque"])
    parser.add_argument("--pipeline", type=Path, help="ours with the accurate preset, if trained")
    parser.add_argument("--spacy", type=Path, help="spaCy's pipeline, if trained")
    parser.add_argument("--threads", type=int, default=2, help="members to train at a time")
    options = parser.parse_args()
    for name in options.treebanks:
        (with_gold_upos if name == "indonesian" else with_spacy)(Treebank(name, options))
    print("Words and sentences are gold, and punctuation is scored.")


if __name__ == "__main__":
    main()
