"""Keep the sentences that a pipeline is scored on out of its training data, since corpora overlap.

Corpora split short words, such as articles and clitics, in different ways, so only runs of longer
words are compared.
"""

import re
from collections.abc import Iterable

from spacy_esl.corpus import Sentence

LONG_WORD = re.compile(r"\w{4,}")
RUN_LENGTH = 4
MOST_SHARED = 0.5  # Of a sentence's runs. With fewer, it only has a set phrase in common.


class HeldOut:
    """The sentences of dev and test sets."""

    def __init__(self, sentences: Iterable[Sentence]) -> None:
        self._runs = {run for sentence in sentences for run in _runs(sentence)}

    def removed_from(self, sentences: Iterable[Sentence]) -> list[Sentence]:
        """The sentences that repeat none of these."""
        return [sentence for sentence in sentences if sentence not in self]

    def __contains__(self, sentence: Sentence) -> bool:
        runs = _runs(sentence)
        return len(runs & self._runs) > MOST_SHARED * len(runs)


def _runs(sentence: Sentence) -> set[str]:
    """A sentence with too few long words has one run, of all its characters."""
    words = LONG_WORD.findall(" ".join(sentence.forms).lower())
    starts = range(len(words) - RUN_LENGTH + 1)
    runs = {" ".join(words[start : start + RUN_LENGTH]) for start in starts}
    return runs or {"".join(sentence.forms).lower()}
