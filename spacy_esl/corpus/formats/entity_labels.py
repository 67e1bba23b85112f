"""Entities as a label on each word: in Universal NER's columns, and in CoNLL-U's MISC."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from ..io.source import Line, Source
from ..raw_text import ReadOptions
from ..sentence import NO_SPACE, Chunk, Sentence
from .columns import CHUNK_LABEL, decode_chunks, iob2_labels, most

NUMBER, WORD, LABEL = range(3)
N_CONLLU_COLUMNS = 10
# This package writes the first key. The others are those that `spacy convert` reads.
IN_MISC = re.compile(r"(?:^|\|)(?:NER|NE|name)=(O|[BILUES]-[^|]+)(?=\||$)")

_TEXT = re.compile(r"#\s*text\s*=(.*)")


def is_universal_ner(source: Source) -> bool:
    """Whether rows have a number, a word and a label, and fewer columns than a treebank."""
    rows = [text.split("\t") for text in source.sample() if text and text[0] != "#"]
    return most(
        LABEL < len(row) < N_CONLLU_COLUMNS - 2
        and row[NUMBER].isdecimal()
        and CHUNK_LABEL.fullmatch(row[LABEL])
        and (row[LABEL] == "O" or "-" in row[LABEL])
        for row in rows
    )


def read_universal_ner(source: Source, options: ReadOptions) -> Iterator[Sentence]:
    """Columns after the label, which hold nested entities or an annotator's name, are not read."""
    for is_filled, lines in groupby(source.trimmed_lines(), lambda line: bool(line[1])):
        block = list(lines)
        if is_filled and any(text[0] != "#" for _, text in block):
            with source.record(block):
                yield _read_sentence(source, block, options.annotation == "all")


def _read_sentence(source: Source, block: Sequence[Line], with_entities: bool) -> Sentence:
    comments, labels = [], []
    forms: list[str] = []
    for line, text in block:
        row = text.split("\t")
        if text[0] == "#":
            comments.append(text)
        elif len(row) <= LABEL or not row[WORD].strip():
            raise source.error(line, "expected a number, a word and a label, with tabs between")
        elif row[NUMBER] != str(len(forms) + 1):
            raise source.error(line, f"the number {row[NUMBER]!r:.20}, expected {len(forms) + 1}")
        elif not CHUNK_LABEL.fullmatch(row[LABEL]):
            raise source.error(line, f"{row[LABEL]!r:.40} is not a label such as B-PER, I-PER or O")
        else:
            forms.append(row[WORD].strip())
            labels.append(row[LABEL])
    text = next((found[1] for found in map(_TEXT.match, comments) if found), "")
    return Sentence(
        forms,
        misc=_spacing(forms, text.strip()),
        comments=comments,
        entities=decode_chunks(labels) if with_entities else None,
        format="universal-ner",
        file=source.name,
        line=block[0][0],
    )


def _spacing(forms: Sequence[str], text: str) -> list[str]:
    """MISC for each word, or for none if the words do not spell the text."""
    misc = []
    for form in forms:
        if not text.startswith(form):
            return []
        rest = text[len(form) :]
        text = rest.lstrip()
        misc.append(NO_SPACE if text and text == rest else "")
    return misc


def entities_in_misc(misc: Sequence[str]) -> list[Chunk]:
    """The entities that these words' MISC marks. A word with no label is outside."""
    found = (IN_MISC.search(each) for each in misc)
    return decode_chunks([each[1].replace(r"\p", "|") if each else "O" for each in found])


def with_entity_labels(sentence: Sentence) -> Sentence:
    """The sentence with any entities in its MISC, which is left alone if it has them already."""
    if sentence.entities is None or sentence.entities == entities_in_misc(sentence.misc):
        return sentence
    misc = []
    for old, label in zip(sentence.misc, iob2_labels(sentence, sentence.entities), strict=True):
        new = "" if label == "O" else "NER=" + label.replace("|", r"\p")
        misc.append("|".join(filter(None, [IN_MISC.sub("", old).lstrip("|"), new])))
    return replace(sentence, misc=misc)
