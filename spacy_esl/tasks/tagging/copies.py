"""Noisy copies of sentences for a tagger to train on."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

import numpy as np

from .. import noise
from ..features.token_kinds import TokenKind, token_kinds
from ..folding import folded
from ..words import Words

LOWER_SHARE, UPPER_SHARE, CURLY_SHARE, EMOJI_SHARE = 0.12, 0.02, 0.02, 0.02  # Of the sentences.


def with_noise(words: Words, gold: Words, tags: Sequence[str], seed: int) -> tuple[Words, Words]:
    """The sentences followed by noisy copies of some, without and with their tags."""
    tags = [name for name in tags if name in gold.columns]
    tagged = Words(words.bounds, {**words.columns, **{name: gold[name] for name in tags}})
    kinds = token_kinds(words["form"])
    shares: dict[noise.Noise, float] = {}
    if np.any(kinds == TokenKind.CAPITALISED):
        shares |= {noise.lower_case: LOWER_SHARE, noise.upper_case: UPPER_SHARE}
    if np.any(kinds == TokenKind.QUOTE):
        shares[noise.curly_marks] = CURLY_SHARE
    if labels := _symbol_tags(tagged, tags):
        shares[partial(noise.with_emoji, labels=labels)] = EMOJI_SHARE
    copies = noise.noisy_copies(tagged, shares, seed + len(words))
    tagged = tagged.with_copies([(numbers, folded(each)) for numbers, each in copies])
    return tagged.without(tags), tagged


def _symbol_tags(gold: Words, tags: Sequence[str]) -> dict[str, str]:
    """By column, the tags that most kinds of emoji have in the corpus, or else of symbol."""
    is_symbol = gold["pos"].equals("SYM")
    is_emoji = (token_kinds(gold["form"]) == TokenKind.EMOJI) & (is_symbol | ~gold["pos"].known())
    places = np.flatnonzero(is_emoji if is_emoji.any() else is_symbol)
    rows = zip(*(gold[name].take(places).to_list() for name in ("form", *tags)), strict=True)
    counts = Counter(row[1:] for row in dict.fromkeys(rows))
    return dict(zip(tags, counts.most_common(1)[0][0], strict=True)) if counts else {}
