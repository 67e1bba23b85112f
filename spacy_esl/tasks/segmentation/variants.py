"""What a tokenizer must cope with and a corpus may lack, made from the corpus's own sentences."""

from collections.abc import Iterator

import numpy as np

from ..._util.arrays import Flags, Ints
from ..noise import Noise, lower_case, missing_spaces, noisy_copies, upper_case, with_emoji
from ..words import YES, Words

RUN_LENGTH = 5  # Neighbouring sentences get the same noise, as a writer's would.
FILE_TYPES = ("csv", "doc", "docx", "html", "jpg", "json", "mp3", "pdf", "png", "py", "txt", "zip")
DOMAINS = ("com", "org", "net")


def with_variants(sentences: Words, folds: Ints, seed: int) -> Iterator[tuple[int, Words]]:
    """Each fold's number, and its sentences followed by noisy copies of some."""
    shares: dict[Noise, float] = {
        lower_case: 0.05,
        upper_case: 0.05,
        missing_spaces: 0.1,
        with_emoji: 0.02,
    }
    if _is_spaced(sentences):
        shares[with_names_and_numbers] = max(0.02, min(0.2, 300 / sentences.n_sentences))
        if _keeps_full_stops(sentences):
            shares[with_abbreviations] = 0.1
    for fold in np.unique(folds).tolist():
        own = sentences.select(folds == fold)
        copies = [copy for _, copy in noisy_copies(own, shares, seed + fold, RUN_LENGTH)]
        yield fold, Words.concatenate([own, *copies])


def with_names_and_numbers(sentences: Words, random: np.random.Generator) -> Words:
    """The sentences, with a word of each made into a file name, a domain or a number."""
    forms = sentences["form"].to_list()
    places = _one_in_each(sentences, _is_word(sentences), random)

    def invent(form: str) -> str:
        small, large = random.integers(1, 100), random.integers(100, 1000)
        stem = random.choice([form, form, form.lower(), f"{form}_{small}", f"{form}{small}"])
        if random.random() < 0.3:
            return str(random.choice([f"{small}.{large % 100}", f"{small},{large}"]))
        return f"{stem}.{random.choice(FILE_TYPES + 2 * DOMAINS)}"

    invented = [invent(forms[place]) for place in places]
    return sentences.with_columns({"form": sentences["form"].replaced(places, invented)})


def with_abbreviations(sentences: Words, random: np.random.Generator) -> Words:
    """The sentences, with some long words cut short: those before numbers, and a few others."""
    forms = sentences["form"].to_list()
    is_long = _is_word(sentences) & sentences["space"].equals(YES)
    is_long &= np.array([len(form) > 4 for form in forms])
    is_long[sentences.bounds[1:] - 1] = False
    before_number = np.array([form[0].isdigit() for form in [*forms[1:], " "]])
    before_small = np.array([form[0].islower() for form in [*forms[1:], " "]])
    chosen = before_number | before_small & (random.random(len(forms)) < 0.02)
    places = np.flatnonzero(is_long & chosen)

    def shorten(form: str) -> str:
        short = form[: random.integers(2, 5)]
        return f"{short.capitalize() if random.random() < 0.5 else short}."

    shortened = [shorten(forms[place]) for place in places]
    return sentences.with_columns({"form": sentences["form"].replaced(places, shortened)})


def _is_word(sentences: Words) -> Flags:
    """Which words are of letters, and follow a space."""
    follows_space = np.append(True, sentences["space"].equals(YES)[:-1])
    return follows_space & np.array([form.isalpha() for form in sentences["form"].to_list()])


def _one_in_each(sentences: Words, allowed: Flags, random: np.random.Generator) -> Ints:
    """A random one of the allowed words of each sentence that has any."""
    places = random.permutation(np.flatnonzero(allowed))
    return places[np.unique(sentences.firsts[places], return_index=True)[1]].astype(np.int32)


def _is_spaced(sentences: Words) -> bool:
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
