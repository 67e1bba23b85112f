"""A cheap first-order parser whose job is to rule out most heads."""

from collections.abc import Sequence

import numpy as np

from ...._util.arrays import Ints, Values
from ...._util.parallel import in_parallel
from ....learn import Choices, LinearModel, Settings
from ...features.tree import batch_heads
from ...layout import in_role, window
from ...task import Task, features_used, templates_within
from ...words import Words
from ..arcs import ArcRows
from ..features import CLASS_LIMIT, ParserFeatures
from .candidates import Candidates
from .pruning import ArcLengths

SETTINGS = Settings(budget=16, epochs=4, margin=0.5, dropout=0)
WORD_FEATURES = [*window("pos", 0, -1, 1), *window("word", 0, -1, 1, -2)]
MAX_WORDS = 200_000  # More would not change so small a model.
LONGEST_ARC = 100
COMPETITORS_SHOWN = 6
OUTLIERS = 0.002  # The share of each kind of arc that may be ruled out by its length.
FIRST_PASS_FOLDS = 4
FEWEST_SENTENCES = 50  # Different ones. With fewer, a fold model knows nothing of its fold.
MODEL = "first-pass"


def train_first_pass(
    task: Task, inputs: ParserFeatures, gold: Words, lengths: ArcLengths
) -> list[LinearModel]:
    """A first-pass model for the task, and then a fold model for each fold of the corpus.

    With those, the second pass learns from the kind of candidates that new text will have.
    """
    assert gold.heads is not None
    random = np.random.default_rng(task.settings.seed)
    sample = random.random(gold.n_sentences) < MAX_WORDS / len(gold)
    inputs = ParserFeatures(inputs.words.select(sample), inputs.grammar)
    heads = gold.heads[gold.index_of(sample)]
    first_arc, allowed = lengths.arcs(inputs)
    candidates = Candidates(inputs.words.bounds, first_arc, allowed, np.zeros_like(allowed))
    word_features = [*WORD_FEATURES, "morph"] if inputs.grammar.inflections else WORD_FEATURES
    features = [
        *in_role("head", word_features),
        *in_role("dep", word_features),
        "direction", "distance", *inputs.grammar.between_features,
    ]  # fmt: skip

    def choices(features: Sequence[str], n_competitors: int) -> tuple[Choices, Ints]:
        """Each word's gold head against about so many others, and which words those are."""
        shown = random.random(len(allowed)) * np.diff(first_arc)[candidates.deps] < n_competitors
        arcs, bounds, right = candidates.as_choices(heads, shown)
        rows = ArcRows(inputs, features).rows(candidates.batch_heads[arcs], candidates.deps[arcs])
        return Choices.among_rows(features, rows, bounds, right), candidates.deps[arcs[right]]

    settings = SETTINGS.updated({"seed": task.settings.seed})
    templates = task.induce(MODEL, lambda: choices(features, COMPETITORS_SHOWN)[0], settings)
    templates = templates_within(features, templates)
    used = features_used(features, templates)
    examples, words = choices(used, 2 * LONGEST_ARC)
    folds = np.repeat(sentence_folds(inputs.words), inputs.words.lengths)[words]

    def fit_without(fold: int) -> LinearModel:
        model = LinearModel.blank(used, templates, 1, len(heads), settings)
        return model.fit(examples, folds != fold)

    n_folds = FIRST_PASS_FOLDS if len(np.unique(_hashes(inputs.words))) >= FEWEST_SENTENCES else 0
    return in_parallel(fit_without, range(-1, n_folds))


def sentence_folds(words: Words) -> Ints:
    """Each sentence's fold. It goes by the words, and so is the same in any batch."""
    return (_hashes(words) % FIRST_PASS_FOLDS).astype(np.int32)


def _hashes(words: Words) -> Values:
    return np.add.reduceat(words.attribute("form"), words.bounds[:-1], dtype=np.uint32)


def longest_arcs(inputs: ParserFeatures, heads: Ints) -> Ints:
    """How long an arc gets, for each class of dependent, direction and class of head.

    Its shape is [CLASS_LIMIT, 2, CLASS_LIMIT].
    """
    deps = np.flatnonzero(heads > 0)
    parents = batch_heads(inputs.words, heads)[deps]
    counts = np.zeros((CLASS_LIMIT, 2, CLASS_LIMIT, LONGEST_ARC + 1), dtype=np.int32)
    lengths = np.minimum(np.abs(deps - parents), LONGEST_ARC)
    sides = (parents < deps).astype(int)
    np.add.at(counts, (inputs.classes[deps], sides, inputs.classes[parents], lengths), 1)
    at_least = counts[..., ::-1].cumsum(axis=3)[..., ::-1]
    longest = (at_least[..., 1:] > OUTLIERS * at_least[..., :1]).sum(axis=3)
    return longest + 1 + longest // 8  # New text has longer ones.
