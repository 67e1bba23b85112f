"""Folders, archives, compression and encodings."""

import gzip
import io
import lzma
import zipfile
import zlib
from pathlib import Path
from unicodedata import normalize

import pytest

from spacy_esl import limits
from spacy_esl.corpus import Source, is_treebank, open_sources, read_corpus
from spacy_esl.errors import CorpusError

from .conftest import read
from .samples import SAMPLES

pytestmark = pytest.mark.filterwarnings("ignore:.*(Skipped|no sentence breaks)")


def listed(root):
    with pytest.warns(UserWarning, match="Skipped: ") as caught:
        read = [source.name for source in open_sources(root)]
    skipped = str(caught[0].message).removeprefix("Skipped: ").partition(". To")[0].split(", ")
    return [[Path(name).relative_to(root).as_posix() for name in each] for each in (read, skipped)]


def test_folder(save, tmp_path):
    for name, text in {"b": "two/B", "a": "one_A", "README.md": "Prose", ".x": "Junk"}.items():
        save(text, name)
    assert [s.forms for s in read_corpus(tmp_path)] == [["one"], ["two"]]


def test_cats_txt_is_read_unless_it_lists_the_other_files(tmp_path):
    files = {"ca01": "Owls", "cats.txt": "ca01 news\n", "pets/cats.txt": "Cats purr.\n"}
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
        archive.extractall(tmp_path / "all")
    for name in "all", "all.zip":
        assert listed(tmp_path / name) == [["ca01", "pets/cats.txt"], ["cats.txt"]]


def test_links_are_followed_to_each_folder_once(tmp_path):
    for name in "in/real/a.txt", "outside/b.txt":
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text("Owls")
    links = {
        "in/alias": "in/real",
        "in/broken": "absent",
        "in/more": "outside",
        "in/up": ".",
        "outside/back": "in",
        "outside/self": "outside",
    }
    for name, target in links.items():
        (tmp_path / name).symlink_to(tmp_path / target)
    assert listed(tmp_path / "in") == [
        ["more/b.txt", "real/a.txt"],
        ["alias", "broken", "more/back", "more/self", "up"],
    ]


@pytest.mark.parametrize("sample", SAMPLES)
def test_folders_and_archives(save, tmp_path, sample):
    clean = read(save(SAMPLES[sample]))
    files = {"b/two": SAMPLES[sample], "one": SAMPLES[sample], "empty": ""}
    files |= dict.fromkeys(["readme.txt", "CONTENTS", "cats.txt", ".DS_Store", "one~"], "one news")
    with zipfile.ZipFile(tmp_path / "all.ZIP", "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
        archive.extractall(tmp_path / "all")
    assert read(tmp_path / "all") == read(tmp_path / "all.ZIP") == clean * 2


def test_standard_input_survives_detection(treebank, monkeypatch):
    stdin = io.TextIOWrapper(io.BytesIO(gzip.compress(treebank.read_bytes())))
    monkeypatch.setattr("sys.stdin", stdin)
    source = Source("-")
    assert is_treebank(source)
    assert list(read_corpus(source)) == list(read_corpus(treebank))
    assert not stdin.closed


def test_missing_file(tmp_path):
    with pytest.raises(CorpusError, match="absent: No such file"):
        list(read_corpus(tmp_path / "absent"))


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Совы охотятся", "cp1251"),
        ("Совы охотятся", "koi8-r"),
        ("Κουκουβάγιες", "iso-8859-7"),
        ("البومة تصطاد", "cp1256"),
        ("猫头鹰捕鼠", "gbk"),
        ("ふくろうが狩る", "shift_jis"),
        ("mała sowa", "iso-8859-2"),
        ("Mädchen", "cp437"),
        ("yağmur ışığı", "iso-8859-9"),
        ("čaj a řeka", "iso-8859-2"),
        ("café", "mac-roman"),
        ("ação", "cp1252"),
    ],
)
def test_other_encodings_must_be_named(save, text, encoding):
    path = save(f"a\n{text}".encode(encoding))
    with pytest.raises(CorpusError, match=r"line 2: .*byte.* --encoding"):
        Source(path).text()
    assert Source(path, encoding).text() == f"a\n{text}"


