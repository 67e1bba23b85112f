"""Describe each mention once, for all the pairs that it will be in."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._util.arrays import Ints, Values
from ..features.spelling import hash_strings
from ..layout import Layout
from ..words import Column
from .detector import levels_of
from .features import MENTION_ROLES, SIDES
from .marks import Marks
from .pairs import MENTION, Pairs
from .spans import measure_spans
from .talk import add_talk
from .text import Text, known_values, previous_alike, rounded

LABELS = ("NOMINAL", "PRONOUN", "NAME", "POSSESSIVE", "")
NOMINAL, PRONOUN, NAME, POSSESSIVE, UNSURE = range(len(LABELS))
MIX = np.uint32(2654435761)
LONGEST_ACRONYM = 6
# Without tags, a pronoun is a short string that makes up this share of all mentions.
PRONOUN_SHARE = 0.002
LONGEST_PRONOUN = 2


class Mentions:
    def __init__(self, text: Text, marks: Marks) -> None:
        self.text, self.marks = text, marks
        self.shapes = measure_spans(text, marks.starts, marks.ends)
        self.heads: Ints = self.shapes["head"].copy()
        self.documents = text.documents[marks.starts]

    @cached_property
    def kinds(self) -> Values:
        text, is_short = self.text, self.marks.ends - self.marks.starts == 1
        if text.words.has("pos"):
            pos = text.words["pos"].take(self.heads)
            is_pronoun = is_short & (pos.equals("PRON") | pos.equals("DET"))
        else:
            is_pronoun = np.isin(self.shapes["text"], text.facts["pronouns"])
        return np.where(is_pronoun, PRONOUN, NAME * text.is_name[self.heads]).astype(np.uint32)

    @property
    def labels(self) -> Values:
        """Numbers of `LABELS`. Without tags, the kinds are too rough to show."""
        words = self.text.words
        if not words.has("pos"):
            return np.full_like(self.kinds, UNSURE)
        is_possessive = words.morph_feature("Poss").known()[self.heads] & (self.kinds == PRONOUN)
        return np.where(is_possessive, POSSESSIVE, self.kinds)

    def pairs(self, features: Sequence[str]) -> Pairs:
        parts = [name.partition(".") for name in features]
        sides = [[rest for first, _, rest in parts if first == side] for side in SIDES]
        relations = [first for first, _, rest in parts if not rest]
        as_anaphor, as_antecedent = map(self._rows, sides)
        return Pairs(self.records, self._alike, as_anaphor, as_antecedent, relations)

    @cached_property
    def records(self) -> NDArray[Any]:
        text, shapes, heads = self.text, self.shapes, self.heads
        words, starts, ends = text.words, self.marks.starts, self.marks.ends
        lower = np.append(text.lower, np.uint32(0))
        records = np.zeros(len(heads), dtype=MENTION)
        for name in ("content", "names", "text", "core", "head"):
            records[name] = shapes[name]
        records["start"], records["end"] = starts, ends
        above = heads
        for step in range(3):
            above = records["ancestors"][:, step] = text.parents[above]
        records["sentence"], records["document"] = text.sentences[starts], text.documents[starts]
        records["kind"] = kinds = self.kinds
        opener = np.where(text.is_content[starts] | (starts == heads), 0, lower[starts])
        records["word"] = np.where(kinds == PRONOUN, shapes["text"], opener * MIX + kinds)
        records["head_word"] = lower[heads]
        records["head_stem"] = words.attribute("prefix4")[heads]
        records["first_word"], records["last_word"] = lower[starts], lower[ends - 1]
        records["next_word"] = lower[ends]
        records["initials"] = self._initials()
        numerals = np.append(0, np.cumsum(np.where(words.attribute("marks") & 2, text.lower, 0)))
        records["numerals"] = numerals[ends] - numerals[starts]
        records["dep"] = words.attribute("dep")[heads]
        records["governor_word"] = lower[text.parents[heads]]
        self._add_agreement(records)
        add_talk(records, text, kinds == PRONOUN)
        own_word = records["text"] + records["speaker"] * (kinds == PRONOUN)
        records["echo"] = previous_alike(own_word, self.documents)
        return records

    def _add_agreement(self, records: NDArray[Any]) -> None:
        text, heads, words = self.text, self.heads, self.text.words
        # A name may go on after its head, or begin with a title.
        classes = text.classes.take(heads)
        before = text.classes.take(np.maximum(heads - 1, self.marks.starts))
        classes = classes.or_else(before.where(self.kinds == NAME))
        records["word_class"] = known_values(classes.map(lambda name: name.partition(":")[0]))
        gender, number, person = (
            words.morph_feature(name).take(heads) for name in ("Gender", "Number", "Person")
        )
        listed = classes.map(lambda name: name.partition(":")[2])
        records["gender"] = known_values(gender.or_else(listed))
        is_list = np.append(words["dep"].equals("conj"), False)[self.shapes["last_child"]]
        records["number"] = np.where(is_list, hash_strings(["Plur"]), known_values(number))
        records["person"] = person.lookup({"1": 1, "2": 2, "3": 3}, 0)
        records["is_subject"] = words["dep"].map(lambda dep: dep[:5]).equals("nsubj")[heads]

    def _initials(self) -> Values:
        """Of a name of several words, or of an acronym itself."""
        text, starts, ends = self.text, self.marks.starts, self.marks.ends
        forms = text.words["form"]
        initials = [""] * len(starts)
        for i in np.flatnonzero(self.kinds == NAME).tolist():
            ids = forms.ids[starts[i] : min(ends[i], starts[i] + 2 * LONGEST_ACRONYM)].tolist()
            names = [
                name
                for name in map(forms.strings.__getitem__, ids)
                if name[:1].isupper() and name.lower() != "the"
            ]
            letters = (
                names[0].replace(".", "") if len(names) == 1 else "".join(name[0] for name in names)
            )
            if letters.isupper() and 1 < len(letters) <= LONGEST_ACRONYM:
                initials[i] = letters
        return known_values(Column.of(initials))

    @cached_property
    def _alike(self) -> Ints:
        """The sieves that reach any way back: a mention's keys, chained to equal ones."""
        text, records, heads = self.text, self.records, self.heads
        names = np.where(text.is_name, text.lower, np.uint32(0))
        last = records["end"] - 1
        is_pronoun = records["kind"] == PRONOUN
        keys = np.stack(
            [
                records["text"] + records["speaker"] * is_pronoun,
                records["head_word"],
                np.where(
                    is_pronoun,
                    records["person"] * (records["speaker"] + 1) * MIX,
                    records["head_stem"] + 1,
                ),
                names[np.minimum(heads + 1, last)],
                names[np.minimum(heads + 2, last)]
                if text.is_parsed
                else np.where(text.is_content, text.lower, 0)[records["start"]],
                records["initials"],
                records["core"] + 1,
            ],
            axis=1,
        ).astype(np.uint32)
        for column in (3, 4):
            keys[(keys[:, column, None] == keys[:, :column]).any(axis=1), column] = 0
        alike = previous_alike(keys.ravel(), records["document"].repeat(keys.shape[1]))
        return np.where(keys == 0, np.int32(-1), alike.reshape(keys.shape))

    def _rows(self, features: Sequence[str]) -> Values:
        text, records, starts, ends = self.text, self.records, self.marks.starts, self.marks.ends
        layout = Layout(text.words, features, MENTION_ROLES, text.attributes)
        fillers = np.stack([self.heads, starts, ends - 1, text.parents[self.heads]], axis=1)
        numbers = np.arange(len(starts))
        extras = {name: records[name] for name in ("kind", "word", "number", "gender", "person")}
        extras["class"] = records["word_class"]
        extras["length"] = rounded(ends - starts)
        extras["score"] = levels_of(self.marks.values).view(np.uint32)
        extras["place"] = np.minimum(
            numbers - np.searchsorted(records["sentence"], records["sentence"]), 3
        )
        extras["depth"] = np.minimum(numbers - np.searchsorted(np.sort(ends), starts, "right"), 2)
        extras["echoes"] = np.where(
            records["echo"] < 0,
            0,
            1 + rounded(records["sentence"] - records["sentence"][records["echo"]]),
        )
        extras["speaks"] = np.isin(numbers, records["voice"])
        extras["core_before"], extras["core_after"] = text.repeats(records["core"], starts)
        extras["last_child"] = np.append(text.words.attribute("dep"), np.uint32(0))[
            self.shapes["last_child"]
        ]
        return layout.rows(np.where(fillers < 0, np.int32(layout.nobody), fillers), extras)


def find_pronouns(text: Text, gold: Marks) -> list[int]:
    """The hashes of short mentions that many documents are full of."""
    short = gold.take(gold.ends - gold.starts <= LONGEST_PRONOUN)
    texts = measure_spans(text, short.starts, short.ends)["text"]
    distinct, counts = np.unique(texts, return_counts=True)
    _, spread = np.unique(
        texts[previous_alike(texts, text.documents[short.starts]) < 0], return_counts=True
    )
    is_common = (counts >= PRONOUN_SHARE * len(gold)) & (spread >= 0.15 * (text.documents[-1] + 1))
    return distinct[is_common].tolist()
