"""Read the corpora of a recipe."""

import gzip
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from spacy_esl.corpus import Sentence, read_corpus, write_conllu


def read_splits(folder: Path, *splits: str) -> list[Sentence]:
    """The sentences of a corpus's files, such as "train" and "dev", in any format."""
    sentences: list[Sentence] = []
    for split in splits:
        paths = sorted(folder.glob(f"{split}.*"))
        if not paths:
            raise FileNotFoundError(f"{folder} has no {split} file.")
        sentences += read_corpus(paths[0])
    return sentences


def with_types(sentences: Iterable[Sentence], names: Mapping[str, str]) -> list[Sentence]:
    """The sentences with their types of entity renamed, and without those that have no new name."""
    renamed = []
    for sentence in sentences:
        kept = (each for each in sentence.entities or () if each.label in names)
        entities = [each._replace(label=names[each.label]) for each in kept]
        renamed.append(replace(sentence, entities=entities, chunks=None))
    return renamed


def distinct(*corpora: Iterable[Sentence]) -> list[Sentence]:
    """One copy of each sentence."""
    return list({tuple(sentence.forms): sentence for sentence in chain(*corpora)}.values())


def cached(path: Path | None, make: Callable[[], Iterator[Sentence]]) -> Sequence[Sentence]:
    """The sentences in a .conllu.gz file, or else those that are made now and written there."""
    if path and path.exists():
        return list(read_corpus(path))
    sentences = list(make())
    if path:
        with gzip.open(path, "wt", compresslevel=3, encoding="utf-8") as stream:
            write_conllu(sentences, stream)
    return sentences
