"""Quotations in brat and JSON Lines."""

import re
from itertools import pairwise
from unicodedata import normalize

import pytest
from spacy.vocab import Vocab

from spacy_esl.corpus import read_docs
from spacy_esl.errors import CorpusError
from spacy_esl.quotes import get_quotes

from .samples import BRAT_NOTES, BRAT_TEXT, SAMPLES, VARIANTS

QUOTATIONS = [['"Come,"', '"now."', "said", "she"]]


def quotations(path, **options):
    return [
        [span.text for span in (*quote.parts, quote.cue, quote.speaker)]
        for doc in read_docs(path, Vocab(), **options)
        for quote in get_quotes(doc)
    ]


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


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_brat_counts_a_byte_order_mark(save, ending):
    text = "\ufeff" + BRAT_TEXT.replace("\n", ending)
    shift = len(ending)
    save(re.sub(r"\b\d\d\b", lambda offset: str(int(offset[0]) + shift), BRAT_NOTES), "a.ann")
    assert quotations(save(text, "a.txt")) == QUOTATIONS
    assert next(read_docs(save(text, "a.txt"), Vocab())).text == text[1:]


@pytest.mark.parametrize(
    "links",
    [
        "E1\tContent:T1 Cue:T2\nR1\tSpeaker Arg1:E1 Arg2:T3",
        "R1\tSpeaker Arg1:T3 Arg2:E1\nE1\tCue:T2 Content:T1",
        "E1\tCue:T2 Content:T1\nR1\tSpeaker Arg1:T1 Arg2:T3",
        "E1\tCue:T2 Content:E2 Source:T3\nE2\tContent:T1",
        "E1\tCue:T2 Content:T1 Source:E2\nE2\tSource:T3",
    ],
)
def test_a_link_may_point_at_an_event(save, links):
    save(BRAT_NOTES.partition("E1")[0] + links, "a.ann")
    assert quotations(save(BRAT_TEXT, "a.txt")) == QUOTATIONS


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("19 22", "18 21", "line 3: the offsets do not fit"),
        ("Source:T3", "Source:E9", "no span E9"),
    ],
)
def test_one_bad_annotation_is_refused(save, old, new, cause):
    save(BRAT_NOTES.replace(old, new), "a.ann")
    with pytest.raises(CorpusError, match=cause):
        quotations(save(BRAT_TEXT, "a.txt"))
