import json
import zipfile

import pytest
import spacy
from spacy.tokens import DocBin

from spacy_esl.corpus import read_docs
from spacy_esl.errors import CorpusError
from spacy_esl.quotation import type_by_marks

from .conftest import said

VOCAB = spacy.blank("en").vocab
TEXT = '"Sit," said Ana, "and eat." Rui said that he had eaten.'
SAID = [(['"Sit,"', '"and eat."'], "Ana"), (["that he had eaten"], "Rui")]
EVENTS = """\
T1\tContent 0 6;17 27\t"Sit," "and eat."
T2\tCue 7 11\tsaid
T3\tSource 12 15\tAna
T4\tAttribution 7 11\tsaid
E1\tAttribution:T4 Content:T1 Cue:T2 Source:T3
#1\tAnnotatorNotes T1\tInterrupted.
T5\tQuote 37 54\tthat he had eaten
T6\tPerson 28 31\tRui
E2\tQuote:T5 Speaker:T6
"""
RELATIONS = """\
T1\tQuotation 0 6;17 27\t"Sit," "and eat."
T2\tEntity 12 15\tAna
R1\tSpeaker Arg1:T2 Arg2:T1
T3\tIndirect 37 54\tthat he had eaten
T4\tSpeaker 28 31\tRui
R2\tSaidBy Arg1:T3 Arg2:T4
"""


def read_record(tmp_path, *quotes, text=TEXT, **more):
    path = tmp_path / "corpus.jsonl"
    records = [{"text": "Quiet.", "quotes": []}, {"text": text, "quotes": quotes} | more]
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return list(read_docs(path, VOCAB))[1]


def write_brat(folder, notes, text=TEXT):
    (folder / "a.txt").write_bytes(text.encode())
    (folder / "a.ann").write_text(notes)
    (folder / "annotation.conf").write_text("[entities]\n")
    return folder


def test_json_lines(tmp_path):
    doc = read_record(
        tmp_path,
        {"parts": [[17, 27], [0, 6]], "cue": [7, 11], "speaker": {"start": 12, "end": 15}},
        {"start": 37, "end": 54, "speaker": [28, 31]},
        clusters=[[[28, 31], [42, 44]]],
    )
    assert (doc.text, said(doc)) == (TEXT, SAID)
    assert [quote.type for quote in doc._.quotes] == ["direct", "indirect"]
    assert [span.text for span in doc.spans["coref_clusters_1"]] == ["Rui", "he"]


@pytest.mark.parametrize(
    ("text", "part", "read"),
    [
        (TEXT, [1, 5], '"Sit,"'),
        (TEXT, [1, 4], '"Sit,"'),
        ("« Oui. » dit-il.", [2, 6], "« Oui. »"),
        ('"A" it is "B"', [4, 9], "it is"),
    ],
)
def test_marks_just_outside_a_part_are_taken_in(tmp_path, text, part, read):
    assert read_record(tmp_path, {"parts": [part]}, text=text)._.quotes[0].text == read


@pytest.mark.parametrize(
    ("quote", "cause"),
    [
        ("Sit", 'needs "parts"'),
        ({"parts": []}, 'needs "parts"'),
        ({"parts": [0, 6]}, "a span must be"),
        ({"parts": [[0, 6.0]]}, "a span must be"),
        ({"parts": [[0, 600]]}, "out of range"),
        ({"parts": [[6, 7]]}, "only whitespace"),
        ({"parts": [[0, 6], [4, 11]]}, "overlap"),
        ({"parts": [[0, 6]], "type": "shouted"}, "must be one of"),
        ({"parts": [[0, 6]], "speaker": "Ana"}, "a span must be"),
        ({"parts": [{"start": 0, "end": 6, "text": "Stand"}]}, "not 'Stand'"),
    ],
)
def test_a_bad_record_is_named_by_its_line(tmp_path, quote, cause):
    with pytest.raises(CorpusError, match=f"corpus.jsonl, line 2: .*{cause}"):
        read_record(tmp_path, quote)


@pytest.mark.parametrize("notes", [EVENTS, RELATIONS])
@pytest.mark.parametrize("name", ["", "a.txt", "a.ann"])
def test_brat(tmp_path, notes, name):
    (doc,) = read_docs(write_brat(tmp_path, notes) / name, VOCAB)
    assert (doc.text, said(doc)) == (TEXT, SAID)


def test_brat_in_an_archive(tmp_path):
    with zipfile.ZipFile(tmp_path / "corpus.zip", "w") as archive:
        archive.writestr("news/a.txt", TEXT)
        archive.writestr("news/a.ann", EVENTS)
    assert list(map(said, read_docs(tmp_path / "corpus.zip", VOCAB))) == [SAID]


@pytest.mark.parametrize(
    ("notes", "text", "cause"),
    [
        (EVENTS + "E3\tQuote:T9\n", TEXT, "line 10: there is no span T9"),
        (EVENTS + "T7\tQuote 50 90\tx\n", TEXT, "line 10: 50 90 is out of range"),
        (EVENTS + "T7\tQuote five\tx\n", TEXT, "line 10: expected an id"),
        (EVENTS, "A title\r\n" + TEXT, "line 1: the offsets do not fit"),
    ],
)
def test_bad_brat_is_named_by_its_line(tmp_path, notes, text, cause):
    with pytest.raises(CorpusError, match=f"a.ann, {cause}"):
        list(read_docs(write_brat(tmp_path, notes, text), VOCAB))


def test_docbin(tmp_path):
    DocBin(docs=read_docs(write_brat(tmp_path, EVENTS), VOCAB)).to_disk(tmp_path / "a.spacy")
    assert list(map(said, read_docs(tmp_path / "a.spacy", spacy.blank("en").vocab))) == [SAID]


@pytest.mark.parametrize(
    ("parts", "type_"),
    [
        (["“Go,”", "“now.”"], "direct"),
        (["— Go"], "direct"),
        (['"One.\n\n"Two."'], "direct"),
        (["'It's late'"], "direct"),
        (['it was "late"'], "mixed"),
        (["it was late", '"Go."'], "mixed"),
        (["the boys' coats weren't dry"], "indirect"),
    ],
)
def test_marks_tell_the_type(parts, type_):
    assert type_by_marks(parts) == type_
