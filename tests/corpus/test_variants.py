"""Files as people have them give what the clean file gives, or an error that says why not."""

import bz2
import gzip
import lzma
import zipfile
import zlib
from itertools import pairwise
from pathlib import Path
from unicodedata import normalize

import pytest
from spacy.attrs import HEAD
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from spacy_esl import limits
from spacy_esl.corpus import Source, group_documents, read_corpus, read_docs
from spacy_esl.errors import CorpusError
from spacy_esl.quotes import get_quotes

from .samples import BRAT_NOTES, BRAT_TEXT, SAMPLES

ARCHIVES = Path(__file__).parents[3] / "shared/data/nltk-archives"
pytestmark = pytest.mark.filterwarnings("ignore:.*(not UTF-8|no sentence breaks)")

VARIANTS = {
    "BOM": lambda text: text.encode("utf-8-sig"),
    **{
        name: lambda text, name=name: text.encode(name)
        for name in ("utf-16", "utf-16-le", "utf-16-be", "utf-32", "latin-1", "cp1252")
    },
    **{
        module.__name__: lambda text, module=module: module.compress(text.encode())
        for module in (gzip, bz2, lzma)
    },
    "gzip of UTF-16": lambda text: gzip.compress(text.encode("utf-16")),
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "double-spaced": lambda text: text.replace("\n", "\r\r\n"),
    "extra blank lines": lambda text: "\n" * 6000 + text.replace("\n\n", "\n\n \n") + "\n\n",
    "no blank lines": lambda text: text.replace("\n\n", "\n"),
    "no last newline": str.rstrip,
    "end-of-file mark": lambda text: text + "\x1a",
    "trailing spaces": lambda text: text.replace("\n", " \t\n"),
    "indented": lambda text: text.replace("\n", "\n  "),
    "spaces for tabs": lambda text: text.replace("\t", " "),
    "aligned": lambda text: text.expandtabs(8),
    "padded": lambda text: text.replace("\t", " \t "),
}


def read(path, **options):
    return list(read_corpus(path, **options))


@pytest.mark.parametrize("sample", SAMPLES)
def test_variants_give_the_same_sentences(save, sample):
    clean = read(save(SAMPLES[sample]))
    assert len(clean) > 1
    for name, change in VARIANTS.items():
        assert read(save(change(SAMPLES[sample]), f"{name}.TXT")) == clean, name


def quotations(path, **options):
    return [
        [span.text for span in (*quote.parts, quote.cue, quote.speaker)]
        for doc in read_docs(path, Vocab(), **options)
        for quote in get_quotes(doc)
    ]


QUOTATIONS = [['"Come,"', '"now."', "said", "she"]]


def test_variants_give_the_same_quotations(save, tmp_path):
    for name, change in VARIANTS.items():
        assert quotations(save(change(SAMPLES["quotes"]))) == QUOTATIONS, name
        (tmp_path / name).mkdir()
        # brat counts characters, so spaces added to its text make another text.
        is_respaced = name in ("double-spaced", "extra blank lines", "trailing spaces", "indented")
        save(BRAT_TEXT if is_respaced else change(BRAT_TEXT), f"{name}/a.TXT")
        save(change(BRAT_NOTES), f"{name}/a.ANN.gz")
        assert quotations(tmp_path / name) == QUOTATIONS, name


def test_quotations_are_not_read_unless_wanted(save):
    assert quotations(save(SAMPLES["quotes"]), annotation="none") == []


def test_brat_text_that_no_longer_fits_is_refused(save):
    save(BRAT_NOTES, "a.ann")
    assert quotations(save(normalize("NFD", BRAT_TEXT), "a.txt")) == QUOTATIONS
    with pytest.raises(CorpusError, match="line 1: the offsets do not fit"):
        quotations(save("Title\n" + BRAT_TEXT, "a.txt"))


def test_quotations_are_converted_or_their_loss_is_said(cli, save, tmp_path):
    save(BRAT_NOTES, "a.ann")
    paths = [save(BRAT_TEXT, "a.txt"), tmp_path / "b.spacy", tmp_path / "c.jsonl"]
    for before, after in pairwise(paths):
        cli("convert", before, after)
        assert quotations(after) == QUOTATIONS
        assert "1  quotations in several parts" in cli("check", after).stdout
    result = cli("convert", "-", tmp_path / "d.conllu", input=SAMPLES["quotes"])
    assert "no room for the quotations" in result.stderr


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


@pytest.mark.parametrize(
    "text",
    [
        "1\tSão Paulo\tSão Paulo\tPROPN\t_\t_\t0\troot\t_\t_",
        "1  São Paulo  São Paulo  PROPN  _  _  0  root  _  _",
        "São Paulo\tN\né\tV",
        "São Paulo\tN\tB-NP",
        "São Paulo_N\né_V\nlá_ADV",
        "São Paulo/N\té/V\tlá/ADV",
        "São\u00a0Paulo_N é_V",
    ],
)
def test_words_may_contain_spaces(save, text):
    assert read(save(text))[0].forms[0].split() == ["São", "Paulo"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1 São Paulo São Paulo PROPN _ _ 0 root _ _", "line 1: expected 10 columns, found 12; a"),
        (
            "é V B-VP\nlá ADV O\nSão Paulo N B-NP",
            "line 3: expected 3 columns, found 4; a word with",
        ),
        ("é_V lá_ADV\nSão Paulo_N é_V", "line 2: expected word_TAG, found 'São'"),
    ],
)
def test_spaces_that_could_part_columns_are_refused(save, text, message):
    with pytest.raises(CorpusError, match=message):
        read(save(text))


