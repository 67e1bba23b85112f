"""From each corpus as it is published to a folder of train, dev and test files."""

import gzip
import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from zipfile import Path as Zipped
from zipfile import ZipFile

from .floresta import chunked_trees
from .table import KNOWN, SPLITS

Files = Iterator[tuple[str, bytes]]  # By path within the corpus's folder.
Recipe = Callable[[Path], Files]  # Takes the folder of downloads.
RELEASES = {"ud-id-gsd": "r2.1", "ud-pt-dantestocks": "r2.17", "ud-pt-porttinari": "r2.18"}


def is_pinned(name: str, release: str | None) -> bool:
    """Whether this folder is asked for in the release of UD that its checksums are for."""
    return release in (None, RELEASES.get(name, "r2.16"))


def find_recipe(name: str, release: str | None = None) -> Recipe | None:
    """The folder's own recipe, or the usual one for a treebank's, named as ud-pt-bosque is."""
    if name in RECIPES and is_pinned(name, release):
        return RECIPES[name]
    if name in FILE_BY_FILE and release is None:
        return partial(_file_by_file, name)
    treebank = re.fullmatch(r"ud-(\w+)-(\w+)", name)
    return partial(_treebank, "_".join(treebank.groups())) if treebank else None


def _treebank(prefix: str, downloads: Path) -> Files:
    for split in SPLITS:
        yield f"{split}.conllu", (downloads / f"{prefix}-ud-{split}.conllu").read_bytes()


def _gzipped_treebank(prefix: str, downloads: Path) -> Files:
    for name, data in _treebank(prefix, downloads):
        yield f"{name}.gz", gzip.compress(data, mtime=0)


def _file_by_file(folder: str, downloads: Path) -> Files:
    """project.yml downloads each of the folder's files under the name that it is to have."""
    for name in (each.partition("/")[2] for each in KNOWN if each.startswith(f"{folder}/")):
        plain = name.removesuffix(".gz")
        data = (downloads / folder / plain).read_bytes()
        if folder.startswith("ner-") and plain.endswith(".tsv"):
            data = _joined(_two_columns(data.decode()))
        yield name, data if name == plain else gzip.compress(data, mtime=0)


def _two_columns(text: str) -> Iterator[str]:
    """The lines of a file of entities, as a word and its IOB2 tag."""
    previous = "O"
    for line in re.split("\r?\n", text):
        word, *fields = line.split("\t") if "\t" in line else line.split(" ")
        if not line.strip():
            previous = "O"
            yield ""
        elif fields and word.strip() and word != "-DOCSTART-":
            tag = fields[-1].strip()
            starts = tag.startswith("I-") and tag[2:] != previous[2:]
            previous = tag
            yield f"{word}\t{'B' + tag[1:] if starts else tag}"


def _redocred(downloads: Path) -> Files:
    """Where mentions overlap, the longest is kept."""
    for split in SPLITS[1:]:
        lines = []
        for document in json.loads((downloads / f"ner-en-redocred/{split}.json").read_bytes()):
            tags = [["O"] * len(words) for words in document["sents"]]
            mentions = (mention for entity in document["vertexSet"] for mention in entity)
            for mention in sorted(mentions, key=lambda each: each["pos"][0] - each["pos"][1]):
                own, (start, end), type_ = tags[mention["sent_id"]], mention["pos"], mention["type"]
                if set(own[start:end]) == {"O"}:
                    own[start:end] = [f"B-{type_}", *[f"I-{type_}"] * (end - start - 1)]
            for words, own in zip(document["sents"], tags, strict=True):
                lines += *map("{}\t{}".format, words, own), ""
        yield f"{split}.tsv", _joined(_two_columns("\n".join(lines)))


def _conll2000(downloads: Path) -> Files:
    for name in "train.txt", "test.txt":
        yield name, (_unzipped(downloads / "conll2000.zip") / name).read_bytes()


def _brown(downloads: Path) -> Files:
    """Marks of titles, headlines, cited and foreign words are taken off the tags."""
    texts = _unzipped(downloads / "brown.zip").iterdir()
    texts = sorted((t for t in texts if re.fullmatch(r"c[a-r]\d\d", t.name)), key=lambda t: t.name)
    lines = defaultdict(list)
    for k, text in enumerate(texts):
        split = "test" if k % 11 in (4, 9) else "dev" if k % 22 == 0 else "train"
        for line in filter(str.strip, text.read_text("latin-1").splitlines()):
            words = (word.rpartition("/") for word in line.split())
            plain = (f"{form}/{re.sub('fw-|-tl|-hl|-nc', '', tag)}" for form, _, tag in words)
            lines[split].append(" ".join(plain))
    return _text_files(lines)


