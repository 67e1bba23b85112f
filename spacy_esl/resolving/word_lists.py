"""The closed classes of a language, from a JSON file beside this module or from the user's."""

from dataclasses import dataclass, field, fields
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import srsly

from ..errors import EslError

WordSet = frozenset[str]


@dataclass(frozen=True)
class WordList:
    """All entries are in lower case. A file gives each set as one string of words."""

    # The pronouns that are replaced, and their roles.
    subjects: WordSet = frozenset()
    objects: WordSet = frozenset()
    possessives: WordSet = frozenset()
    plural_pronouns: WordSet = frozenset()
    thing_pronouns: WordSet = frozenset()
    # The pronouns that stay.
    speaker_possessives: WordSet = frozenset()
    speaker_subjects: WordSet = frozenset()
    other_pronouns: WordSet = frozenset()

    possessive_endings: WordSet = frozenset()
    possessive_ending: str = ""
    plural_ending: str = ""  # After it, a possessive takes only the apostrophe.
    plural_nouns: WordSet = frozenset()
    definite_forms: dict[str, str] = field(default_factory=dict)
    numbers: WordSet = frozenset()
    definite_article: str = ""  # Put before those.
    articles: WordSet = frozenset()
    determiners: WordSet = frozenset()
    quantifiers: WordSet = frozenset()
    prepositions: WordSet = frozenset()
    name_links: WordSet = frozenset()
    conjunctions: WordSet = frozenset()
    alternatives: WordSet = frozenset()
    clause_openers: WordSet = frozenset()
    comparisons: WordSet = frozenset()
    titles: WordSet = frozenset()
    adverbs: WordSet = frozenset()
    bound_to_pronouns: WordSet = frozenset()  # "them all", "he who"
    before_objects: WordSet = frozenset()  # "let her go"
    before_two_objects: WordSet = frozenset()  # "gave her permission", "made her captain"
    # What says when, with no preposition: "today", and "next week".
    days: WordSet = frozenset()
    before_periods: WordSet = frozenset()
    periods: WordSet = frozenset()

    auxiliaries: WordSet = frozenset()
    contractions: dict[str, str] = field(default_factory=dict)
    perfect_contractions: dict[str, str] = field(default_factory=dict)
    only_perfect: WordSet = frozenset()  # Participles that are never passive.
    past_forms: WordSet = frozenset()
    past_ending: str = ""
    adverb_ending: str = ""
    numberless_verbs: WordSet = frozenset()

    @cached_property
    def replaced(self) -> WordSet:
        return self.subjects | self.objects | self.possessives

    @cached_property
    def pronouns(self) -> WordSet:
        speakers = self.speaker_subjects | self.speaker_possessives
        return self.replaced | speakers | self.other_pronouns

    @cached_property
    def function_words(self) -> WordSet:
        links = self.prepositions | self.conjunctions | self.clause_openers | self.comparisons
        return self.pronouns | self.determiners | self.quantifiers | links

    @cached_property
    def never_after_possessive(self) -> WordSet:
        counts = self.determiners - self.articles - self.pronouns - set(self.definite_forms)
        return (self.function_words - counts) | self.auxiliaries  # "her two sons"


_overrides: dict[str, WordList] = {}


def use_word_list(lang: str, path: str | Path | None) -> None:
    """Use a file like `en.json` for a language, in this process. None restores the default."""
    if path is None:
        _overrides.pop(lang, None)
    else:
        _overrides[lang] = _read(Path(path))


def word_list(lang: str) -> WordList:
    """The language's list, which is empty if it has none."""
    return _overrides.get(lang) or _bundled(lang)


@cache
def _bundled(lang: str) -> WordList:
    path = Path(__file__).parent / f"{lang}.json"
    return _read(path) if path.is_file() else WordList()


def _read(path: Path) -> WordList:
    try:
        content = srsly.read_json(path)
    except (OSError, ValueError) as error:
        raise EslError(f"{path}: cannot read a word list: {error}") from error
    if not isinstance(content, dict):
        raise EslError(f"{path}: a word list is a JSON object")
    types = {each.name: each.type for each in fields(WordList)}
    values: dict[str, Any] = {}
    for name, value in content.items():
        if name not in types:
            raise EslError(f"{path}: unknown entry {name!r}; the entries are {', '.join(types)}")
        if types[name] in (str, WordSet):
            if not isinstance(value, str):
                raise EslError(f"{path}: {name!r} must be a string")
        elif not isinstance(value, dict) or not all(isinstance(v, str) for v in value.values()):
            raise EslError(f"{path}: {name!r} must map words to words")
        values[name] = frozenset(value.split()) if types[name] == WordSet else value
    return WordList(**values)
