"""Questions and commands, of which written treebanks have few."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from spacy_esl.corpus import Sentence

FEWEST_WORDS = 4
FEWEST_USES = 3  # Of a label in the standard. A rarer one is a slip, or another convention.


def questions_and_commands(
    childes: Iterable[Sentence], standard: Sequence[Sentence]
) -> Iterator[Sentence]:
    """Those that adults say, each once, if they are annotated with the standard's labels."""
    uses = Counter(label for sentence in standard for label in _labels(sentence))
    seen = set()
    for sentence in childes:
        if _is_wanted(sentence) and sentence.text not in seen:
            seen.add(sentence.text)
            tags = ["." if tag in ("?", "!") else tag for tag in sentence.xpos]
            # The treebank has next to no features, which must not be learned as their absence.
            retagged = replace(sentence, xpos=tags, feats=[], has_morphology=False)
            if all(uses[label] >= FEWEST_USES for label in _labels(retagged)):
                yield retagged


def _is_wanted(sentence: Sentence) -> bool:
    roles = [line for line in sentence.comments if line.startswith("# speaker_role")]
    if len(sentence) < FEWEST_WORDS or any("Child" in role for role in roles):
        return False
    return sentence.upos[0] in ("VERB", "AUX") or sentence.xpos[0].startswith("W")


def _labels(sentence: Sentence) -> list[str | tuple[str, str]]:
    return [*sentence.deprels, *zip(sentence.upos, sentence.xpos, strict=True)]
