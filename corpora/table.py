"""Each public corpus: its language, and where its splits lie in the data folder."""

import gzip
import json
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

SPLITS = ("train", "dev", "test")
CHECKSUMS = Path(__file__).parents[1] / "assets/checksums.json"
# For each file: its checksums, or its number of words. With null, any other that reads will do.
KNOWN: dict[str, list[str | int | None]] = json.loads(CHECKSUMS.read_text("utf-8"))


class Corpus(NamedTuple):
    lang: str
    files: dict[str, str]  # By split. Some corpora have no dev.

    def path(self, data: Path, split: str) -> Path:
        """The split's file or folder. A file may also be gzipped."""
        return plain_or_gzipped(data / self.files[split])


def plain_or_gzipped(path: Path) -> Path:
    """The path, with `.gz` added if only that file exists."""
    gzipped = Path(f"{path}.gz")
    return gzipped if gzipped.exists() and not path.exists() else path


def read_articles(path: Path) -> Iterator[dict[str, str]]:
    """The records of a file of text: JSON Lines whose `text` has a paragraph a line."""
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        for number, line in enumerate(lines, 1):
            try:
                article = json.loads(line)
            except ValueError:
                article = None
            if not (isinstance(article, dict) and isinstance(article.get("text"), str)):
                raise ValueError(f'{path}, line {number}: this is no JSON object with a "text"')
            yield article


def _files(pattern: str, splits: tuple[str, ...] = SPLITS, **others: str) -> dict[str, str]:
    return {split: pattern.format(others.get(split, split)) for split in splits}


CORPORA = {
    # Treebanks. "train-words" has only the text and its words.
    "bosque": Corpus("pt", _files("ud-pt-bosque/{}.conllu")),
    "ewt": Corpus("en", _files("ud-en-ewt/{}.conllu")),
    "indonesian": Corpus("id", _files("ud-id-gsd/{}.conllu")),
    "north-sami": Corpus("se", _files("ud-sme-giella/{}.conllu", ("train", "test"))),
    "russian": Corpus("ru", _files("ud-ru-taiga/{}.conllu")),
    "finnish": Corpus("fi", _files("ud-fi-small/{}.conllu")),
    "chinese": Corpus("zh", _files("ud-zh-gsdsimp/{}.conllu", train="train-words")),
    "hebrew-htb": Corpus("he", _files("ud-he-htb/{}.conllu", train="train-words")),
    "hebrew-iahlt": Corpus("he", _files("ud-he-iahlt/{}.conllu")),
    # Tags and chunks.
    "mac-morpho": Corpus("pt", _files("pt-mac-morpho/{}.txt")),
    "brown": Corpus("en", _files("en-brown/{}.txt")),
    "conll2000": Corpus("en", _files("en-conll2000/{}.txt", ("train", "test"))),
    "bosque-chunks": Corpus("pt", _files("pt-bosque-chunks/{}.txt")),
    # Coreference.
    "ontogum": Corpus("en", _files("en-ontogum/{}.conllu")),
    "litbank": Corpus("en", _files("en-litbank/coref/{}.conll")),
    "mmc": Corpus("zh", {"train": "zh-mmc/dev.conll", "test": "zh-mmc/test_uncorrected.conll"}),
    "qurana": Corpus("ar", _files("ar-qurana/{}")),
    # Each of these is one archive, which `corpora.archives` splits.
    "corref": Corpus("pt", _files("coref-pt-corref/documents.tar.gz")),
    "indocoref": Corpus("id", _files("coref-id-indocoref/documents.tar.gz")),
    # Quotations.
    "polnear": Corpus("en", _files("en-polnear/{}")),
    "german-news": Corpus("de", _files("de-news-quotes/{}.jsonl")),
    "litbank-quotes": Corpus("en", _files("en-litbank/quotations/{}")),
}
