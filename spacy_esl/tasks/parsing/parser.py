"""What every parsing algorithm shares: its input, long sentences, preset arcs and scores."""

import warnings
from abc import abstractmethod
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from ..._util.arrays import Ints
from ..._util.parallel import in_parallel
from ...decode.transitions import SYSTEMS
from ...errors import CorpusError, EslError
from ...learn import Problem
from ...limits import MAX_PARSED_WORDS
from ..features.tags import TAG_COLUMNS, useful_tags
from ..marks import substituted
from ..silver import SILVER
from ..task import Task, task_type
from ..training import fit, jackknife
from ..words import ROOT, UNKNOWN_HEAD, UNLABELLED, Column, Words, bounds_of, without_repeats
from .grammar import Grammar, learn_grammar
from .presets import keep_preset
from .stacking import guide_options, head_column, label_column, with_guide

GRAPH_ALGORITHMS = ("chu-liu-edmonds", "eisner", "second-order")
ALGORITHMS = (*GRAPH_ALGORITHMS, *SYSTEMS)


@dataclass
class ParserFacts:
    reads: list[str] = field(default_factory=list)
    grammar: dict[str, Any] = field(default_factory=dict)
    substitutes: dict[str, str] | None = None  # For marks that its corpus lacks. Guides need none.


class Parser(Task):
    """Subclasses see words with a "pos" column, whatever the tags were called, and no heads.

    The option "tags" limits which of pos, morph and tag are read. "guides" lists the parsers to
    stack this one on.
    """

    writes = ("dep",)
    facts: ParserFacts

    @abstractmethod
    def design_trees(self, words: Words, gold: Words) -> None: ...

    @abstractmethod
    def extend_trees(self, words: Words, gold: Words) -> None: ...

    @abstractmethod
    def tree_problems(self, words: Words, gold: Words) -> list[Problem]: ...

    @abstractmethod
    def parse(self, words: Words) -> Words:
        """The words with a single-rooted tree for each sentence, and the column "dep"."""

    @cached_property
    def grammar(self) -> Grammar:
        return Grammar(self.facts.grammar)

    def make_guides(self) -> list["Parser"]:
        shared: dict[str, Any] = {"seed": self.settings.seed, "features": self.user_features}
        return [make_parser(**shared, **guide_options(g)) for g in self.options.get("guides", ())]

    @property
    def guides(self) -> list["Parser"]:
        return [task for task in self.subtasks.values() if isinstance(task, Parser)]

    @property
    def n_guides(self) -> int:
        """How many trees it is stacked on. A subclass's words may come with them."""
        return len(self.guides)

    @property
    def extra_columns(self) -> list[str]:
        """The user's columns, the codes of word clusters, and the guides' columns."""
        numbers = range(self.n_guides)
        return [*self.extra_features, *map(head_column, numbers), *map(label_column, numbers)]

    def jackknife_inputs(self, words: Words, gold: Words) -> Words:
        """Train the guides, and add the trees that they give sentences they never saw."""
        self._choose_tags(words)
        guides = self.make_guides()
        for number, guide in enumerate(guides):
            self.add_subtask(f"guide{number}", guide)
        trainable = self._trainable(words, gold)
        in_parallel(lambda guide: fit(guide, *trainable), guides)
        view = self._view(words)
        for number, guide in enumerate(guides):
            words = with_guide(words, number, jackknife(guide, view, gold))
        return words

    def design(self, words: Words, gold: Words) -> None:
        self._choose_tags(words)
        words, gold = without_repeats(*self._trainable(words, gold))
        if not len(words):
            raise CorpusError(
                f"A parser learns only from sentences of up to {MAX_PARSED_WORDS:,} words, "
                "and the corpus has too few."
            )
        self.update_facts(grammar=learn_grammar(words))
        self.design_trees(words, gold)

    def extend(self, words: Words, gold: Words) -> None:
        """The guides stay as they are, so their trees are as fallible here as in new text."""
        words, gold = self._trainable(words, gold)
        if len(words):
            self.extend_trees(words, gold)
        if substitutes := self.facts.substitutes:
            met = words["form"].counts()
            self.facts.substitutes = {k: v for k, v in substitutes.items() if k not in met}

    def problems(self, words: Words, gold: Words) -> list[Problem]:
        words, gold = self._trainable(words, gold)
        return self.tree_problems(self.guided(words), gold) if len(words) else []

    def predict(self, words: Words) -> Words:
        pieces = self.pieces(words)
        parsed = self.parse(pieces)
        heads, labels = parsed.heads, parsed["dep"]
        assert heads is not None
        if pieces.n_sentences > words.n_sentences:
            heads = _join_pieces(words, pieces, heads)
        if words.heads is not None:
            heads = keep_preset(words, heads)
        if heads is not parsed.heads:
            labels = relabel(words["dep"].or_else(labels), heads)
        return words.with_heads(heads).with_columns({"dep": labels})

    def score(self, predicted: Words, gold: Words) -> dict[str, float]:
        return attachment_scores(predicted, gold)

    def _choose_tags(self, words: Words) -> None:
        self.update_facts(reads=useful_tags(words, self.options.get("tags", TAG_COLUMNS)))

    def pieces(self, words: Words) -> Words:
        """The words as `parse` takes them."""
        if self.facts.substitutes:
            words = substituted(words, self.facts.substitutes)
        return self.guided(_in_pieces(self._view(words)))

    def guided(self, words: Words) -> Words:
        """The words with the guides' trees, unless jackknifing has added them."""
        for number, guide in enumerate(self.guides):
            if head_column(number) not in words.numbers:
                words = with_guide(words, number, guide.parse(words))
        return words

    def _view(self, words: Words) -> Words:
        """The words with only the annotation that this parser was trained on."""
        reads = self.facts.reads
        view = words.without([name for name in (*TAG_COLUMNS, "dep") if name not in reads])
        if "pos" not in reads:
            view = view.with_columns({"pos": view["tag"]}).without(["tag"])
        return self.with_codes(view)

    def _trainable(self, words: Words, gold: Words) -> tuple[Words, Words]:
        short = words.lengths <= MAX_PARSED_WORDS
        if not short.all():
            warnings.warn(
                f"A parser does not learn from sentences of more than {MAX_PARSED_WORDS:,} words.",
                stacklevel=1,
            )
            words, gold = words.select(short), gold.select(short)
        if gold.heads is None:
            gold = gold.with_heads(np.full(len(gold), UNKNOWN_HEAD, dtype=np.int32))
        elif SILVER in gold.numbers:  # Either kind of data may have no trees to learn.
            has_tree = np.logical_or.reduceat(gold.heads != UNKNOWN_HEAD, gold.bounds[:-1])
            if not has_tree.all():
                words, gold = words.select(has_tree), gold.select(has_tree)
        return self._view(words), gold


