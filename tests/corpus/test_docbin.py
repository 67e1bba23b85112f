"""DocBin files, which are checked before spaCy opens them."""

import gzip

import pytest
from spacy.attrs import HEAD
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from spacy_esl.errors import CorpusError

from .conftest import read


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


@pytest.mark.parametrize("format", ["conllu", "conll2012"])
def test_control_characters_in_a_docbin_do_not_break_its_export(cli, save, format):
    path = save(docbin(tags=["A\0", "B\tC", "D\nE"]), "a.spacy")
    (sentence,) = read(save(cli("convert", path, "-", "--format", format).stdout))
    assert sentence.xpos == ["A\ufffd", "B C", "D E"]


def test_what_only_a_docbin_holds_is_not_dropped_in_silence(cli, save):
    doc = Doc(Vocab(), ["Owls", "hunt"])
    doc.spans["sc"], doc.cats = [doc[:1]], {"nature": 1.0}
    path = save(DocBin(docs=[doc]).to_bytes(), "a.spacy")
    warning = cli("convert", path, "-", "--format", "conllu").stderr
    assert "no room for the other spans, categories" in warning
    doc.user_data["fields"] = {"scan": b"\x89PNG"}
    path = save(DocBin(docs=[doc], store_user_data=True).to_bytes(), "a.spacy")
    assert "as JSON" in cli("convert", path, "-", "--format", "jsonl", status=1).stderr
