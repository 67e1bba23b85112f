"""The short name that a mention gives its entity, and which mention gives the best."""

from collections.abc import Sequence
from enum import IntEnum
from functools import cached_property

from ..spans import StoredSpan
from .passage import DocText, TextWord

LONGEST_DESCRIPTION = 6  # In words. Beyond this, trailing phrases are dropped.
_BREAKS = frozenset([",", ";", ":", "(", "[", "--", "—", "–"])
_STRAY = _BREAKS | {".", "-"}
_QUOTATION_MARKS = frozenset('"“”«»')


class MentionKind(IntEnum):
    """Kinds of mention, the most informative first. The last two never replace a pronoun."""

    NAME = 0
    DESCRIPTION = 1
    OTHER = 2  # A verb, or a phrase such as "every pilot".
    PRONOUN = 3


def tidied(name: str) -> str:
    """The name on one line, and without a quotation mark whose partner was cut off."""
    if sum(map(name.count, _QUOTATION_MARKS)) % 2:
        name = "".join(character for character in name if character not in _QUOTATION_MARKS)
    return " ".join(name.split())


class Entity:
    """A cluster's mentions in text order, and the one that the user chose to stand for it."""

    def __init__(
        self, passage: DocText, mentions: Sequence[StoredSpan], chosen: StoredSpan | None
    ) -> None:
        self.passage, self.mentions, self.chosen = passage, mentions, chosen

    @cached_property
    def names(self) -> list["Name"]:
        return [Name(self.passage, mention) for mention in self.mentions]

    @cached_property
    def name(self) -> "Name":
        if self.chosen is not None:
            return Name(self.passage, self.chosen)
        return min(self.names, key=Name.rank)  # The earliest of the best.


