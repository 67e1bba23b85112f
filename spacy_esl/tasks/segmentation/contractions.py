"""Split tokens into a treebank's words: "das" into "de" and "as".

A token's candidates are the edits that it was seen with and, if it is rare, those of productive
affixes such as articles and clitics. Where there are several, a model ranks them in context.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Any, ClassVar, NamedTuple
from zlib import crc32

import numpy as np

from ..._util.arrays import Ints, Values
from ...learn import ChoiceProblem, Choices, Problem, Settings
from ..features.lexicon import Lexicon
from ..layout import window, word_rows
from ..task import Task
from ..words import Column, Words, bounds_of
from .edits import NO_EDIT, Affix, AffixEdit, AffixIndex, is_safe_to_save, productive_affixes
from .patterns import is_always_whole

CANDIDATE_FEATURES = [
    "edit", "edit.prefix", "edit.suffix", "edit.kind", "edit.last_prefix", "edit.count",
    "edit.share", "token", "token.count", "stem", "stem.length", "stem.count", "stem.alone",
    "stem.with_prefix", "stem.with_suffix", "stem.usual_prefix", "stem.start_count",
    "stem.is_longest_known", "stem.is_commonest", "best_stem.count",
    "stem.prefix1", "stem.prefix2", "stem.suffix1", "stem.suffix2", "stem.suffix3",
    "stem.pattern",
]  # fmt: skip
CONTEXT_FEATURES = [
    *window("lower", -2, -1, 1, 2),
    *window("shape", -1, 0, 1),
    *(feature for n in (1, 2) for feature in window(f"prefix{n}", -1, 0, 1)),
    *(feature for n in (1, 2) for feature in window(f"suffix{n}", -1, 1)),
]
FEATURES = CANDIDATE_FEATURES + CONTEXT_FEATURES
N_FOLDS = 10  # A token's candidates come from a lexicon that has not seen its fold.
COMMON = 5  # A token that was seen so often gets only the edits that it was seen with.
RARE_SHARE = 0.01  # An edit that a token has less often is taken for a mistake.
CACHED_FORMS = 1 << 16
# The lexicon counts edits under a token, and under its stem and the stem's first letters.
TOKEN, STEM, STEM_START = range(3)


@dataclass
class ContractionFacts:
    edits: list[list[str]] = field(default_factory=list)  # Old and new prefix, then suffix.
    prefixes: list[list[str]] = field(default_factory=list)  # The productive ones.
    suffixes: list[list[str]] = field(default_factory=list)
    lexicon: list[bytes] = field(default_factory=list)  # Of hashes, by number of edit.


class CandidateEdits(NamedTuple):
    """The edits that a form may have."""

    edits: list[AffixEdit]
    words: list[str]  # What each gives.
    rows: Values  # uint32[n_edits, len(CANDIDATE_FEATURES)], but empty if there is no choice.


class Contractions(Task):
    """Fills the column "words" with a contraction's words, with tabs between. Others get none."""

    kind = "edit-contractions"
    defaults = Settings(budget=48, epochs=6)
    facts_type: ClassVar[Any] = ContractionFacts
    writes = ("words",)

    def design(self, words: Words, gold: Words) -> None:
        pairs = list(zip(words.lower.to_list(), _gold_edits(words, gold), strict=True))
        counts = Counter(edit for _, edit in pairs)
        edits = sorted({NO_EDIT} | {e for e, count in counts.items() if is_safe_to_save(e, count)})
        by_token = defaultdict(list)
        for token, edit in dict.fromkeys(pairs):
            by_token[token].append(edit)
        prefixes, suffixes = productive_affixes(by_token)
        self.update_facts(
            edits=[[*edit.prefix, *edit.suffix] for edit in edits],
            prefixes=list(map(list, prefixes)),
            suffixes=list(map(list, suffixes)),
            lexicon=_count(Counter(pairs), edits).to_facts(),
        )
        templates = self.induce(
            "edits", lambda: self._choices(words, gold, FEATURES), self.settings
        )
        self.add_model("edits", FEATURES, templates, 1, len(words))

    def problems(self, words: Words, gold: Words) -> list[Problem]:
        model = self.models["edits"]
        return [ChoiceProblem(model.learner, self._choices(words, gold, model.features))]

    def predict(self, words: Words) -> Words:
        forms = words["form"]
        by_form = list(map(self._candidates, forms.strings))
        if not any(by_form):
            return words.with_columns({"words": Column([""] * len(by_form), forms.ids)})
        splits = Column([each.words[0] if each else "" for each in by_form], forms.ids)
        is_open = np.array([each is not None and len(each.edits) > 1 for each in by_form])
        places = is_open[forms.ids].nonzero()[0]
        if len(places):
            scorer = self.models["edits"].scorer
            candidates = [by_form[number] for number in forms.ids[places].tolist()]
            rows, bounds = _rows(words, places, candidates, scorer.features)
            scores = scorer.score(rows).ravel().tolist()
            chosen = [
                each.words[scores.index(max(scores[start:end]), start) - start]
                for each, (start, end) in zip(candidates, pairwise(bounds.tolist()), strict=True)
            ]
            splits = splits.replaced(places, chosen)
        return words.with_columns({"words": splits})

    def score(self, predicted: Words, gold: Words) -> dict[str, float]:
        return {"splits_acc": float(predicted["words"].matches(gold["words"]).mean())}

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "_candidates"}

    @cached_property
    def _edits(self) -> list[AffixEdit]:
        return [AffixEdit(Affix(*edit[:2]), Affix(*edit[2:])) for edit in self.facts.edits]

    @cached_property
    def _candidates(self) -> Callable[[str], Any]:
        proposer = self._proposer(Lexicon.from_facts(self.facts.lexicon))
        return lru_cache(CACHED_FORMS)(proposer.candidates)

    def _proposer(self, lexicon: Lexicon) -> "Proposer":
        prefixes = [Affix(*affix) for affix in self.facts.prefixes]
        suffixes = [Affix(*affix) for affix in self.facts.suffixes]
        return Proposer(lexicon, self._edits, AffixIndex(prefixes, suffixes))

    def _held_out(
        self, words: Words, edits: Sequence[AffixEdit]
    ) -> Iterator[tuple[int, CandidateEdits]]:
        """Each word that has a choice, and its candidates as if its fold had not been counted."""
        lexicon = Lexicon.from_facts(self.facts.lexicon)
        forms, tokens = words["form"].to_list(), words.lower.to_list()
        folds = np.repeat(words.folds(N_FOLDS), words.lengths)
        for fold in np.unique(folds):
            places = np.flatnonzero(folds == fold).tolist()
            own = _count(Counter((tokens[i], edits[i]) for i in places), self._edits)
            proposer = self._proposer(lexicon.without(own))
            by_form = {form: proposer.candidates(form) for form in {forms[i] for i in places}}
            for i in places:
                if (candidates := by_form[forms[i]]) and len(candidates.edits) > 1:
                    yield i, candidates

    def _choices(self, words: Words, gold: Words, features: Sequence[str]) -> Choices:
        edits, wanted = _gold_edits(words, gold), gold["words"].map(str.lower).to_list()
        places, candidates, right = [], [], []
        for i, each in self._held_out(words, edits):
            offered = [split.lower() for split in each.words]
            if wanted[i] in offered:
                places.append(i)
                candidates.append(each)
                right.append(offered.index(wanted[i]))
        rows, bounds = _rows(words, np.array(places, dtype=np.intp), candidates, tuple(features))
        return Choices.among_rows(features, rows, bounds, bounds[:-1] + np.array(right, np.int32))


