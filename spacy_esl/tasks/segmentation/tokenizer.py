"""Split raw text into a corpus's tokens."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ..._util.arrays import Ints, Values
from ...learn import ChoiceProblem, Choices, Problem, Settings
from ...learn.templates import basic_templates
from ..features.lexicon import Lexicon
from ..task import Task
from ..words import YES, Column, Words, bounds_of, yes_or_no
from .boundaries import FEATURES, Bits, BoundaryFinder, Observation, cut_text, observe
from .patterns import preset_gaps
from .variants import is_spaced, with_variants

N_FOLDS = 10  # A gap's features come from a lexicon that has not seen its fold.
SENTENCES_PER_PARAGRAPH = 5
LOWEST_SHARE = 0.02  # Of exceptions among a kind of gap, for the classifier to be asked about it.
FEWEST_UNSPACED = 0.005  # A share of the words.
MOST_HARD_GAPS = 30_000  # Where spaces do most of the work. A small table stays in the cache.
COUNT_BINS = [1, 2, 4, 16, 128]


@dataclass
class TokenizerFacts:
    lexicon: list[bytes] = field(default_factory=list)  # Of hashes, by Observation.
    joins_spaces: bool = False  # Whether any token has a space in it.


class Tokenizer(Task):
    """Tokenizes the text that some words and their column "space" spell, whatever those words are.

    `listed` are tokens that someone has written down, such as abbreviations. The model learns how
    far to trust them.
    """

    kind = "tokenizer"
    defaults = Settings(budget=48, margin=1, dropout=0.3, epochs=10)
    fewest_epochs = 6
    facts_type = TokenizerFacts
    writes = ("form", "space")
    listed: Sequence[str] = ()

    def design(self, words: Words, gold: Words) -> None:
        listed = _token_keys(self.listed)
        observations = np.full(len(listed), Observation.LISTED, dtype=np.int32)
        self.update_facts(lexicon=Lexicon.count(listed, observations).to_facts())
        self.extend(words, gold)
        templates = self.induce("gaps", lambda: self._choices(gold, FEATURES), self.settings)
        if self.settings.templates == "efi":
            # What is rare in a corpus is common in other text, and single features carry over best.
            templates = list(dict.fromkeys([*basic_templates(FEATURES), *templates]))
        n_choices = min(len(gold), MOST_HARD_GAPS) if is_spaced(gold) else len(gold)
        self.add_model("gaps", FEATURES, templates, 2, n_choices)

    def extend(self, words: Words, gold: Words) -> None:
        text, cuts = as_text(gold)
        by_groups = _finder(Lexicon.count(*observe(text, cuts)))
        lexicon = self._lexicon.merged(Lexicon.count(*observe(text, cuts, by_groups)))
        joins_spaces = any(len(form.split()) > 1 for form in gold["form"].counts())
        self.update_facts(
            lexicon=lexicon.to_facts(), joins_spaces=self.facts.joins_spaces or joins_spaces
        )

    def problems(self, words: Words, gold: Words) -> list[Problem]:
        model = self.models["gaps"]
        return [ChoiceProblem(model.learner, self._choices(gold, model.features))]

    def predict(self, words: Words) -> Words:
        """The tokens of the words' text, as one sentence."""
        text = as_text(words)[0]
        tokens, spaces = cut_text(text, self.find_cuts(text))
        is_blank = np.array([token.isspace() for token in tokens])
        has_space = np.array(spaces) | np.append(is_blank[1:], False)
        columns = {
            "form": Column.of(tokens).take(~is_blank),
            "space": yes_or_no(has_space[~is_blank]),
        }
        return Words(bounds_of([len(columns["form"])]), columns)

    def score(self, predicted: Words, gold: Words) -> dict[str, float]:
        return {"token_f": token_f(predicted["form"].to_list(), gold["form"].to_list())}

    def find_cuts(self, text: str) -> bytearray:
        """A byte for each offset and the end: 1 where a token or whitespace starts or ends."""
        scorer = self.models["gaps"].scorer
        if self._finder.scorer is not scorer:  # Training has moved on.
            del self._finder
        return self._finder.find_cuts(text, preset_gaps(text))

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "_finder"}

    @cached_property
    def _lexicon(self) -> Lexicon:
        return Lexicon.from_facts(self.facts.lexicon)

    @cached_property
    def _finder(self) -> BoundaryFinder:
        lexicon, scorer = self._lexicon, self.models["gaps"].scorer
        return BoundaryFinder(lexicon.keys, _entries(lexicon), self.facts.joins_spaces, scorer)

    def _choices(self, gold: Words, features: Sequence[str]) -> Choices:
        columns = [FEATURES.index(name) for name in features]
        rows, labels = [], []
        for fold_rows, fold_labels in self._examples(gold):
            rows.append(fold_rows.take(columns, axis=1))
            labels.append(fold_labels)
        return Choices.among_labels(features, np.concatenate(rows), np.concatenate(labels), 2)

    def _examples(self, gold: Words) -> Iterator[tuple[Values, Ints]]:
        """The rows and labels of each fold, and of its noisy copies."""
        lexicon = self._lexicon
        whole = _finder(lexicon)
        folds = gold.folds(N_FOLDS)
        for fold, variants in with_variants(gold, folds, self.listed, self.settings.seed):
            own = Lexicon.count(*observe(*as_text(gold.select(folds == fold)), whole))
            finder = _finder(lexicon.without(own), self.facts.joins_spaces)
            text, cuts = as_text(variants)
            yield finder.examples(text, cuts, preset_gaps(text))


