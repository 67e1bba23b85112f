"""Derive base noun phrases from Universal Dependencies trees.

As in spaCy, a noun chunk runs from a nominal's left modifiers to the nominal, and holds no other
chunk. It leaves out the preposition, and takes in the rest of a name.
"""

from collections.abc import Iterator
from dataclasses import replace

from spacy_esl.corpus import Chunk, Sentence

NOMINALS = {"NOUN", "PROPN", "PRON"}
THERE = "EX"  # As in "there is": a pronoun to UD, but it names nothing.
MODIFIERS = {"det", "amod", "nummod", "compound", "nmod:poss", "det:predet", "nmod:desc"}
CONTINUATIONS = {"flat", "goeswith"}
# A nominal in these relations is part of another's phrase, or of no noun phrase.
NOT_HEADS = MODIFIERS | CONTINUATIONS | {"fixed", "case", "mark"}


def with_noun_chunks(sentence: Sentence) -> Sentence:
    chunks: list[Chunk] = []
    # Widest first, so that a phrase inside a modifier gives way to the phrase around it.
    for start, end in sorted(_phrases(sentence), key=lambda span: (span[0], -span[1])):
        if not chunks or chunks[-1].end <= start:
            chunks.append(Chunk(start, end, "NP"))
    return replace(sentence, chunks=chunks)


def _phrases(sentence: Sentence) -> Iterator[tuple[int, int]]:
    if sentence.heads is None:
        raise sentence.error("noun chunks need a tree")
    children: list[list[int]] = [[] for _ in sentence.forms]
    for word, head in enumerate(sentence.heads):
        if head:
            children[head - 1].append(word)

    def left_edge(word: int) -> int:
        return min([word, *map(left_edge, children[word])])

    relations = sentence.deprels
    for word, tag in enumerate(sentence.upos):
        if tag in NOMINALS and relations[word] not in NOT_HEADS and sentence.xpos[word] != THERE:
            modifiers = [k for k in children[word] if k < word and relations[k] in MODIFIERS]
            rest = [k for k in children[word] if relations[k] in CONTINUATIONS]
            yield min([word, *map(left_edge, modifiers)]), max([word, *rest]) + 1