def test_spaces_may_replace_the_tabs_of_a_whole_sentence(treebank, save):
    first, _, second = treebank.read_text().partition("\n\n")
    assert read(save(first + "\n\n" + second.replace("\t", " "))) == read(treebank)


@pytest.mark.parametrize("comment", ["# newdoc id = b", "# newdoc_id = b", "#newdoc", "# newdoc b"])
def test_ways_to_start_a_document(save, comment):
    path = save(SAMPLES["corefud"].replace("# newdoc id = gulls", comment))
    assert list(map(len, group_documents(read(path)))) == [2, 1]


def test_titles_and_comments_are_not_words(save):
    with pytest.warns(UserWarning, match="line 1: read as the columns' titles"):
        assert read(save("Word\tTag\n# id = 1\n" + SAMPLES["tags"])) == read(save(SAMPLES["tags"]))


@pytest.mark.parametrize("text", ['"a"\t"N"\n""""\t"Q"', 'a\tN\n""""\tQ', 'a\tN\n"\tQ'])
def test_cells_that_a_spreadsheet_quoted(save, text):
    (sentence,) = read(save(text))
    assert (sentence.forms, sentence.xpos) == (["a", '"'], ["N", "Q"])


def test_offsets_that_seem_shifted_are_warned_of(save):
    with pytest.warns(UserWarning, match="line 1: an offset lies inside a word"):
        read(save(normalize("NFD", SAMPLES["cluster-offsets"])))


def test_a_format_settles_doubt(cli, save):
    path = save("a_B/C d_E/F")
    assert "--input-format" in cli("convert", path, "-", "--format", "chunks", status=1).stderr
    result = cli("convert", path, "-", "--format", "chunks", "--input-format", "slash")
    assert result.stdout == "a_B C O\nd_E F O\n\n"


@pytest.mark.parametrize(
    "text",
    ["“Não”, disse a IRMÃ”…", "„Gruß“ aus Köln", "« été\u00a0»\u00a0!", "päättää €5 m³/h ••••"],
)
def test_western_text_is_read_with_a_warning(save, text):
    with pytest.warns(UserWarning, match="line 2: not UTF-8, so read as Windows-1252"):
        assert Source(save(f"a\n{text}".encode("cp1252"))).text() == f"a\n{text}"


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


def docbin(**columns):
    return DocBin(docs=[Doc(Vocab(), ["a", "b", "c"], **columns)]).to_bytes()


def test_a_docbin_under_any_name(save):
    assert read(save(gzip.compress(docbin()), "a.SPACY.gz")) == read(
        save(docbin()), format="docbin"
    )


def test_a_cycle_in_a_docbin_is_refused(save):
    with pytest.raises(CorpusError, match=r"a\.spacy, Doc 1: the heads form a cycle: 1 -> 2 -> 1"):
        read(save(docbin(heads=[1, 0, 2], deps=["dep"] * 3), "a.spacy"))


@pytest.mark.parametrize(
    ("name", "cause"), [(HEAD, "out of range"), ("HEAD", "damaged"), (HEAD + 2**32, "damaged")]
)
def test_no_second_column_of_heads_goes_unchecked(save, name, cause):
    altered = DocBin().from_bytes(docbin())
    altered.attrs[-1], altered.tokens[0] = name, altered.tokens[0].copy()
    altered.tokens[0][0, -1] = 99
    with pytest.raises(CorpusError, match=rf"a\.spacy.*{cause}"):
        read(save(altered.to_bytes(), "a.spacy"))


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


@pytest.mark.skipif(not ARCHIVES.exists(), reason="needs the shared corpora")
@pytest.mark.parametrize(
    ("archive", "member", "first", "n_words"),
    [
        ("brown", "brown/ca01", "at", 2242),
        ("conll2000", "conll2000/test.txt", "NNP", 47_377),
        ("mac_morpho", "mac_morpho/ag94ab12.txt", "N", 7128),
    ],
)
def test_files_from_nltk(archive, member, first, n_words):
    sentences = read(Source(zipfile.Path(ARCHIVES / f"{archive}.zip", member)))
    assert (sentences[0].xpos[0], sum(map(len, sentences))) == (first, n_words)
    assert max(map(len, sentences)) < 150


@pytest.mark.parametrize("format", ["conllu", "conll2012"])
def test_control_characters_in_a_docbin_do_not_break_its_export(cli, save, format):
    path = save(docbin(tags=["A\0", "B\tC", "D\nE"]), "a.spacy")
    (sentence,) = read(save(cli("convert", path, "-", "--format", format).stdout))
    assert sentence.xpos == ["A\ufffd", "B C", "D E"]