class Name:
    """A mention, and its `core`: the words that could take a pronoun's place."""

    def __init__(self, passage: DocText, mention: StoredSpan) -> None:
        self.passage, self.lists, self.mention = passage, passage.lists, mention
        self.label = passage.doc.vocab.strings[mention.label]
        self.whole = passage.word_range(mention.start_char, mention.end_char)
        self.core = self.whole if len(self.whole) < 2 else self._find_core()
        self.words = passage.words[self.core.start : self.core.stop]

    @property
    def text(self) -> str:
        if not self.words:
            return ""
        return tidied(self.passage.text[self.words[0].start : self.words[-1].end])

    def rank(self) -> tuple[int, ...]:
        """A sort key, best first: "Mira Okafor", "Dr. Okafor", "Mira", "the pilot"."""
        lists = self.lists
        shared = self.kind, self.is_inflected, len(self.words) > LONGEST_DESCRIPTION
        if self.kind != MentionKind.NAME:
            is_personal = any(word.key in lists.speaker_possessives for word in self.words)
            return *shared, self.may_be_verb, is_personal
        is_full = len(self._proper_words(self.core)) > 1
        has_title = any(word.key in lists.titles for word in self.words)
        return *shared, not self._is_capitalized(self.core), not is_full, has_title == is_full

    @cached_property
    def kind(self) -> MentionKind:
        if all(word.is_punctuation for word in self.words):
            return MentionKind.PRONOUN
        if len(self.words) == 1 and self._is_pronoun(self.words[0]):
            return MentionKind.PRONOUN
        if self.label == "NAME" or self._is_proper(self.core):
            return MentionKind.NAME
        if self.words[0].key in self.lists.quantifiers or self._is_clause():
            return MentionKind.OTHER
        return MentionKind.DESCRIPTION

    @property
    def may_be_verb(self) -> bool:
        """Whether it is one word with no tag or label: "grew" then looks like "water"."""
        if len(self.words) != 1 or self.label or self.words[0].pos:
            return False
        return self.kind == MentionKind.DESCRIPTION

    @property
    def is_inflected(self) -> bool:
        return bool(self.words) and self._head(self.core).feature("Case") not in ("", "Nom")

    @property
    def is_plural(self) -> bool:
        lists, head = self.lists, self._head(self.core)
        if any(word.key in lists.conjunctions for word in self.words):
            return True
        if head.feature("Number") == "Plur" or head.key in lists.plural_nouns:
            return True
        ending = lists.plural_ending
        return head.key.endswith(ending) and not head.key.endswith(2 * ending)

    @property
    def has_own_capital(self) -> bool:
        """Whether the first word keeps its capital in the middle of a sentence."""
        passage, first = self.passage, self.words[0]
        if not first.text[1:].islower() and len(first.text) > 1:
            return True
        if self._is_function_word(first):
            return not passage.may_start_sentence(self.core.start) and len(self.words) > 1
        if len(self.words) == 1 and passage.is_common_word(first):
            return False  # Taggers take many a sentence's first noun for a name.
        if not passage.may_start_sentence(self.core.start) or self.kind == MentionKind.NAME:
            return True
        if first.pos:
            return first.pos == "PROPN" or (
                first.pos == "ADJ" and first.text in passage.inner_forms
            )
        is_noun = self.label == "NOMINAL" and len(self.words) == 1
        return not is_noun and not passage.is_common_word(first)

    def _find_core(self) -> range:
        core = self._trimmed(self.whole)
        if (end := self._first_break(core)) is not None:
            core, rest = self._trimmed(range(core.start, end)), range(end + 1, core.stop)
            rest = self._trimmed(range(rest.start, self._first_break(rest) or rest.stop))
            # "a pilot, Tomas," but not "a school in Lyon, France".
            is_apposition = self.passage[end].text == "," and self._is_proper(rest)
            if is_apposition and not self.passage[end - 1].is_capitalized:
                core = rest
        return self._trimmed(self._shortened(self._without_role(core))) or self.whole

    def _trimmed(self, words: range) -> range:
        """The words without a possessive ending, or stray punctuation at either end."""
        passage = self.passage
        while words and passage[words[0]].text in _STRAY:
            words = words[1:]
        while len(words) > 1 and (
            passage[words[-1]].text in _STRAY
            or passage[words[-1]].key in self.lists.possessive_endings
        ):
            words = words[:-1]
        return words

    def _first_break(self, words: range) -> int | None:
        """Where an apposition, an aside or a clause begins."""
        passage, lists = self.passage, self.lists
        for i in words[1:]:
            word, before = passage[i], passage[i - 1]
            if word.text in _BREAKS:
                is_inside_word = word.text == "–" and before.end == word.start
                if not is_inside_word and not (word.text == "," and self._continues(i, words)):
                    return i
            elif word.key in lists.comparisons and i - 1 > words.start:
                return i - 1
            elif word.key in lists.clause_openers and not word.is_capitalized:
                if not self._is_function_word(before):
                    return i
                if word.key not in lists.determiners and i - 1 > words.start:
                    return i - 1  # "the house / in which"
            elif self._starts_clause(i):
                return i
        return None

    def _continues(self, comma: int, words: range) -> bool:
        """Whether a comma is between adjectives, or within a list of names."""
        passage, conjunctions = self.passage, self.lists.conjunctions
        before, rest = passage[comma - 1], passage.words[comma + 1 : words.stop]
        if before.pos == "ADJ":
            return True
        if not before.pos and comma - words.start == 2 and len(rest) > 1:
            around = before, *rest[:2]
            is_open_class = all(w.text.islower() and not self._is_function_word(w) for w in around)
            if is_open_class and not passage.is_past(rest[0]):
                return True
        return any(word.key in conjunctions for word in rest) and all(
            word.is_capitalized or word.text == "," or word.key in conjunctions for word in rest
        )

    def _starts_clause(self, i: int) -> bool:
        """Whether a reduced relative clause starts here: "the boat / she built"."""
        word, before = self.passage[i], self.passage[i - 1]
        if self._is_function_word(before) or before.is_punctuation or before.end == word.start:
            return False
        if word.key in self.lists.subjects or word.key in self.lists.speaker_subjects:
            return not before.is_capitalized
        opens = word.pos in ("VERB", "SCONJ") or word.tag == "TO"
        return opens and before.pos in ("NOUN", "PROPN") and not word.is_finite_verb

    def _without_role(self, words: range) -> range:
        """The words without a role before a name: "Tomas" for "my friend Tomas"."""
        passage = self.passage
        start = words.stop
        while start > words.start and passage[start - 1].pos == "PROPN":
            start -= 1
        role = passage[start - 1]
        if words.start < start < words.stop and role.pos == "NOUN" and role.text.islower():
            return range(start, words.stop) if self._head(words).pos == "PROPN" else words
        return words

    def _shortened(self, words: range) -> range:
        if len(words) <= LONGEST_DESCRIPTION or self._is_capitalized(words):
            return words
        cuts = [
            i
            for i in words[2:]
            if self._is_preposition(i) and not self._is_function_word(self.passage[i - 1])
        ]
        fitting = [i for i in cuts if i - words.start <= LONGEST_DESCRIPTION]
        return range(words.start, max(fitting) if fitting else min(cuts, default=words.stop))

    def _is_preposition(self, i: int) -> bool:
        word = self.passage[i]
        is_free = self.passage[i - 1].text != "-" and self.passage[i + 1].text != "-"
        return is_free and (word.key in self.lists.prepositions or word.pos == "ADP")

    def _head(self, words: range) -> TextWord:
        """The last word before any preposition."""
        end = next((i for i in words[1:] if self._is_preposition(i)), words.stop)
        return self.passage[end - 1]

    def _is_pronoun(self, word: TextWord) -> bool:
        if self.label in ("NAME", "PRONOUN", "POSSESSIVE"):
            return self.label != "NAME"
        if word.pos in ("PRON", "DET"):
            return True
        if not self.lists.replaced:
            return not word.pos and self.passage.doc.vocab[word.key].is_stop
        is_acronym = word.is_upper_case and word.key in self.lists.other_pronouns  # "US"
        return word.key in self.lists.pronouns and not is_acronym and word.pos != "PROPN"

    def _is_function_word(self, word: TextWord) -> bool:
        return word.pos == "DET" or (
            word.key in self.lists.function_words and not word.is_upper_case
        )

    def _is_link(self, word: TextWord) -> bool:
        return word.key in self.lists.name_links or self._is_function_word(word)

    def _proper_words(self, words: range) -> list[TextWord]:
        return [
            word
            for word in (self.passage[i] for i in words)
            if word.pos == "PROPN" or word.text != word.text.lower()
            if word.key not in self.lists.titles and not self._is_function_word(word)
        ]

    def _is_capitalized(self, words: range) -> bool:
        return not any(
            word.text.islower() and not self._is_link(word) and word.text[0].isalpha()
            for word in (self.passage[i] for i in words)
        )

    def _is_proper(self, words: range) -> bool:
        if not words or not (proper := self._proper_words(words)):
            return False
        first, head = self.passage[words.start], self._head(words)
        if first.key in self.lists.definite_forms or first.key in self.lists.quantifiers:
            return False
        if head.pos:
            return head.pos == "PROPN"
        if len(words) == 1 and self.passage.may_start_sentence(words.start):
            return self.label != "NOMINAL" and not self.passage.is_common_word(first)
        return head in proper and self._is_capitalized(words)

    def _is_clause(self) -> bool:
        """Whether the mention is an event or a property, which no noun phrase spells out."""
        lists, first = self.lists, self.words[0]
        if any(word.is_finite_verb or word.key in lists.auxiliaries for word in self.words):
            return True
        if len(self.words) == 1:
            return first.pos in ("VERB", "AUX", "ADJ", "ADV", "INTJ")
        if first.key in lists.subjects or first.key in lists.speaker_subjects:
            return True
        takes_object = self.words[1].key in lists.articles and not self._is_function_word(first)
        return takes_object or (not first.pos and self.words[-1].key in lists.past_forms)