@pytest.mark.parametrize("other", ["naïve", "Совы"])
@pytest.mark.parametrize("line", [1, 2])
def test_mixed_encodings_are_refused(save, other, line):
    lines = [other.encode()]
    lines.insert(line - 1, "café".encode("latin-1"))
    with pytest.raises(CorpusError, match=f"line {line}: byte 0xe9 is not utf-8"):
        Source(save(b"\n".join(lines))).text()


def test_decomposed_words_stay_as_given(save):
    assert read(save(normalize("NFD", SAMPLES["tags"])))[0].forms[0] == "Zoe\u0308"


@pytest.mark.parametrize("name", ["a.gz", "a.xz", "a.zip", "a.spacy"])
def test_expansion_is_limited(save, monkeypatch, name):
    monkeypatch.setattr(limits, "FREE_EXPANSION_BYTES", 100_000)
    data = b" " * 1_000_000
    path = save({"a.xz": lzma, "a.spacy": zlib}.get(name, gzip).compress(data), name)
    if name == "a.zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("a", data)
    with pytest.raises(CorpusError, match=f"{name}: more than .* bytes from .* compressed"):
        read(path)


@pytest.mark.parametrize(
    ("piece", "limit", "what"),
    [
        ("a", limits.MAX_DOCUMENT_CHARACTERS, "characters in a line"),
        ("a", limits.MAX_TOKEN_CHARACTERS, "characters in a word"),
        ("a_B ", limits.MAX_SENTENCE_WORDS, "words in a sentence"),
        ("a_B\n", limits.MAX_SENTENCE_WORDS, "words in a sentence"),
    ],
)
def test_lengths_are_limited(save, piece, limit, what):
    with pytest.raises(CorpusError, match=rf"line \d+: more than {limit:,} {what}"):
        read(save(piece * limit + "a_B"))


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf16_needs_its_mark_or_its_name(save, encoding):
    path = save("Zoë".encode(encoding))
    with pytest.raises(CorpusError, match=r"line 1: .* --encoding"):
        Source(path).text()
    assert Source(path, encoding).text() == "Zoë"
    assert Source(save("\ufeffZoë".encode(encoding)), "latin-1").text() == "Zoë"


@pytest.mark.parametrize("sample", SAMPLES)
def test_every_format_refuses_an_unnamed_encoding(save, sample):
    path = save(SAMPLES[sample].encode("cp1252"))
    lines = enumerate(SAMPLES[sample].splitlines(), 1)
    line = next(number for number, text in lines if not text.isascii())
    with pytest.raises(CorpusError, match=f"corpus, line {line}: byte 0x.* --encoding"):
        read(path)
    assert read(path, encoding="cp1252") == read(save(SAMPLES[sample], "clean"))


@pytest.mark.parametrize("sample", ["conllu", "cluster-words"])
def test_a_bad_byte_sets_its_whole_record_aside(save, sample):
    faults = []
    sentences = read(save(SAMPLES[sample].encode("cp1252")), on_error=faults.append)
    assert [each.forms for each in sentences] == [read(save(SAMPLES[sample]))[-1].forms]
    (fault,) = faults
    lines = SAMPLES[sample].encode("cp1252").decode("ascii", "backslashreplace")
    assert fault.skipped == lines.partition("\n\n" if sample == "conllu" else "\n")[0]


def test_a_line_is_never_dropped_from_among_others(save):
    path = save(b"Owls\tN\ndo\tV\nn\xf6t\tADV\nsing\tV\n")
    with pytest.raises(CorpusError, match="line 3: byte 0xf6"):
        read(path, format="tags", on_error=lambda error: None)


def test_files_that_are_left_out_are_named(save, tmp_path):
    for name in "a", "README", ".hidden":
        save("Owls_N hunt_V", name)
    with pytest.warns(UserWarning, match=r"Skipped: .*\.hidden, .*README\. "):
        assert len(read(tmp_path)) == 1
