"""What every parsing algorithm shares: its input, long sentences, preset arcs and scores."""

import warnings
from abc import abstractmethod
from dataclasses import replace
from typing import Any

import numpy as np

from ..._util.arrays import Ints
from ..._util.parallel import in_parallel
from ...decode.first_order import decode_batch
from ...errors import CorpusError
from ...learn import Problem
from ...limits import MAX_PARSED_WORDS
from ..tagging.tagger import TAG_COLUMNS, useful_tags
from ..task import Task
from ..training import fit, jackknife
from ..words import UNKNOWN_HEAD, Column, Words, bounds_of, without_repeats
from .features import learn_grammar
from .labeller import ROOT, UNLABELLED
from .stacking import as_columns, guide_options, head_column, label_column

N_FOLDS = 5
REPAIR_REACH = 64  # How far a word looks for a new head, when preset arcs displace its own.


class Parser(Task):
    """Subclasses see words with a "pos" column, whatever the tags were called, and no heads.

    The option "tags" limits which of pos, morph and tag are read. "guides" lists the parsers to
    stack this one on.
    """

    writes = ("dep",)

    @abstractmethod
    def design_trees(self, words: Words, gold: Words) -> None: ...

    @abstractmethod
    def extend_trees(self, words: Words, gold: Words) -> None: ...

    @abstractmethod
    def tree_problems(self, words: Words, gold: Words) -> list[Problem]: ...

    @abstractmethod
    def parse(self, words: Words) -> Words:
        """The words with a single-rooted tree for each sentence, and the column "dep"."""

    def make_guides(self) -> list["Parser"]:
        from .algorithms import make_parser  # It imports this class's subclasses.

        shared: dict[str, Any] = {"seed": self.settings.seed, "features": self.user_features}
        return [make_parser(**shared, **guide_options(g)) for g in self.options.get("guides", ())]

    @property
    def guides(self) -> list["Parser"]:
        return [task for task in self.subtasks.values() if isinstance(task, Parser)]

    @property
    def extra_columns(self) -> list[str]:
        """The user's columns and the guides'."""
        numbers = range(len(self.guides))
        return [*self.user_features, *map(head_column, numbers), *map(label_column, numbers)]

    def jackknife_inputs(self, words: Words, gold: Words) -> Words:
        """Train the guides, and add the trees that they give sentences they never saw."""
        self._choose_tags(words)
        guides = self.make_guides()
        for number, guide in enumerate(guides):
            self.add_subtask(f"guide{number}", guide)
        lessons = self._trainable(words, gold)
        in_parallel(lambda guide: fit(guide, *lessons), guides)
        view = self._view(words)
        for number, guide in enumerate(guides):
            words = words.with_columns(as_columns(number, jackknife(guide, view, gold, N_FOLDS)))
        return words

    def design(self, words: Words, gold: Words) -> None:
        self._choose_tags(words)
        words, gold = without_repeats(*self._trainable(words, gold))
        if not len(words):
            raise CorpusError(
                f"A parser learns only from sentences of up to {MAX_PARSED_WORDS:,} words, "
                "and the corpus has too few."
            )
        self.facts["grammar"] = learn_grammar(words)
        self.design_trees(words, gold)

    def extend(self, words: Words, gold: Words) -> None:
        """The guides stay as they are, so their trees are as fallible here as in new text."""
        words, gold = self._trainable(words, gold)
        if len(words):
            self.extend_trees(words, gold)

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
        self.facts["reads"] = useful_tags(words, self.options.get("tags", TAG_COLUMNS))

    def pieces(self, words: Words) -> Words:
        """The words as `parse` takes them."""
        return self.guided(_in_pieces(self._view(words)))

    def guided(self, words: Words) -> Words:
        """The words with the guides' trees, unless they were rehearsed and have them."""
        for number, guide in enumerate(self.guides):
            if head_column(number) not in words.columns:
                words = words.with_columns(as_columns(number, guide.parse(words)))
        return words

    def _view(self, words: Words) -> Words:
        """The words with only the annotation that this parser was trained on."""
        view = words.without({*TAG_COLUMNS, "dep"} - set(self.reads))
        if "pos" not in self.reads:
            view = view.with_columns({"pos": view["tag"]}).without(["tag"])
        return view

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
        return self._view(words), gold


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
    if words.lengths.max(initial=0) <= MAX_PARSED_WORDS:
        return words
    warnings.warn(
        f"A sentence of more than {MAX_PARSED_WORDS:,} words is parsed in pieces, "
        "whose roots are joined to the first one's.",
        stacklevel=1,
    )
    starts = np.flatnonzero((np.arange(len(words)) - words.firsts) % MAX_PARSED_WORDS == 0)
    return replace(words, bounds=bounds_of(np.diff(starts, append=len(words))))


def _join_pieces(words: Words, pieces: Words, heads: Ints) -> Ints:
    shifts = pieces.firsts - words.firsts
    roots = np.flatnonzero((heads == 0) & (shifts == 0)) - words.bounds[:-1] + 1
    joined = np.where(shifts > 0, np.repeat(roots, words.lengths), 0)
    return np.where(heads > 0, heads + shifts, joined).astype(np.int32)


def keep_preset(words: Words, heads: Ints) -> Ints:
    """The tree that has the preset arcs, and as many of the predicted ones as they allow."""
    assert words.heads is not None
    result = heads.copy()
    clashes = (words.heads != UNKNOWN_HEAD) & (words.heads != heads)
    for sentence in np.unique(np.searchsorted(words.bounds, np.flatnonzero(clashes), "right") - 1):
        start, end = words.bounds[sentence : sentence + 2]
        result[start:end] = _reconciled(words.heads[start:end], heads[start:end])
    return result


def _reconciled(preset: Ints, predicted: Ints) -> Ints:
    """Decode over a few arcs for each word, so that the cost is in step with the length."""
    n = len(preset)
    own = np.arange(1, n + 1)
    reach = min(REPAIR_REACH, n)
    # Every other piece of the preset forest can hang from this word, so they can all be kept.
    hub = 1 + np.argmax(2 * (preset == 0) + (preset == UNKNOWN_HEAD))
    offered = np.column_stack(
        [own[:, None] + np.arange(-reach, reach + 1), preset, predicted, np.tile([0, hub], (n, 1))]
    )
    keys = np.append(own[:, None] * (n + 1) + offered.clip(0, n), predicted * np.int64(n + 1) + own)
    keys.sort()
    deps, heads = np.divmod(keys[np.diff(keys, prepend=-1) > 0], n + 1)
    is_arc = (deps > 0) & (deps != heads)
    deps, heads = deps[is_arc], heads[is_arc]
    is_reversed = (heads > 0) & (predicted[heads - 1] == deps)  # That is better than a new arc.
    scores = is_reversed - np.abs(deps - heads) / (n + 1) ** 2
    scores += 2 * (predicted[deps - 1] == heads) + 4 * (n + 1) * (preset[deps - 1] == heads)
    first_arc = np.searchsorted(deps, np.arange(1, n + 2))
    return decode_batch([n], first_arc, heads, scores, "chu-liu-edmonds")


def relabel(labels: Column, heads: Ints) -> Column:
    """ROOT for the roots, and for nothing else."""
    others = labels.map(lambda label: UNLABELLED if label == ROOT else label)
    return Column(["", ROOT], (heads == 0).astype(np.int32)).or_else(others)
