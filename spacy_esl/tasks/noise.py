"""Noisy copies of training sentences, as people type them and as other programs garble them.

Each kind of noise takes annotated sentences and returns as many, with their annotation. It changes
the columns "form" and "space" (whether whitespace follows a word).
"""

from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np

from .._util.arrays import Ints
from .words import NO, YES, Column, Words, bounds_of

Noise = Callable[[Words, np.random.Generator], Words]
Insertion = Sequence[tuple[str, str]]  # New words, each with its "form" and its "space".

EMOJI_BLOCKS = (range(0x1F600, 0x1F650), range(0x1F300, 0x1F3FA), range(0x1F90D, 0x1F93A))
CURLY = {'"': ("“", "”"), "'": ("‘", "’")}


def noisy_copies(
    sentences: Words, shares: Mapping[Noise, float], seed: int = 0, run_length: int = 1
) -> Iterator[tuple[Ints, Words]]:
    """For each kind of noise, the numbers of a sample of the sentences, and their noisy copies.

    A sample is drawn in runs of `run_length` neighbours. A copy belongs in its original's fold.
    """
    random = np.random.default_rng(seed)
    runs = np.arange(sentences.n_sentences) // run_length
    for noise, share in shares.items():
        numbers = np.flatnonzero((random.random(len(runs)) < share)[runs]).astype(np.int32)
        if len(numbers):
            yield numbers, noise(sentences.select(numbers), random)


def lower_case(sentences: Words, random: np.random.Generator) -> Words:
    return sentences.with_columns({"form": sentences.lower})


def upper_case(sentences: Words, random: np.random.Generator) -> Words:
    return sentences.with_columns({"form": sentences["form"].map(str.upper)})


def curly_marks(sentences: Words, random: np.random.Generator) -> Words:
    """The sentences with typographic quotation marks and apostrophes."""
    forms = sentences["form"].map(lambda form: form.replace("'", "’")).to_list()
    spaced = sentences["space"].equals(YES)
    follows_space = np.append(True, spaced[:-1])
    follows_space[sentences.bounds[:-1]] = True
    for mark, (opening, closing) in CURLY.items():
        for i in np.flatnonzero(sentences["form"].equals(mark)).tolist():
            forms[i] = opening if follows_space[i] and not spaced[i] else closing
    return sentences.with_columns({"form": Column.of(forms)})


def missing_spaces(sentences: Words, random: np.random.Generator) -> Words:
    """The sentences, with no space after half of those that end in punctuation."""
    lasts = sentences.bounds[1:] - 1
    forms = sentences["form"].take(lasts).to_list()
    is_punctuation = np.array([not any(map(str.isalnum, form)) for form in forms])
    chosen = lasts[is_punctuation & (random.random(len(lasts)) < 0.5)]
    return sentences.with_columns(
        {"space": sentences["space"].replaced(chosen, [NO] * len(chosen))}
    )


def with_emoji(
    sentences: Words,
    random: np.random.Generator,
    labels: Mapping[str, str] | None = None,
    first_share: float = 0.3,
) -> Words:
    """The sentences, each with an emoji first or last, which has these `labels` by column.

    Its other columns are unknown, and it depends on the root.
    """
    n = sentences.n_sentences
    is_first = random.random(n) < first_share
    places = np.where(is_first, sentences.bounds[:-1], sentences.bounds[1:])
    sources = np.insert(np.arange(len(sentences)), places, places - ~is_first)
    added = places + np.arange(n)
    is_original = np.ones(len(sources), dtype=bool)
    is_original[added] = False

    columns = {
        name: column.take(sources).where(is_original) for name, column in sentences.columns.items()
    }
    blocks = [EMOJI_BLOCKS[block] for block in random.integers(len(EMOJI_BLOCKS), size=n)]
    emoji = [chr(random.integers(block.start, block.stop)) for block in blocks]
    columns["form"] = columns["form"].replaced(added, emoji)
    for name, label in (labels or {}).items():
        if name in columns:
            columns[name] = columns[name].replaced(added, [label] * n)
    if "space" in columns:
        inner = np.where(is_first, added, added - 1)  # The word before the new gap.
        touching = inner[random.random(n) < 0.3]
        columns["space"] = sentences["space"].take(sources).replaced(touching, [NO] * len(touching))

    bounds, heads = bounds_of(sentences.lengths + 1), None
    if sentences.heads is not None:
        heads = sentences.heads[sources]
        heads[(heads > 0) & np.repeat(is_first, sentences.lengths + 1)] += 1
        roots = np.flatnonzero((heads == 0) & is_original)
        owners = np.searchsorted(bounds, roots, "right") - 1
        heads[added[owners]] = roots - bounds[owners] + 1
    return Words(bounds, columns, heads)


def as_one_string(forms: Sequence[str]) -> Insertion:
    """Words with no space between them, and one after."""
    return [(form, NO) for form in forms[:-1]] + [(forms[-1], YES)]


def inserted(sentences: Words, insertions: Mapping[int, Insertion], after: bool = False) -> Words:
    """The sentences with new words before those at some places, or after them. Heads are lost."""
    counts = np.ones(len(sentences), dtype=np.int32)
    counts[list(insertions)] += np.array(list(map(len, insertions.values())), dtype=np.int32)
    bounds, sources = bounds_of(counts), np.arange(len(sentences)).repeat(counts)
    is_original = np.zeros(len(sources), dtype=bool)
    is_original[bounds[:-1] if after else bounds[1:] - 1] = True
    columns = {
        name: column.take(sources).where(is_original) for name, column in sentences.columns.items()
    }
    new = [word for place in sorted(insertions) for word in insertions[place]]
    for field, name in enumerate(("form", "space")):
        columns[name] = columns[name].replaced(~is_original, [word[field] for word in new])
    return Words(bounds[sentences.bounds], columns)


def deleted(sentences: Words, places: Ints) -> Words:
    """The sentences without the words at these places. Heads are lost."""
    kept = np.delete(np.arange(len(sentences)), places)
    columns = {name: column.take(kept) for name, column in sentences.columns.items()}
    return Words(kept.searchsorted(sentences.bounds).astype(np.int32), columns)