class Proposer:
    """Lists and describes the candidates of a form."""

    def __init__(self, lexicon: Lexicon, edits: Sequence[AffixEdit], affixes: AffixIndex) -> None:
        self._edits, self._affixes = edits, affixes
        self._places = dict(zip(lexicon.keys.tolist(), range(len(lexicon.keys)), strict=True))
        self._bounds = bounds_of(lexicon.sizes).tolist()
        self._labels, self._counts = lexicon.labels.tolist(), lexicon.counts.tolist()
        is_split = np.array([edit != NO_EDIT for edit in edits], dtype=bool)[lexicon.labels]
        self._ever_split = set(lexicon.keys[lexicon.key_ids[is_split]].tolist())

    def candidates(self, form: str) -> CandidateEdits | None:
        """The form's candidates, or None if it is never split."""
        token = form.lower()
        if not (_key(token, TOKEN) in self._ever_split or self._affixes.may_fit(token)):
            return None
        seen = self._seen(token, TOKEN)
        total = sum(seen.values())
        # An edit may not fit if two tokens have one hash.
        edits = [edit for edit, n in seen.items() if n > RARE_SHARE * total and edit.fits(token)]
        if total < COMMON:
            edits = list(dict.fromkeys([NO_EDIT, *edits, *self._affixes.edits(token)]))
        if edits in ([], [NO_EDIT]) or len(form.split()) > 1 or is_always_whole(form):
            return None
        rows = self._describe(token, edits, seen) if len(edits) > 1 else []
        return CandidateEdits(
            edits, [edit.apply(form) for edit in edits], np.array(rows, np.uint32)
        )

    def _seen(self, text: str, role: int) -> dict[AffixEdit, int]:
        """How often each edit was counted under this text."""
        place = self._places.get(_key(text, role))
        if place is None:
            return {}
        pairs = range(self._bounds[place], self._bounds[place + 1])
        return {self._edits[self._labels[pair]]: self._counts[pair] for pair in pairs}

    def _describe(
        self, token: str, edits: list[AffixEdit], seen: dict[AffixEdit, int]
    ) -> list[list[int]]:
        stems = [edit.stem(token) for edit in edits]
        by_stem = {stem: self._seen(stem, STEM) for stem in stems}
        totals = {stem: sum(counts.values()) for stem, counts in by_stem.items()}
        longest_known = max((len(stem) for stem in stems if totals[stem]), default=-1)
        commonest, total = max(totals.values()), sum(seen.values())
        rows = []
        for edit, stem in zip(edits, stems, strict=True):
            counts, last_prefix = by_stem[stem], _last_word(edit.prefix)
            usual = max(counts, key=counts.__getitem__, default=None)
            with_prefix = sum(n for e, n in counts.items() if _last_word(e.prefix) == last_prefix)
            rows.append(
                [
                    _key("\n".join((*edit.prefix, *edit.suffix))),
                    _key(edit.prefix.new),
                    _key("\n".join(edit.suffix)),
                    (1 if edit.prefix.new else 0) + (2 if edit.suffix.new else 0),
                    _key(last_prefix),
                    _bin(seen.get(edit, 0)),
                    1 + 4 * seen.get(edit, 0) // total if total else 0,
                    _key(token),
                    _bin(total),
                    _key(stem),
                    min(len(stem), 8),
                    _bin(totals[stem]),
                    _bin(counts.get(NO_EDIT, 0)),
                    _bin(with_prefix),
                    _bin(sum(n for e, n in counts.items() if e.suffix.new)),
                    _key(_last_word(usual.prefix)) if usual else 1,
                    _bin(sum(self._seen(_start(stem), STEM_START).values())),
                    len(stem) == longest_known and totals[stem] > 0,
                    totals[stem] == commonest,
                    _bin(commonest),
                    *map(_key, (stem[:1], stem[:2], stem[-1:], stem[-2:], stem[-3:])),
                    _key(stem[:1] + stem[2:3] + stem[-1:], len(stem)),
                ]
            )
        return rows


