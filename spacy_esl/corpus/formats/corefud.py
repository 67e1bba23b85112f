"""Coreference in CoNLL-U: the `Entity=` brackets of CorefUD, and speakers.

See Nedoluzhko and others, "CorefUD 1.0: Coreference Meets Universal Dependencies".
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from ..documents import ENTITY_HEADER, open_document, place_mentions
from ..io.source import Source
from ..sentence import Mention, Sentence, add_attribute, get_attribute
from .brackets import Bracket, match_brackets, write_brackets

ENTITY = "Entity="
SPEAKER = "Speaker="

_WRITTEN_HEADER = "# global.Entity = eid-etype-head-other"
_CLUSTER_FIELDS = ("eid", "GRP")
# Some treebanks keep named entities under the same key: Entity=B-PER, Entity=(PER).
_NUMBERED = re.compile(r"(?:^|[\t| ])Entity=\([^-()|\s]*\d")
_BRACKET = re.compile(r"(\(?)([^()]+)(\)?)")
_PART = re.compile(r"(.+)\[(\d{1,4})/(\d{1,4})\]")
_SPEAKER_COMMENT = re.compile(r"#\s*speaker(?:_id)?\s*=\s*(.*)")

# A row's line, its MISC, and the words that it covers, of which an empty node has none.
Cell = tuple[int, str, int, int]


def marks_coreference(text: str) -> bool:
    """Whether a line of CoNLL-U, or its MISC, shows that the file has coreference."""
    if "Entity" not in text:
        return False
    header = ENTITY_HEADER.match(text)
    return _cluster_field(header[1]) is not None if header else bool(_NUMBERED.search(text))


def read_speakers(sentence: Sentence) -> list[str]:
    """Each word's speaker, from MISC or else the sentence's comment. Empty if none is known."""
    matches = (_SPEAKER_COMMENT.match(text) for text in sentence.comments if "speaker" in text)
    speaker = next((match[1] for match in matches if match), "")
    if SPEAKER in "".join(sentence.misc):
        return [get_attribute(misc, SPEAKER) or speaker for misc in sentence.misc]
    return [speaker] * len(sentence) if speaker else []


class EntityReader:
    """Finds the mentions in each document of one file."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.field = 0  # Which of a bracket's fields names the cluster.
        self.changes: Counter[str] = Counter()

    def read(self, document: Sequence[Sentence], cells: Iterable[Sequence[Cell]]) -> None:
        """Set the sentences' mentions, given each one's cells that have `Entity=`."""
        for header in filter(None, map(ENTITY_HEADER.match, document[0].comments)):
            self.field = _cluster_field(header[1]) or 0
        brackets: list[Bracket] = []
        offset = 0
        for sentence, own in zip(document, cells, strict=True):
            for line, misc, start, end in own:
                brackets += self._brackets(line, misc, offset + start, offset + end)
            offset += len(sentence)
        mentions = list(self._join_parts(match_brackets(self.source, brackets), document[0].line))
        kept = [mention for mention in mentions if mention.start < mention.end]
        self.changes["on empty nodes alone are left out"] += len(mentions) - len(kept)
        place_mentions(document, kept)

    def warn_of_changes(self) -> None:
        for change, count in self.changes.items():
            if count:
                self.source.warn(f"a span is one run of words, so mentions {change} ({count:,})")

    def _brackets(self, line: int, misc: str, start: int, end: int) -> Iterator[Bracket]:
        value = get_attribute(misc, ENTITY)
        found = _BRACKET.findall(value)
        if "".join(map("".join, found)) != value or not all(a or b for a, _, b in found):
            self.source.report(
                line, f"Entity={value[:60]} is not brackets such as (e1, e1) or (e1)"
            )
            return
        for opens, content, closes in found:
            fields = content.split("-")
            # A closing bracket may repeat all the fields, or give the cluster alone.
            cluster = fields[self.field if self.field < len(fields) else 0]
            if opens:
                yield Bracket(line, cluster, start, True)
            if closes:
                yield Bracket(line, cluster, end, False)

    def _join_parts(self, pieces: Iterable[Mention], line: int) -> Iterator[Mention]:
        """Make one mention of `e1[1/2]` and `e1[2/2]`, and of the words between them."""
        waiting: dict[tuple[str, int, int], list[list[Mention]]] = {}  # By the part that is next.
        for piece in pieces:
            if not (match := _PART.fullmatch(piece.cluster)):
                yield piece
                continue
            cluster, number, total = match[1], int(match[2]), int(match[3])
            earlier = waiting.get((cluster, number, total))
            if number != 1 and not earlier:
                self.source.report(
                    line, f"{piece.cluster} in this document follows no earlier part"
                )
                continue
            parts = [*(earlier.pop() if earlier else ()), piece]
            if number != total:
                waiting.setdefault((cluster, number + 1, total), []).append(parts)
                continue
            parts = [part for part in parts if part.start < part.end] or parts[:1]
            if len(parts) > 1:
                self.changes["with gaps take in the words of their gaps"] += 1
            yield Mention(min(p.start for p in parts), max(p.end for p in parts), cluster)
        for (cluster, number, total), unfinished in waiting.items():
            if unfinished:
                self.source.report(
                    line, f"this document lacks the part {cluster}[{number}/{total}]"
                )


