"""Read Corref-PT and IndoCoref, which each come as one archive of documents with no split."""

import re
import tarfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

# By a document's place among every ten, in the order of their names.
SPLITS = {"train": range(7), "dev": range(7, 8), "test": range(8, 10)}

_SACR_TOKEN = re.compile(r'\{(?P<chain>M\d+):jenis="[^"]*" ?|(?P<close>\})|\w+(?:[-.,]\w+)*|\S')

Record = dict[str, Any]  # Of JSON Lines, with "sentences" and "clusters".
Mention = tuple[int, int]  # Its first and last word.


def read_corref(archive: Path, split: str) -> Iterator[Record]:
    """Words that the corpus joins with underscores are parted. Singletons are left out."""
    for name, content in _documents(archive, ".xml", split):
        root = ElementTree.fromstring(content)
        sentences: dict[str, list[str]] = defaultdict(list)
        starts = [0]  # Of each token, among the words.
        for token in root.iterfind("Tokens/*"):
            words = token.attrib["token"].replace("_", " ").split() or ["_"]
            sentences[token.attrib["sentenca"]] += words
            starts.append(starts[-1] + len(words))
        clusters = []
        for chain in root.iterfind("Cadeias/*"):
            ranges = (each.attrib["tokens"].split("...") for each in chain.iter("sn"))
            clusters.append({(starts[int(a)], starts[int(b) + 1] - 1) for a, b in ranges})
        yield _record(name, list(sentences.values()), clusters)


def read_indocoref(archive: Path, split: str) -> Iterator[Record]:
    """Words are cut at marks, which parts the clitic "nya". Singletons are left out."""
    for name, content in _documents(archive, "annotated/", split):
        words: list[str] = []
        opened: list[tuple[str, int]] = []
        chains: dict[str, set[Mention]] = defaultdict(set)
        for token in _SACR_TOKEN.finditer(re.sub(r"(?m)^#.*", "", content.decode())):
            if token["chain"]:
                opened.append((token["chain"], len(words)))
            elif token["close"] and opened:
                chain, start = opened.pop()
                if start < len(words):
                    chains[chain].add((start, len(words) - 1))
            else:
                words += _without_clitic(token[0])
        yield _record(name, _sentences(words), list(chains.values()))


def _without_clitic(word: str) -> list[str]:
    """An unmarked "nya" is parted too, or the words would give the marked ones away."""
    return [word[:-3], "nya"] if word.endswith("nya") and len(word) > len("punya") else [word]


def _sentences(words: list[str]) -> list[list[str]]:
    sentences: list[list[str]] = [[]]
    for before, word in zip(["", *words], words, strict=False):
        if before in (".", "?", "!") and word[0].isupper():
            sentences.append([])
        sentences[-1].append(word)
    return sentences


def _documents(archive: Path, marker: str, split: str) -> Iterator[tuple[str, bytes]]:
    """The name and content of each of the split's files, among those with `marker` in the path."""
    with tarfile.open(archive) as files:
        found = {
            each.name: file.read()
            for each in files
            if marker in each.name and (file := files.extractfile(each))
        }
    for number, name in enumerate(sorted(found)):
        if number % 10 in SPLITS[split]:
            yield Path(name).stem, found[name]


def _record(name: str, sentences: list[list[str]], chains: list[set[Mention]]) -> Record:
    """Chains that share a mention are one cluster."""
    clusters: list[set[Mention]] = []
    for chain in chains:
        joined = chain.union(*(each for each in clusters if each & chain))
        clusters = [each for each in clusters if not each & chain] + [joined]
    linked = [sorted(each) for each in clusters if len(each) > 1]
    return {"doc_key": name, "sentences": sentences, "clusters": linked}
