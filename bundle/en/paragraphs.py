"""The splitter's training data: running text, with a blank line before most paragraphs."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from spacy.tokens import Doc
from spacy.vocab import Vocab

from spacy_esl.corpus import Sentence, to_doc

# Docs are run together, so one paragraph in so many has no break, as in text that has lost them.
PARAGRAPHS_PER_DOC = 6


def paragraph_docs(sentences: Iterable[Sentence], vocab: Vocab) -> Iterator[Doc]:
    group: list[Sentence] = []
    n_paragraphs = 0
    for sentence in sentences:
        if group and any(line.startswith(("# newpar", "# newdoc")) for line in sentence.comments):
            n_paragraphs += 1
            if n_paragraphs % PARAGRAPHS_PER_DOC:
                group[-1] = _before_blank_line(group[-1])
            else:
                yield to_doc(group, vocab, "none", keep_whitespace=True)
                group = []
        group.append(sentence)
    yield to_doc(group, vocab, "none", keep_whitespace=True)


def _before_blank_line(sentence: Sentence) -> Sentence:
    misc = r"SpacesAfter=\n\n"
    multiwords = [
        token._replace(misc=misc) if token.end == len(sentence) else token
        for token in sentence.multiwords
    ]
    return replace(sentence, misc=[*sentence.misc[:-1], misc], multiwords=multiwords)
