"""Each public corpus: its language, and where its splits lie in the data folder."""

from pathlib import Path
from typing import NamedTuple

SPLITS = ("train", "dev", "test")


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
    # Quotations.
    "polnear": Corpus("en", _files("en-polnear/{}")),
    "german-news": Corpus("de", _files("de-news-quotes/{}.jsonl")),
    "litbank-quotes": Corpus("en", _files("en-litbank/quotations/{}")),
}