def _rows(
    words: Words, places: Any, candidates: Sequence[CandidateEdits], features: tuple[str, ...]
) -> tuple[Values, Ints]:
    """The rows of the candidates of the words at some places, and where each word's start."""
    n_own, own_columns = _candidate_columns(features)
    sizes = [len(each.edits) for each in candidates]
    rows = np.empty((sum(sizes), len(features)), dtype=np.uint32)
    if candidates:
        rows[:, :n_own] = np.concatenate([each.rows for each in candidates])[:, own_columns]
        if n_own < len(features):
            rows[:, n_own:] = word_rows(words, features[n_own:])[places.repeat(sizes)]
    return rows, bounds_of(sizes)


@lru_cache
def _candidate_columns(features: tuple[str, ...]) -> tuple[int, Any]:
    columns = [CANDIDATE_FEATURES.index(name) for name in features if name in CANDIDATE_FEATURES]
    return len(columns), np.array(columns, dtype=np.intp)


def _gold_edits(words: Words, gold: Words) -> list[AffixEdit]:
    pairs = words.lower.join(gold["words"].map(str.lower))
    parts = (pair.partition("\t") for pair in pairs.strings)
    edits = [AffixEdit.between(token, split) if split else NO_EDIT for token, _, split in parts]
    return [edits[number] for number in pairs.ids.tolist()]


def _count(pairs: Counter[tuple[str, AffixEdit]], edits: Sequence[AffixEdit]) -> Lexicon:
    """A lexicon of tokens with their edits, less any that are not among these."""
    numbers = {edit: number for number, edit in enumerate(edits)}
    keys = [
        [
            _key(token, TOKEN),
            _key(edit.stem(token), STEM),
            _key(_start(edit.stem(token)), STEM_START),
        ]
        for token, edit in pairs
    ]
    labels = np.array([numbers.get(edit, -1) for _, edit in pairs], dtype=np.int32)
    counts = list(pairs.values())
    repeated = np.array(keys, dtype=np.uint32).repeat(counts, axis=0).ravel()
    return Lexicon.count(repeated, labels.repeat(counts).repeat(3))


def _key(text: str, role: int = 0) -> int:
    return crc32(text.encode(), role)


def _start(stem: str) -> str:
    """The stem without what may be an inflection."""
    return stem[:4]


def _bin(count: int) -> int:
    return min(count.bit_length(), 6)


def _last_word(prefix: Affix) -> str:
    return prefix.new.removesuffix("\t").rpartition("\t")[2]
