"""What a tokenizer must cope with and a corpus may lack, made from the corpus's own sentences."""

from collections.abc import Iterator, Sequence
from functools import partial
from string import ascii_lowercase

import numpy as np

from ..._util.arrays import Flags, Ints
from ..noise import Noise, lower_case, missing_spaces, noisy_copies, upper_case, with_emoji
from ..words import YES, Column, Words, bounds_of, yes_or_no
from .patterns import DOMAINS, FILE_TYPES

RUN_LENGTH = 5  # Neighbouring sentences get the same noise, as a writer's would.
# What may go before a word and after it. A corpus of speech has none, and a small one lacks some.
MARKS = [("(", ")"), ("[", "]"), ('"', '"'), *(("", mark) for mark in ".,:;!?")]
FEWEST_MARKS = 5  # Of one kind, for a corpus to show what becomes of it.


def with_variants(
    sentences: Words, folds: Ints, listed: Sequence[str], seed: int
) -> Iterator[tuple[int, Words]]:
    """Each fold's number, and its sentences followed by noisy copies of some.

    `listed` are tokens that are known from elsewhere, such as abbreviations.
    """
    shares: dict[Noise, float] = {
        lower_case: 0.05,
        upper_case: 0.05,
        missing_spaces: 0.1,
        with_emoji: 0.02,
    }
    sentences = Words(sentences.bounds, {name: sentences[name] for name in ("form", "space")})
    text = "".join(sentences["form"].to_list()).replace("”", '"')
    if lacking := [marks for marks in MARKS if text.count(marks[1]) < FEWEST_MARKS]:
        share = min(0.5, len(lacking) * 30 / sentences.n_sentences)
        shares[partial(with_marks, marks=lacking)] = share
    if is_spaced(sentences):
        shares[with_names_and_numbers] = min(0.3, max(0.08, 400 / sentences.n_sentences))
        if _keeps_full_stops(sentences):
            abbreviations = [text for text in listed if text.endswith(".") and text[0].isalpha()]
            shares[partial(with_abbreviations, listed=abbreviations)] = 0.15
    for fold in np.unique(folds).tolist():
        own = sentences.select(folds == fold)
        copies = [copy for _, copy in noisy_copies(own, shares, seed + fold, RUN_LENGTH)]
        yield fold, Words.concatenate([own, *copies])


def with_marks(
    sentences: Words, random: np.random.Generator, marks: Sequence[tuple[str, str]]
) -> Words:
    """The sentences, with some of these marks as tokens around the last word and one other."""
    forms, spaces = sentences["form"].to_list(), sentences["space"].equals(YES).tolist()
    groups = [[token] for token in zip(forms, spaces, strict=True)]
    is_marked = np.zeros(len(forms), dtype=bool)
    is_marked[_one_in_each(sentences, np.ones(len(forms), dtype=bool), random)] = True
    is_marked[sentences.bounds[1:] - 1] = True
    for i in np.flatnonzero(is_marked).tolist():
        opening, closing = marks[int(random.integers(len(marks)))]
        if forms[i].isalnum():
            # Or else a comma or full stop after a digit would be seen only inside numbers.
            form = str(random.integers(100)) if random.random() < 0.15 else forms[i]
            groups[i] = [(form, False), (closing, spaces[i])]
            if opening:
                groups[i].insert(0, (opening, False))
    tokens = [token for group in groups for token in group]
    columns = {
        "form": Column.of([form for form, _ in tokens]),
        "space": yes_or_no(np.array([space for _, space in tokens], dtype=bool)),
    }
    return Words(bounds_of(list(map(len, groups)))[sentences.bounds], columns)


def with_names_and_numbers(sentences: Words, random: np.random.Generator) -> Words:
    """The sentences, with a word of each made into a file name, domain, code or number."""
    forms = sentences["form"].to_list()
    places = _one_in_each(sentences, _is_word(sentences), random)

    def invent(form: str) -> str:
        small, large = random.integers(1, 100), random.integers(100, 1000)
        if random.random() < 0.4:
            code = f"{form[: random.integers(1, 4)].upper()}{small % 10 or small}"
            numbers = [f"{small}.{large % 100}", f"{small},{large}", f"{small},{large % 10}"]
            return str(random.choice([code, code, *numbers]))
        stem = random.choice(
            [form, form.lower(), form.upper(), f"{form}_{small}", f"{form}{small}"]
        )
        ending = random.choice(FILE_TYPES + DOMAINS)
        if random.random() < 0.3:
            ending = "".join(random.choice(list(ascii_lowercase), random.integers(2, 7)))
        return f"{stem}.{ending}"

    invented = [invent(forms[place]) for place in places]
    return sentences.with_columns({"form": sentences["form"].replaced(places, invented)})


def with_abbreviations(
    sentences: Words, random: np.random.Generator, listed: Sequence[str]
) -> Words:
    """The sentences, with words cut short before numbers, in some names and now and then."""
    forms = sentences["form"].to_list()
    allowed = _is_word(sentences) & sentences["space"].equals(YES)
    allowed[sentences.bounds[1:] - 1] = False
    shortened = {}
    for i in np.flatnonzero(allowed).tolist():
        form, following, chance = forms[i], forms[i + 1], random.random()
        is_title = form.istitle() and following.istitle()
        if len(form) < 5 or chance > (1 if following[0].isdigit() else 0.3 if is_title else 0.02):
            continue
        if listed and random.random() < 0.4:
            short = listed[int(random.integers(len(listed)))]
        elif is_title:
            short = f"{form[0]}."
        elif not following[0].isupper():
            short = f"{form[: random.integers(2, min(len(form) - 1, 7))]}."
        else:
            continue
        shortened[i] = short[0].upper() + short[1:] if is_title or random.random() < 0.4 else short
    places = np.array(list(shortened), dtype=np.intp)
    return sentences.with_columns(
        {"form": sentences["form"].replaced(places, [*shortened.values()])}
    )


def _is_word(sentences: Words) -> Flags:
    """Which words are of letters, and follow a space."""
    follows_space = np.append(True, sentences["space"].equals(YES)[:-1])
    return follows_space & np.array([form.isalpha() for form in sentences["form"].to_list()])


def _one_in_each(sentences: Words, allowed: Flags, random: np.random.Generator) -> Ints:
    """A random one of the allowed words of each sentence that has any."""
    places = random.permutation(np.flatnonzero(allowed))
    return places[np.unique(sentences.firsts[places], return_index=True)[1]].astype(np.int32)


def is_spaced(sentences: Words) -> bool:
    """Whether the language puts spaces between its words."""
    return bool(sentences["space"].equals(YES).mean() > 0.5)


def _keeps_full_stops(sentences: Words) -> bool:
    """Whether a full stop inside a sentence is more often part of a word than a token."""
    forms = sentences["form"].to_list()
    is_inner = np.ones(len(forms), dtype=bool)
    is_inner[sentences.bounds[1:] - 1] = False
    inner = np.flatnonzero(is_inner & sentences["space"].equals(YES)).tolist()
    n_kept = sum(forms[i].endswith(".") and forms[i][-2:-1].isalpha() for i in inner)
    n_split = sum(forms[i] == "." and forms[i - 1].isalpha() for i in inner)
    return n_kept > n_split
