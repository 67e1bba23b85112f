"""The words of a language that bear on who speaks, from a JSON file beside this module."""

from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import srsly

from ..tasks.word_classes import default_list, parse_classes

MASCULINE, FEMININE, NEUTER = "Masc", "Fem", "Neut"

WordSet = frozenset[str]


@dataclass(frozen=True)
class Lexicon:
    """Entries are in lower case and have no final stop. Any may be empty."""

    masculine: WordSet = frozenset()
    feminine: WordSet = frozenset()
    narrator: WordSet = frozenset()
    objects: WordSet = frozenset()  # Pronouns that are seldom truly the speaker.
    conjunctions: WordSet = frozenset()
    relatives: WordSet = frozenset()
    participants: WordSet = frozenset()  # Other pronouns of the first and second person.
    definite: WordSet = frozenset()  # These begin a description of someone known.
    articles: WordSet = frozenset()
    possessive_endings: WordSet = frozenset()
    name_links: WordSet = frozenset()
    phrase_links: WordSet = frozenset()  # A noun phrase's head comes before the first.
    address_openers: WordSet = frozenset()  # "My dear Ana"
    honorifics: WordSet = frozenset()  # Titles that are part of a name.
    offices: WordSet = frozenset()  # Other titles, besides the nouns for people in `classes`.
    before_first_names: WordSet = frozenset()
    wives_titles: WordSet = frozenset()  # A husband's first name may follow.
    fields: WordSet = frozenset()  # Labels before a colon that are no speaker's.
    synonyms: dict[str, str] = field(default_factory=dict)  # Among titles.
    classes: dict[str, str] = field(default_factory=dict)  # The resolver's. Names have capitals.

    def is_person(self, word: str) -> bool:
        return self.classes.get(word, "").startswith("person")

    def is_title(self, word: str) -> bool:
        return word in self.honorifics or word in self.offices or self.is_person(word)

    def gender_of(self, word: str) -> str:
        """That of a pronoun, a noun or a first name, or "" if it is not known."""
        if word in self.masculine:
            return MASCULINE
        if word in self.feminine:
            return FEMININE
        gender = self.classes.get(word, "").partition(":")[2]
        return gender if gender in (MASCULINE, FEMININE) else ""


@cache
def lexicon_of(lang: str) -> Lexicon:
    path, classes = Path(__file__).with_name(f"{lang}.json"), default_list(lang)
    entries = srsly.read_json(path) if path.is_file() else {}
    for name, value in entries.items():
        entries[name] = frozenset(value.split()) if isinstance(value, str) else value
    if classes:
        entries["classes"] = parse_classes(classes.read_text("utf-8").splitlines(), str(classes))
    return Lexicon(**entries)