def with_entities(document: Sequence[Sentence], number: int) -> Sequence[Sentence]:
    """Copies with the mentions in MISC, unless `Entity=` is there already from their file.

    The document's `number` in the file keeps its clusters' names apart from the others'.
    """
    if all(sentence.mentions is None for sentence in document):
        return document
    copies = [replace(sentence) for sentence in document]
    is_written = any(map(_has_entities, document))
    if number > 1 or not is_written:
        open_document(copies[0])
    if is_written:
        return copies
    if not any(map(ENTITY_HEADER.match, copies[0].comments)):
        first, *others = copies[0].comments
        copies[0].comments = [first, _WRITTEN_HEADER, *others]
    describe = partial(_describe, _document_heads(document))
    cells = iter(write_brackets(document, lambda i: f"d{number}.e{i + 1}", describe))
    for copy in copies:
        copy.misc = [add_attribute(misc, ENTITY, "".join(next(cells))) for misc in copy.misc]
    return copies


def with_speakers(sentence: Sentence) -> Sentence:
    """The sentence with its speaker in a comment or, if it has several, in MISC."""
    if not any(sentence.speakers) or read_speakers(sentence):
        return sentence
    names = [" ".join(name.replace("|", "/").split()) for name in sentence.speakers]
    if len(set(names)) == 1:
        return replace(sentence, comments=[*sentence.comments, f"# speaker = {names[0]}"])
    pairs = zip(sentence.misc, names, strict=True)
    return replace(sentence, misc=[add_attribute(misc, SPEAKER, name) for misc, name in pairs])


def _cluster_field(header: str) -> int | None:
    return next((i for i, name in enumerate(header.split("-")) if name in _CLUSTER_FIELDS), None)


def _has_entities(sentence: Sentence) -> bool:
    others = [token.misc for token in sentence.multiwords]
    others += [node.row.rpartition("\t")[2] for node in sentence.empty_nodes]
    return any(ENTITY in misc and get_attribute(misc, ENTITY) for misc in sentence.misc + others)


def _document_heads(document: Sequence[Sentence]) -> list[int]:
    """Each word's head among the document's words, or -1."""
    heads: list[int] = []
    for each in document:
        heads += [len(heads) + head - 1 if head else -1 for head in each.heads or [0] * len(each)]
    return heads


def _describe(heads: Sequence[int], start: int, end: int) -> str:
    """A mention's fields. Its head is attached outside it, and has the most dependents inside."""
    dependents = Counter(heads[start:end])
    outside = (i for i in range(start, end) if not start <= heads[i] < end)
    return f"--{max(outside, key=dependents.__getitem__, default=start) - start + 1}"