def make_parser(algorithm: str, **options: Any) -> Parser:
    """An untrained parser, by the name that users know its algorithm by."""
    if not isinstance(algorithm, str) or algorithm not in ALGORITHMS:
        raise EslError(f"algorithm must be one of {', '.join(ALGORITHMS)}, not {algorithm!r}.")
    for name, usual in (("direction", "left-to-right"), ("beam", 1)):
        if algorithm not in SYSTEMS and options.pop(name, None) not in (usual, None):
            raise EslError(f"{name} does not apply to {algorithm}, only to {', '.join(SYSTEMS)}.")
    kind = "transition-parser" if algorithm in SYSTEMS else "graph-parser"
    parser = task_type(kind)(algorithm=algorithm, **options)
    assert isinstance(parser, Parser)
    parser.make_guides()  # So that their settings are checked too.
    return parser


def attachment_scores(predicted: Words, gold: Words) -> dict[str, float]:
    """UAS and LAS as `udeval` has them: with punctuation, and without label subtypes."""
    if gold.heads is None or np.all(gold.heads == UNKNOWN_HEAD):
        return {}
    attached = np.asarray(predicted.heads == gold.heads)
    ours, theirs = (w["dep"].map(lambda label: label.partition(":")[0]) for w in (predicted, gold))
    n_known = int(np.count_nonzero(gold.heads != UNKNOWN_HEAD))
    return {
        "dep_uas": int(attached.sum()) / n_known,
        "dep_las": int((attached & ours.matches(theirs)).sum()) / n_known,
    }


def _in_pieces(words: Words) -> Words:
    if len(words) <= MAX_PARSED_WORDS or words.lengths.max() <= MAX_PARSED_WORDS:
        return words
    warnings.warn(
        f"A sentence of more than {MAX_PARSED_WORDS:,} words is parsed in pieces, "
        "whose roots are joined to the first one's.",
        stacklevel=1,
    )
    starts = np.flatnonzero((np.arange(len(words)) - words.firsts) % MAX_PARSED_WORDS == 0)
    return words.with_bounds(bounds_of(np.diff(starts, append=len(words))))


def _join_pieces(words: Words, pieces: Words, heads: Ints) -> Ints:
    shifts = pieces.firsts - words.firsts
    roots = np.flatnonzero((heads == 0) & (shifts == 0)) - words.bounds[:-1] + 1
    joined = np.where(shifts > 0, np.repeat(roots, words.lengths), 0)
    return np.where(heads > 0, heads + shifts, joined).astype(np.int32)


def relabel(labels: Column, heads: Ints) -> Column:
    """ROOT for the roots, and for nothing else."""
    others = labels.map(lambda label: UNLABELLED if label == ROOT else label)
    return Column(["", ROOT], (heads == 0).astype(np.int32)).or_else(others)