def _mac_morpho(downloads: Path) -> Files:
    """Dev and test are the official files, and train is the rest of NLTK's copy."""
    lines = {
        split: (downloads / f"macmorpho-v1-{split}.txt").read_text("utf-8").splitlines()
        for split in SPLITS[1:]
    }
    held_out = Counter(_forms(line) for each in lines.values() for line in each)
    texts = sorted(_unzipped(downloads / "mac_morpho.zip").iterdir(), key=lambda text: text.name)
    lines["train"] = []
    for text in (text for text in texts if text.name.endswith(".txt")):
        for line in _sentences(text.read_text("latin-1")):
            held_out[_forms(line)] -= 1
            if held_out[_forms(line)] < 0:
                lines["train"].append(line)
    return _text_files(lines)


def _forms(line: str) -> tuple[str, ...]:
    return tuple(word.rpartition("_")[0] for word in line.split())


def _sentences(text: str) -> Iterator[str]:
    """NLTK's copy has a word a line, no sentence breaks, and suffixes on some tags."""
    words = []
    for form, _, tag in (word.rpartition("_") for word in text.split()):
        if form:
            words.append(f"{form}_{tag.partition('|')[0]}")
        if form in (".", "?", "!") and not tag.endswith("-"):
            yield " ".join(words)
            words = []
    if words:
        yield " ".join(words)


def _bosque_chunks(downloads: Path) -> Files:
    """Of every 20 documents, 14 are train, 3 dev and 3 test."""
    trees = _unzipped(downloads / "floresta.zip") / "Floresta_7.4.ptb"
    lines = defaultdict(list)
    for k, tree in chunked_trees(trees.read_text("cp1252")):
        lines["train" if k % 20 < 14 else "dev" if k % 20 < 17 else "test"] += tree
    return _text_files(lines)


def _ontogum(downloads: Path) -> Files:
    """Without the Reddit documents, whose words are blanked out."""
    gum = _unzipped(downloads / "gum.zip")
    lists = dict(re.findall(r"## (\w+)([^#]*)", (gum / "splits.md").read_text("utf-8")))
    for split in SPLITS:
        names = re.findall(r"GUM_(?!reddit)\w+", lists[split])
        texts = (gum / f"coref/ontogum/conllu/{name}.conllu" for name in names)
        yield f"{split}.conllu", b"".join(text.read_bytes().rstrip() + b"\n\n" for text in texts)


def _litbank(downloads: Path) -> Files:
    """Train, dev and test are the first of its authors' ten folds."""
    litbank = _unzipped(downloads / "litbank.zip")
    folds = _unzipped(downloads / "lrec2020-coref.zip") / "data/litbank_tenfold_splits"
    for split in SPLITS:
        for fold in range(10):
            yield f"folds/{fold}/{split}.ids", (folds / f"{fold}/{split}.ids").read_bytes()
        names = (folds / f"0/{split}.ids").read_text("utf-8").replace(".tsv", "").split()
        texts = (litbank / f"coref/conll/{name}.conll" for name in names)
        yield f"coref/{split}.conll", b"".join(t.read_bytes().rstrip() + b"\n" for t in texts)
        for name in names:
            yield f"coref_tsv/{split}/{name}.ann", (litbank / f"coref/tsv/{name}.ann").read_bytes()
            for file in f"{name}.ann", f"{name}.txt":
                yield f"quotations/{split}/{file}", (litbank / "quotations/tsv" / file).read_bytes()


def _polnear(downloads: Path) -> Files:
    data = _unzipped(downloads / "polnear.zip") / "data"
    for folder in (f"{split}/{part}" for split in SPLITS for part in ("text", "attributions")):
        for file in (data / folder).iterdir():
            yield f"{folder}/{file.name}", file.read_bytes()


def _unzipped(path: Path) -> Zipped:
    """The one folder in an archive."""
    return next(Zipped(ZipFile(path)).iterdir())


def _text_files(lines: dict[str, list[str]]) -> Files:
    return ((f"{split}.txt", _joined(each)) for split, each in lines.items())


def _joined(lines: Iterable[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()


RECIPES: dict[str, Recipe] = {
    "ud-en-gum": partial(_gzipped_treebank, "en_gum"),
    "ud-en-childes": partial(_gzipped_treebank, "en_childes"),
    "ud-id-gsd": partial(_treebank, "id"),
    "en-conll2000": _conll2000,
    "en-brown": _brown,
    "pt-mac-morpho": _mac_morpho,
    "pt-bosque-chunks": _bosque_chunks,
    "en-ontogum": _ontogum,
    "en-litbank": _litbank,
    "en-polnear": _polnear,
    "ner-en-redocred": _redocred,
}
_KINDS = "coref-", "ner-", "ud-"
FILE_BY_FILE = {name.partition("/")[0] for name in KNOWN if name.startswith(_KINDS)}
FILE_BY_FILE -= {*RECIPES, "ud-pt-bosque", "ud-en-ewt"}
