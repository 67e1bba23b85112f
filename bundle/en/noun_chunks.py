"""The chunker's training data: the noun chunks of Universal Dependencies trees."""

from dataclasses import replace

from spacy_esl.components.noun_chunks import NOUN_PHRASE, tree_noun_chunks
from spacy_esl.corpus import Chunk, Sentence


def with_noun_chunks(sentence: Sentence) -> Sentence:
    if sentence.heads is None:
        raise sentence.error("noun chunks need a tree")
    heads = [head - 1 if head else word for word, head in enumerate(sentence.heads)]
    is_nominal = [tag in ("NOUN", "PROPN", "PRON") for tag in sentence.upos]
    chunks = tree_noun_chunks(heads, sentence.deprels, is_nominal)
    return replace(sentence, chunks=[Chunk(start, end, NOUN_PHRASE) for start, end in chunks])
