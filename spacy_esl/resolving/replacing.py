"""Put names in place of pronouns. Where that is unsure or would read wrongly, the pronoun stays."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from spacy.tokens import Doc, Span, Token

from .certainty import LinkTree
from .names import Entity, MentionKind, Name, tidied
from .passage import DocText, TextWord

DEEPEST_NESTING = 2  # "Mira's brother's dog"
LONGEST_NAME = 12  # In words.
NEARLY = 0.95  # The share of its anchor's probability that a pronoun's best name must have.


class Replacement(NamedTuple):
    """A pronoun, and the text that `resolved_text` has in its place."""

    pronoun: Token
    antecedent: Span  # The mention that the text is made from.
    text: str
    confidence: float | None  # That the two mean the same. None if no model gave probabilities.


class Resolution(NamedTuple):
    text: str
    replacements: list[Replacement]


class Edit(NamedTuple):
    start: int
    end: int
    text: str


class Pronoun(NamedTuple):
    tree: LinkTree
    number: int  # Among its entity's mentions.
    label: str


def resolve(doc: Doc, trees: Sequence[LinkTree], threshold: float | None = None) -> Resolution:
    """The text with names for the pronouns whose probability reaches the threshold.

    By default, that is the threshold of the component that made the clusters.
    """
    if not trees:
        return Resolution(doc.text, [])
    passage, links = trees[0].entity.passage, trees[0].links
    resolver = _Resolver(passage, trees, links.threshold if threshold is None else threshold)
    edits: list[Edit] = []
    replacements = []
    for i, text in resolver.texts():
        word, (name, probability) = passage[i], resolver.names[i]
        edits += Edit(word.start, word.end, text), *resolver.expanded_contraction(i + 1)
        tree, number, _ = resolver.pronouns[i]
        token, confidence = doc[tree.entity.mentions[number].start], round(probability, 3)
        replacements.append(
            Replacement(token, name.mention.on(doc), text, confidence if links.group else None)
        )
    return Resolution(_edited(passage.text, 0, len(passage.text), edits), replacements)


def _edited(text: str, start: int, end: int, edits: Iterable[Edit]) -> str:
    pieces: list[str] = []
    for edit in edits:
        pieces += text[start : edit.start], edit.text
        start = edit.end
    return "".join([*pieces, text[start:end]])


class _Resolver:
    """Words are known by their index in the passage."""

    def __init__(self, passage: DocText, trees: Sequence[LinkTree], threshold: float) -> None:
        self.passage, self.lists, self.threshold = passage, passage.lists, threshold
        self.pronouns: dict[int, Pronoun] = {}
        self.phrase_starts: set[int] = set()
        self.repeats: set[int] = set()  # Within a mention of the same entity.
        for tree in trees:
            reach = -1
            for number, name in enumerate(tree.entity.names):
                i = name.whole.start
                if len(name.whole) > 1:
                    self.phrase_starts.add(i)
                elif name.kind == MentionKind.PRONOUN and self._is_whole_word(name):
                    self.pronouns.setdefault(i, Pronoun(tree, number, name.label))
                    if i < reach:
                        self.repeats.add(i)
                    continue
                reach = max(reach, name.whole.stop)
        # For the pronouns that have one: a name, and the probability that it is meant.
        self.names = {i: found for i in self.pronouns if (found := self._name(self.pronouns[i]))}

    def _name(self, pronoun: Pronoun) -> tuple[Name, float] | None:
        """The entity's best name, or the pronoun's own anchor if that is much surer."""
        tree, entity = pronoun.tree, pronoun.tree.entity
        name = entity.name
        if name.kind > MentionKind.DESCRIPTION:
            return None
        probability = tree.probabilities(name)[pronoun.number]
        anchor, of_anchor = tree.anchors[pronoun.number]
        is_doubtful = probability < max(self.threshold, NEARLY * of_anchor)
        may_stand_in = (
            entity.chosen is None and entity.names[anchor].kind <= MentionKind.DESCRIPTION
        )
        if is_doubtful and may_stand_in:
            name, probability = entity.names[anchor], of_anchor
        return (name, probability) if probability >= self.threshold else None

    def _is_whole_word(self, name: Name) -> bool:
        word = self.passage[name.whole.start]
        return (word.start, word.end) == (name.mention.start_char, name.mention.end_char)

    def texts(self) -> Iterator[tuple[int, str]]:
        """Each pronoun that is replaced, and what by."""
        for i in sorted(self.names):
            if not self._is_replaceable(i) or not self._agrees(i, self.names[i][0]):
                continue
            if (text := self._phrase(i, i, ())) is None:
                continue
            word = self.passage[i]
            if word.is_upper_case:
                text = text.upper()
            elif word.is_capitalized and text.split()[0].islower():
                text = text[0].upper() + text[1:]
            yield i, text

    def _is_replaceable(self, i: int) -> bool:
        passage, lists = self.passage, self.lists
        word, before, after = passage[i], passage[i - 1], passage[i + 1]
        if i in self.repeats or self._is_joined(before, word) or self._is_joined(word, after):
            return False
        if not lists.replaced:
            return _is_plain_subject(word)
        if word.key not in lists.replaced:
            return False
        if after.key in lists.bound_to_pronouns and word.key not in lists.possessives:
            return False
        if word.is_capitalized and after.is_capitalized and not passage.may_start_sentence(i):
            return word.is_upper_case  # "Her Majesty"
        return not (self._is_alternative(i) or self._is_tag_question(i) or self._may_be_object(i))

    def _may_be_object(self, i: int) -> bool:
        """Whether a "her" that seems possessive could as well be an object, which taggers miss.

        So it is in "gave her permission" and "email her today".
        """
        passage, lists = self.passage, self.lists
        if passage[i].key not in lists.objects or not self._is_possessive(i):
            return False
        after, beyond = passage[i + 1].key, passage[i + 2].key
        return (
            passage[i - 1].key in lists.before_objects | lists.before_two_objects
            or after in lists.never_after_possessive | lists.days
            or (after in lists.before_periods and beyond in lists.periods | lists.days)
        )

    @staticmethod
    def _is_joined(left: TextWord, right: TextWord) -> bool:
        """Whether a hyphen or slash joins them, as in "she-wolf", "he/she" and "dit-il"."""
        return left.end == right.start and not {left.text, right.text}.isdisjoint("-/")

    def _is_alternative(self, i: int) -> bool:
        """Whether this is half of "his or her", which would say the name twice."""
        passage, lists = self.passage, self.lists
        roles = lists.subjects, lists.objects, lists.possessives
        return any(
            passage[(i + other) // 2].key in lists.alternatives
            and passage[i].key != passage[other].key
            and any(passage[i].key in role and passage[other].key in role for role in roles)
            and (other not in self.pronouns or self.pronouns[other].tree is self.pronouns[i].tree)
            for other in (i - 2, i + 2)
        )

    def _is_tag_question(self, i: int) -> bool:
        passage = self.passage
        verb = i - 2 if passage[i - 1].key in self.lists.adverbs else i - 1
        is_negated = verb == i - 2
        is_auxiliary = is_negated or passage[verb].key in self.lists.auxiliaries
        return is_auxiliary and passage[verb - 1].text == "," and passage[i + 1].text in ("?", ".")

    def _agrees(self, i: int, name: Name) -> bool:
        """Whether the name suits the pronoun's verb: "they are" cannot become "Sam are"."""
        lists, key = self.lists, self.passage[i].key
        if not lists.replaced:
            return name.kind == MentionKind.NAME and not name.is_inflected
        if name.may_be_verb and key in lists.thing_pronouns and key not in lists.possessives:
            return False
        if key not in lists.plural_pronouns or key not in lists.subjects or name.is_plural:
            return True
        verb = self._next_verb(i)
        return verb.key in lists.numberless_verbs or self.passage.is_past(verb)

    def _phrase(self, i: int, place: int, outer: tuple[Entity, ...]) -> str | None:
        """What stands for pronoun `i` when it is written at word `place`, inside `outer` names."""
        passage, lists = self.passage, self.lists
        entity, name = self.pronouns[i].tree.entity, self.names[i][0]
        if entity in outer or len(outer) > DEEPEST_NESTING or len(name.core) > LONGEST_NAME:
            return None
        edits = []
        for j, word in zip(name.core, name.words, strict=True):
            # "my father" means another man in another mouth.
            must_change = word.key in lists.speaker_possessives and (
                passage.quotation(j) != passage.quotation(place)
            )
            text = None
            if j in self.names and (must_change or self._is_replaceable(j)):
                text = self._phrase(j, place, (*outer, entity))
            if text is None and must_change:
                return None
            if text is None and j == name.core.start:
                text = self._opening(i, name)
            if text is not None:
                edits.append(Edit(word.start, word.end, text))
        text = tidied(_edited(passage.text, name.words[0].start, name.words[-1].end, edits))
        return text + self._possessive_ending(i, name) if self._is_possessive(i) else text

    def _opening(self, i: int, name: Name) -> str:
        """The first word, for the middle of a sentence and for something already introduced."""
        first = name.words[0]
        if name.kind == MentionKind.DESCRIPTION and len(name.words) > 1:
            is_partitive = name.words[1].key in self.lists.prepositions
            if first.key in self.lists.definite_forms and not is_partitive:
                return self.lists.definite_forms[first.key]
            if first.key in self.lists.numbers and not is_partitive:
                return f"{self.lists.definite_article} {first.text.lower()}"
        # Whatever else "bill" is in the text, a "Bill" who is "he" is a name.
        is_person = (
            self.passage[i].key not in self.lists.plural_pronouns | self.lists.thing_pronouns
        )
        is_name = is_person and len(name.words) == 1
        return first.text if is_name or name.has_own_capital else first.text.lower()

    def _possessive_ending(self, i: int, name: Name) -> str:
        lists = self.lists
        last = name.words[-1]
        # "the twins'" and "the Netherlands'", but "James's" and "the boss's".
        is_plural = self.passage[i].key in lists.plural_pronouns and name.is_plural
        is_plural |= last.feature("Number") == "Plur"
        is_plural &= last.feature("Number") != "Sing"
        is_bare = is_plural and last.key.endswith(lists.plural_ending)
        return ("'" if is_bare else lists.possessive_ending).replace("'", self.passage.apostrophe)

    def _is_possessive(self, i: int) -> bool:
        lists, word, label = self.lists, self.passage[i], self.pronouns[i].label
        if word.key not in lists.possessives or word.key not in lists.objects:
            return word.key in lists.possessives or word.key in lists.speaker_possessives
        if label == "POSSESSIVE":
            return True
        if word.tag or word.pos:
            if word.tag == "PRP$" or word.feature("Poss") or word.dep.endswith("poss"):
                return True
            if word.tag == "PRP" or word.dep or word.feature("Case"):
                return False
        return label != "PRONOUN" and (i in self.phrase_starts or self._precedes_noun(i))

    def _precedes_noun(self, i: int) -> bool:
        """Whether the neighbours alone suggest "her key" and not "helped her"."""
        passage, lists = self.passage, self.lists
        after, beyond = passage[i + 1], passage[i + 2]
        if passage[i - 1].key in lists.before_objects or after.is_punctuation:
            return False
        if beyond.text == "-" and after.end == beyond.start:
            return True
        if self._is_adverb(after):
            if after.key in lists.adverbs or beyond.is_punctuation:
                return False
            after = beyond  # "her lovely voice", "thanked her warmly for it"
        return after.key not in lists.never_after_possessive

    def expanded_contraction(self, i: int) -> Iterator[Edit]:
        """Spell out the verb of "they've". That of "she's gone" could be either, and stays."""
        lists, word = self.lists, self.passage[i]
        if word.key not in lists.contractions:
            return
        full, verb = lists.contractions[word.key], self._next_verb(i)
        if word.key in lists.perfect_contractions:
            is_ambiguous = word.key in lists.possessive_endings
            if verb.key in lists.only_perfect and verb.tag not in ("VB", "JJR"):
                full = lists.perfect_contractions[word.key]
            elif verb.tag == "VBN" or self.passage.is_past(verb):
                if is_ambiguous:
                    return
                full = lists.perfect_contractions[word.key]
        space = " " if self.passage[i - 1].end == word.start else ""
        yield Edit(word.start, word.end, space + (full.upper() if word.text.isupper() else full))

    def _next_verb(self, i: int) -> TextWord:
        i += 1
        while self._is_adverb(self.passage[i]):
            i += 1
        return self.passage[i]

    def _is_adverb(self, word: TextWord) -> bool:
        ending = self.lists.adverb_ending
        return word.key in self.lists.adverbs or (bool(ending) and word.key.endswith(ending))


def _is_plain_subject(word: TextWord) -> bool:
    """Whether it is a third-person subject, which a name replaces unchanged in any language."""
    return (
        word.pos == "PRON"
        and word.dep.startswith("nsubj")
        and word.feature("Person") == "3"
        and word.feature("PronType") in ("", "Prs")
        and word.feature("Case") in ("", "Nom")
        and not (word.feature("Poss") or word.feature("Reflex"))
    )
