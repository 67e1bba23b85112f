"""In any format, a file as people have it gives what the clean file gives, or says why not."""

import gzip
import re
import zipfile

import pytest

from spacy_esl.corpus import Source, is_treebank, read_corpus
from spacy_esl.errors import CorpusError

from ..paths import DATA
from .conftest import read
from .samples import SAMPLES, VARIANTS

ARCHIVES = DATA / "nltk-archives"
pytestmark = pytest.mark.filterwarnings("ignore:.*no sentence breaks")


@pytest.mark.parametrize("sample", SAMPLES)
def test_variants_give_the_same_sentences(save, sample):
    clean = read(save(SAMPLES[sample]))
    assert len(clean) > 1
    for name, change in VARIANTS.items():
        assert read(save(change(SAMPLES[sample]), f"{name}.TXT")) == clean, name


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


@pytest.mark.parametrize("sample", ["conllu", "corefud", "conllx", "tags", "columns"])
def test_any_row_that_lacks_a_column_is_located(save, sample):
    lines = (SAMPLES[sample] * 2).split("\n")
    for i, line in enumerate(lines):
        if "\t" in line:
            path = save("\n".join([*lines[:i], line.rpartition("\t")[0], *lines[i + 1 :]]))
            with pytest.raises(CorpusError, match=rf"line {i + 1}: expected \d+ .*columns, found"):
                list(read_corpus(path))


def test_a_format_settles_doubt(cli, save):
    path = save("a_B/C d_E/F")
    assert "--input-format" in cli("convert", path, "-", "--format", "chunks", status=1).stderr
    result = cli("convert", path, "-", "--format", "chunks", "--input-format", "slash")
    assert result.stdout == "a_B C O\nd_E F O\n\n"


@pytest.mark.parametrize(
    "text",
    ["", "Owls hunt.\r\n", "# Title\n\n1 cup of rice", "1\tStir\twell", "a_B c_D", "#1\n#2\n"],
)
def test_raw_text_is_not_a_treebank(save, text):
    source = Source(save(text))
    assert not is_treebank(source)
    assert source.text() == text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (" \n\n", "the corpus is empty"),
        ("Just some prose.", "line 1: 'Just some prose.' does not begin"),
        ("a_B/C d_E/F", "ambiguous"),
        ("a_B c_D\ne_F g", "line 2: expected word_TAG, found 'g'"),
        ("(S (N Owls)\n   (V hunt))\n", "line 1: these are bracketed trees"),
        ('[\n  {"text": "a"}\n]', "line 1: not JSON"),
        ("word,tag\nOwls,N\n", "line 1: 'word,tag' does not begin"),
        ("a D B-NP\nb N I-NP\nc O\n", "line 3: expected 3 columns, found 2"),
        ("a D B-NP\nb N I-NP\nc N NP\n", "line 3: 'NP' is not a chunk label"),
        (gzip.compress(b"a_B c_D\n", mtime=0)[:-6], "damaged"),
    ],
    ids=lambda value: repr(value[:20]),
)
def test_other_refusals(save, content, message):
    with pytest.raises(CorpusError, match=re.escape(message)):
        list(read_corpus(save(content)))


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
    sentences = read(Source(zipfile.Path(ARCHIVES / f"{archive}.zip", member), "latin-1"))
    assert (sentences[0].xpos[0], sum(map(len, sentences))) == (first, n_words)
    assert max(map(len, sentences)) < 150
