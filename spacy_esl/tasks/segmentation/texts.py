"""Texts for a sentence splitter to train on, made from a corpus's sentences."""

from functools import partial

import numpy as np

from .. import noise
from ..features.token_kinds import TokenKind, token_kinds
from ..words import NO, PARAGRAPH, YES, Words, yes_or_no
from .variants import with_abbreviations

SENTENCES_PER_TEXT = 10
LONGEST_HEADLINE = 8  # Tokens.
QUOTATION_MARKS = ('""', "“”", "«»", "””", "()")


def as_texts(sentences: Words) -> tuple[Words, Words]:
    """Run sentences together, and return those texts without and with their starts.

    A blank line between sentences ends a text, since the model is never asked about one.
    """
    starts_text = sentences["break"].equals(PARAGRAPH)[sentences.bounds[:-1]]
    starts_text[::SENTENCES_PER_TEXT] = True
    bounds = sentences.bounds[np.append(starts_text, True)]
    sentences = sentences.without(["break"])
    return sentences.with_bounds(bounds), _with_starts(sentences).with_bounds(bounds)


def with_noise(words: Words, gold: Words, seed: int) -> tuple[Words, Words]:
    """Those texts, and noisy copies of some."""
    texts = Words(words.bounds, {**words.columns, "start": gold["start"]})
    shares: dict[noise.Noise, float] = {
        noise.lower_case: 0.06,
        noise.upper_case: 0.03,
        noise.curly_marks: 0.05,
        with_last_emoji: 0.03,
        with_list_numbers: 0.03,
        with_references: 0.03,
    }
    if texts["space"].equals(YES).mean() > 0.5:
        shares |= {
            noise.missing_spaces: 0.06,
            partial(with_abbreviations, listed=()): 0.08,
            with_parted_abbreviations: 0.15,
            with_joined_stops: 0.2,
            with_exclamations: 0.25,
            with_pauses: 0.02,
            with_headlines: 0.05,
            with_quotations: 0.04,
        }
    else:
        shares[with_spaces_between] = 0.1
    text_shares: dict[noise.Noise, float] = {
        partial(_in_sentences, kind): share for kind, share in shares.items()
    }
    noisy = texts.with_copies(list(noise.noisy_copies(texts, text_shares, seed + len(words))))
    return noisy.without(["start"]), noisy


def _in_sentences(kind: noise.Noise, texts: Words, random: np.random.Generator) -> Words:
    """The texts, with a kind of noise that takes sentences."""
    bounds = np.union1d(np.flatnonzero(texts["start"].equals(YES)), texts.bounds).astype(np.int32)
    sentences = kind(texts.with_bounds(bounds), random)
    return _with_starts(sentences).with_bounds(sentences.bounds[bounds.searchsorted(texts.bounds)])


def _with_starts(sentences: Words) -> Words:
    starts = np.zeros(len(sentences), dtype=np.int32)
    starts[sentences.bounds[:-1]] = 1
    return sentences.with_columns({"start": yes_or_no(starts)})


def with_last_emoji(sentences: Words, random: np.random.Generator) -> Words:
    return noise.with_emoji(sentences, random, first_share=0.0)


def with_spaces_between(sentences: Words, random: np.random.Generator) -> Words:
    lasts = sentences.bounds[1:] - 1
    return sentences.with_columns({"space": sentences["space"].replaced(lasts, [YES] * len(lasts))})


def with_list_numbers(sentences: Words, random: np.random.Generator) -> Words:
    """The sentences, with a number or a letter before those that follow a stop."""
    firsts = sentences.bounds[:-1]
    follows_stop = token_kinds(sentences["form"])[firsts - 1] == TokenKind.FULL_STOP

    def invent() -> noise.Insertion:
        small, other = random.integers(1, 13, size=2).tolist()
        name = str(random.choice([small, small, small, f"{small}.{other}", "abcde"[other % 5]]))
        pieces = [[name, "."], [name, "."], [f"{name}."], [name, ")"], ["(", name, ")"]]
        return noise.as_one_string(pieces[random.integers(len(pieces))])

    return noise.inserted(sentences, {first: invent() for first in firsts[follows_stop].tolist()})


def with_references(sentences: Words, random: np.random.Generator) -> Words:
    """The sentences, with a number in brackets after each final full stop, as in a wiki."""
    lasts = sentences.bounds[1:] - 1
    lasts = lasts[token_kinds(sentences["form"])[lasts] == TokenKind.FULL_STOP]
    lasts = lasts[random.random(len(lasts)) < 0.6]
    touching = lasts[random.random(len(lasts)) < 0.8]
    spaces = sentences["space"].replaced(touching, [NO] * len(touching))
    references = {
        last: noise.as_one_string(["[", str(random.integers(1, 60)), "]"])
        for last in lasts.tolist()
    }
    return noise.inserted(sentences.with_columns({"space": spaces}), references, after=True)