def as_text(words: Words) -> tuple[str, NDArray[np.uint8]]:
    """The words' text, with sentences joined as the column "space" says, and its cuts."""
    gaps = np.where(words["space"].equals(YES), " ", "").astype(object)
    gaps[words.bounds[SENTENCES_PER_PARAGRAPH::SENTENCES_PER_PARAGRAPH] - 1] = "\n\n"
    pieces = [piece for pair in zip(words["form"].to_list(), gaps, strict=True) for piece in pair]
    offsets = bounds_of(list(map(len, pieces)))
    cuts = np.zeros(offsets[-1] + 1, dtype=np.uint8)
    cuts[offsets] = 1
    return "".join(pieces), cuts


def shows_spacing(words: Words) -> bool:
    """Whether the words come from real text, in which punctuation at least touches them."""
    is_unspaced = ~words["space"].equals(YES)
    is_unspaced[words.bounds[1:] - 1] = False
    return bool(is_unspaced.mean() > FEWEST_UNSPACED)


def token_f(predicted: Sequence[str], gold: Sequence[str]) -> float:
    """The F1 of two tokenizations of one text. Whitespace is ignored."""

    def spans(tokens: Sequence[str]) -> set[tuple[int, int]]:
        ends = bounds_of([len("".join(token.split())) for token in tokens]).tolist()
        return {span for span in pairwise(ends) if span[0] < span[1]}

    ours, theirs = spans(predicted), spans(gold)
    return 2 * len(ours & theirs) / max(len(ours) + len(theirs), 1)


def _token_keys(tokens: Sequence[str]) -> Values:
    if not tokens:
        return np.zeros(0, dtype=np.uint32)
    columns = {"form": Column.of(tokens), "space": yes_or_no(np.ones(len(tokens), dtype=bool))}
    keys, observations = observe(*as_text(Words(bounds_of([len(tokens)]), columns)))
    return keys[observations == Observation.TOKEN]


def _finder(lexicon: Lexicon, joins_spaces: bool = False) -> BoundaryFinder:
    return BoundaryFinder(lexicon.keys, _entries(lexicon), joins_spaces)


def _entries(lexicon: Lexicon) -> NDArray[np.intp]:
    """The Bits of each key."""
    table = np.zeros((len(Observation), len(lexicon.keys)), dtype=np.int64)
    table[lexicon.labels, lexicon.key_ids] = lexicon.counts
    tokens, capitalised, uncapitalised, listed, usual, exceptions = table
    entries = np.digitize(tokens, COUNT_BINS)
    entries[capitalised > uncapitalised] |= Bits.IS_CAPITALISED
    entries[capitalised < uncapitalised] |= Bits.IS_UNCAPITALISED
    entries[listed > 0] |= Bits.IS_LISTED
    entries[exceptions > LOWEST_SHARE * (usual + exceptions)] |= Bits.HAS_EXCEPTIONS
    return entries
