"""Let one treebank's tokenization win over another's."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from spacy_esl.corpus import Sentence


def agreeing(sentences: Iterable[Sentence], standard: Sequence[Sentence]) -> Iterator[Sentence]:
    """The sentences that split no string in a way that the standard has it and never does."""
    known = defaultdict(set)
    for sentence in standard:
        for text, words in _unspaced_strings(sentence):
            known[text].add(words)
    for sentence in sentences:
        if all(
            text not in known or words in known[text] for text, words in _unspaced_strings(sentence)
        ):
            yield sentence


def _unspaced_strings(sentence: Sentence) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Each string between spaces, and its words. Not the last, whose full stop may serve twice."""
    text, start = "", 0
    for token in sentence.tokens():
        text += token.form
        if token.space_after and token.end < len(sentence):
            yield text, tuple(sentence.forms[start : token.end])
            text, start = "", token.end
