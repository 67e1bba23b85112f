"""Writers for CoNLL-U, CoNLL-X, chunk columns and DocBin."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TextIO

from spacy.tokens import Doc, DocBin

from .corefud import EntityWriter, with_speakers
from .documents import group_sentences
from .sentence import Sentence
from .source import without_nul
from .tagged import DOCUMENT_START

_METADATA = re.compile(r"#\s*(sent_id|text)\s*=")


def write_conllu(sentences: Iterable[Sentence], stream: TextIO, first_id: int = 1) -> None:
    """Write sentences read from CoNLL-U as they were; give others a `sent_id` and a `text`."""
    documents = map(EntityWriter().write, group_sentences(sentences))
    marked = (with_speakers(sentence) for document in documents for sentence in document)
    for number, sentence in enumerate(marked, first_id):
        _write_block([*_comments(sentence, number), *_conllu_rows(sentence)], stream)


def write_conllx(sentences: Iterable[Sentence], stream: TextIO) -> None:
    """Write the words alone: the format has no comments, multiword tokens or empty nodes."""
    for sentence in sentences:
        tags = zip(sentence.upos, sentence.xpos, strict=True)
        own = sentence.conllx_columns or [(upos or xpos, "", "") for upos, xpos in tags]
        coarse, projective_heads, projective_labels = zip(*own, strict=True)
        _write_block(_word_rows(sentence, coarse, projective_heads, projective_labels), stream)


def write_chunks(sentences: Iterable[Sentence], stream: TextIO) -> None:
    """Write word, tag and IOB2 label, with tabs between them only where a word has a space."""
    for sentence in sentences:
        if any(comment.startswith("# newdoc") for comment in sentence.comments):
            _write_block([f"{DOCUMENT_START} -X- O"], stream)
        tags = [
            xpos or upos or "_" for xpos, upos in zip(sentence.xpos, sentence.upos, strict=True)
        ]
        rows = zip(sentence.forms, tags, _iob2_labels(sentence), strict=True)
        _write_block([("\t" if " " in "".join(row) else " ").join(row) for row in rows], stream)


def write_docbin(docs: Iterable[Doc], path: str | Path) -> None:
    """Save Docs with their user data, which holds the contractions."""
    DocBin(store_user_data=True, docs=docs).to_disk(path)


def _comments(sentence: Sentence, number: int) -> list[str]:
    if sentence.format == "conllu":
        return sentence.comments
    present = {match[1] for match in map(_METADATA.match, sentence.comments) if match}
    metadata = {"sent_id": number, "text": sentence.text}
    added = [f"# {key} = {value}" for key, value in metadata.items() if key not in present]
    return sentence.comments + added


def _conllu_rows(sentence: Sentence) -> Iterator[str]:
    before: dict[int, list[str]] = {}
    for node in sentence.empty_nodes:
        before.setdefault(node.after, []).append(node.row)
    for start, end, form, misc, feats in sentence.multiwords:
        row = _join([f"{start + 1}-{end}", form, "", "", "", feats, "", "", "", misc])
        before.setdefault(start, []).append(row)
    for i, row in enumerate(_word_rows(sentence, sentence.upos, sentence.deps, sentence.misc)):
        yield from before.get(i, ())
        yield row
    yield from before.get(len(sentence), ())


def _word_rows(
    sentence: Sentence, fourth: Iterable[str], ninth: Iterable[str], tenth: Iterable[str]
) -> Iterator[str]:
    """The rows of either treebank format, given the three columns in which they differ."""
    ids = map(str, range(1, len(sentence) + 1))
    heads = [""] * len(sentence) if sentence.heads is None else map(str, sentence.heads)
    words = ids, sentence.forms, sentence.lemmas, fourth, sentence.xpos, sentence.feats
    return map(_join, zip(*words, heads, sentence.deprels, ninth, tenth, strict=True))


def _iob2_labels(sentence: Sentence) -> list[str]:
    labels = ["O"] * len(sentence)
    for start, end, label in sentence.chunks or ():
        if not 0 <= start < end <= len(labels) or set(labels[start:end]) != {"O"}:
            raise sentence.error(f"the chunk {start}:{end} overlaps another or is out of range")
        suffix = f"-{label}" if label else ""
        labels[start:end] = ["B" + suffix] + ["I" + suffix] * (end - start - 1)
    return labels


def _join(values: Iterable[str]) -> str:
    return "\t".join([value or "_" for value in values])


def _write_block(lines: Iterable[str], stream: TextIO) -> None:
    stream.write(without_nul("\n".join(lines)) + "\n\n")
