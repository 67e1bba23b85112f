"""python-crfsuite's averaged perceptron, with the usual hand-written features.

Run as a module, it trains: MODEL CORPUS.
"""

import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pycrfsuite

from spacy_esl.corpus import Chunk, Sentence, read_corpus

from ..harness.cache import cached
from ..harness.experiment import Experiment, Trained
from ..harness.process import run_module

EPOCHS = 10
PAD = ["<pad>"] * 2


def tagging_features(sentence: Sentence) -> list[list[str]]:
    words = [*PAD, *map(str.lower, sentence.forms), *PAD]
    shapes = [*PAD, *map(_shape, sentence.forms), *PAD]
    return [
        [
            *(f"w{k}={words[i + k]}" for k in range(-2, 3)),
            *(f"shape{k}={shapes[i + k]}" for k in range(-1, 2)),
            *(f"prefix={words[i][:k]}" for k in range(1, 5)),
            *(f"suffix={words[i][-k:]}" for k in range(1, 6)),
            *(f"suffix{k}={words[i + k][-3:]}" for k in (-1, 1)),
            *(f"ww{k}={words[i + k]}|{words[i + k + 1]}" for k in (-1, 0)),
        ]
        for i in range(2, len(words) - 2)
    ]


def chunking_features(sentence: Sentence) -> list[list[str]]:
    """After Sha and Pereira, "Shallow Parsing with Conditional Random Fields"."""
    words, tags = [*PAD, *map(str.lower, sentence.forms), *PAD], [*PAD, *sentence.xpos, *PAD]
    return [
        [
            *(f"w{k}={words[i + k]}" for k in range(-2, 3)),
            *(f"ww{k}={words[i + k]}|{words[i + k + 1]}" for k in (-1, 0)),
            *(f"t{k}={tags[i + k]}" for k in range(-2, 3)),
            *(f"tt{k}={tags[i + k]}|{tags[i + k + 1]}" for k in range(-2, 2)),
            *(f"ttt{k}={tags[i + k]}|{tags[i + k + 1]}|{tags[i + k + 2]}" for k in range(-2, 1)),
        ]
        for i in range(2, len(words) - 2)
    ]


def train_crfsuite(corpus: Experiment) -> Trained:
    """A chunker if the corpus has chunks, and otherwise a tagger."""
    model, file = corpus.cache_file("crfsuite"), corpus.file("train")
    cost = cached(model, [Path(__file__), file], lambda: run_module(__name__, model, file))
    return Trained(model, cost)


class Crfsuite:
    def __init__(self, model: Path) -> None:
        self.tagger = pycrfsuite.Tagger()
        self.tagger.open(str(model))

    def label(self, sentence: Sentence) -> list[str]:
        return self.tagger.tag(_features(sentence))

    def annotate(self, sentence: Sentence) -> Sentence:
        labels = self.label(sentence)
        if sentence.chunks is None:
            return replace(sentence, xpos=labels)
        return replace(sentence, chunks=_chunks(labels))


def _features(sentence: Sentence) -> list[list[str]]:
    return (tagging_features if sentence.chunks is None else chunking_features)(sentence)


def _shape(form: str) -> str:
    return f"{form[0].isupper():d}{form.isupper():d}{form[0].isdigit():d}{'-' in form:d}"


def _labels(sentence: Sentence) -> list[str]:
    if sentence.chunks is None:
        return sentence.xpos
    labels = ["O"] * len(sentence)
    for start, end, name in sentence.chunks:
        labels[start:end] = [f"B-{name}"] + [f"I-{name}"] * (end - start - 1)
    return labels


def _chunks(labels: Sequence[str]) -> list[Chunk]:
    chunks: list[Chunk] = []
    for i, label in enumerate(labels):
        if label[0] == "I" and chunks and chunks[-1][1:] == (i, label[2:]):
            chunks[-1] = chunks[-1]._replace(end=i + 1)
        elif label != "O":
            chunks.append(Chunk(i, i + 1, label[2:]))
    return chunks


def _train(model: str, file: str) -> None:
    trainer = pycrfsuite.Trainer("ap", {"max_iterations": EPOCHS}, verbose=False)
    for sentence in read_corpus(file):
        trainer.append(_features(sentence), _labels(sentence))
    trainer.train(model)


if __name__ == "__main__":
    _train(*sys.argv[1:])