def with_pauses(sentences: Words, random: np.random.Generator) -> Words:
    """The sentences, with an ellipsis for some of the commas that a small word follows."""
    kinds = token_kinds(sentences["form"])
    places = np.flatnonzero((kinds[:-1] == TokenKind.COMMA) & (kinds[1:] == TokenKind.SMALL))
    places = places[random.random(len(places)) < 0.5]
    marks = random.choice(["...", "…"], size=len(places)).tolist()
    return sentences.with_columns({"form": sentences["form"].replaced(places, marks)})


def with_exclamations(sentences: Words, random: np.random.Generator) -> Words:
    """The sentences, with ! or ? for each comma that ends a quotation, as before who said it."""
    kinds, is_joined = token_kinds(sentences["form"]), sentences["space"].equals(NO)
    ends_quotation = (kinds[:-1] == TokenKind.COMMA) & (kinds[1:] == TokenKind.QUOTE)
    places = np.flatnonzero(ends_quotation & is_joined[:-1])
    marks = random.choice(["!", "?"], size=len(places)).tolist()
    return sentences.with_columns({"form": sentences["form"].replaced(places, marks)})


def with_parted_abbreviations(sentences: Words, random: np.random.Generator) -> Words:
    """The sentences, with abbreviations as a tokenizer gives those that it does not know."""
    sentences = with_abbreviations(sentences, random, listed=())
    places = np.flatnonzero(token_kinds(sentences["form"]) == TokenKind.DOTTED)
    stems = [form[:-1] for form in sentences["form"].take(places).to_list()]
    spaces = sentences["space"].take(places).to_list()
    columns = {
        "form": sentences["form"].replaced(places, stems),
        "space": sentences["space"].replaced(places, [NO] * len(places)),
    }
    stops = {at: [(".", space)] for at, space in zip(places.tolist(), spaces, strict=True)}
    return noise.inserted(sentences.with_columns(columns), stops, after=True)


def with_joined_stops(sentences: Words, random: np.random.Generator) -> Words:
    """The sentences, with a last word or number taken for an abbreviation or an ordinal."""
    lasts = sentences.bounds[1:][sentences.lengths > 2] - 1
    kinds = token_kinds(sentences["form"])
    is_short = (sentences.attribute("length") <= 3) | (kinds == TokenKind.NUMBER)
    is_short &= (kinds < TokenKind.DOTTED) & sentences["space"].equals(NO)
    stops = lasts[sentences["form"].equals(".")[lasts] & is_short[lasts - 1]]
    joined = [f"{form}." for form in sentences["form"].take(stops - 1).to_list()]
    forms = sentences["form"].replaced(stops, joined)
    return noise.deleted(sentences.with_columns({"form": forms}), stops - 1)


def with_headlines(sentences: Words, random: np.random.Generator) -> Words:
    """The sentences, with no full stop after the short ones."""
    is_short = (sentences.lengths > 2) & (sentences.lengths <= LONGEST_HEADLINE)
    lasts = sentences.bounds[1:][is_short] - 1
    stops = lasts[token_kinds(sentences["form"])[lasts] == TokenKind.FULL_STOP]
    spaces = sentences["space"].replaced(stops - 1, [YES] * len(stops))
    return noise.deleted(sentences.with_columns({"space": spaces}), stops)


def with_quotations(sentences: Words, random: np.random.Generator) -> Words:
    """The sentences, with marks around half of those that begin with a word and end in a stop."""
    kinds = token_kinds(sentences["form"])
    ends_in_stop = np.isin(kinds, (TokenKind.FULL_STOP, TokenKind.EXCLAMATION))
    allowed = (kinds[sentences.bounds[:-1]] < TokenKind.DOTTED) & ends_in_stop[
        sentences.bounds[1:] - 1
    ]
    chosen = np.flatnonzero(allowed & (random.random(len(allowed)) < 0.5))
    marks = random.choice(QUOTATION_MARKS, size=len(chosen)).tolist()
    firsts = sentences.bounds[chosen].tolist()
    opened = noise.inserted(
        sentences, {at: [(pair[0], NO)] for at, pair in zip(firsts, marks, strict=True)}
    )
    lasts = opened.bounds[chosen + 1] - 1
    closings = {at: [(pair[1], YES)] for at, pair in zip(lasts.tolist(), marks, strict=True)}
    spaces = opened["space"].replaced(lasts, [NO] * len(lasts))
    return noise.inserted(opened.with_columns({"space": spaces}), closings, after=True)
