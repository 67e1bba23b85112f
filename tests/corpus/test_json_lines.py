"""Records are read for all that they have, and converted without silent loss."""

import json
import warnings

import pytest
from spacy.vocab import Vocab

from spacy_esl.clusters import cluster_spans
from spacy_esl.corpus import read_corpus, read_docs
from spacy_esl.errors import CorpusError
from spacy_esl.extensions import get_name

TEXT = '"Sit," said Anabel.\n\nShe left.'
QUOTE = {"parts": [[0, 6]], "cue": [7, 11], "speaker": [12, 18]}
CLUSTERED = {"doc_key": "a", "text": TEXT, "clusters": [[[12, 18], [21, 24]]]}
QUOTED = CLUSTERED | {"quotes": [QUOTE]}
WORDS = {
    "doc_key": "w",
    "sentences": [["Mira", "sat"], ["She", "read"]],
    "speakers": [["Ana", "Ana"], ["-", "-"]],
    "pos": [["NNP", "VBD"], ["PRP", "_"]],
    "clusters": [[[0, 0], [2, 2]]],
}
FIELDS = {"source": "radio", "label": 1, "meta": {"tags": ["a", None]}}
TURNS = {"speakers": [[0, 19, "Rui"]]}


@pytest.fixture
def write(save):
    def write(*records, name="in.jsonl"):
        return save("".join(json.dumps(record) + "\n" for record in records), name)

    return write


def read_quietly(path):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        return list(read_docs(path, Vocab()))


def records_in(path):
    return list(map(json.loads, path.read_text().splitlines()))


@pytest.mark.parametrize("dropped", ["quotes", "clusters", None])
def test_what_annotate_writes_is_a_corpus(annotate_story, write, dropped):
    text = 'Mira opened her shop. "The ovens are hot," she said.'
    record = json.loads(annotate_story("--format", "jsonl", input=text).stdout)
    record.pop(dropped, None)
    (doc,) = read_quietly(write(record))
    mentions = [[span.text for span in cluster] for cluster in cluster_spans(doc)]
    assert mentions == ([] if dropped == "clusters" else [["Mira", "her", "she"]])
    assert [quote.speaker.text for quote in doc._.quotes] == ["she"] * (dropped != "quotes")


def test_a_mentions_text_is_checked(write):
    record = CLUSTERED | {"clusters": [[{"start": 12, "end": 18, "text": "Mira"}]]}
    with pytest.raises(CorpusError, match=r"line 1: \[12, 18\] holds 'Anabel', not 'Mira'"):
        read_quietly(write(record))


@pytest.mark.parametrize("first", [CLUSTERED, WORDS])
def test_later_records_keep_their_quotations(cli, write, tmp_path, first):
    path = write(first, QUOTED)
    cli("convert", path, tmp_path / "out.spacy")
    assert 'line 2: only some records have "quotes"' in cli("check", path).stdout
    for source in path, tmp_path / "out.spacy":
        cli("convert", source, tmp_path / "out.jsonl")
        assert "1  quotations with a speaker" in cli("check", tmp_path / "out.jsonl").stdout
        assert "the quotations" in cli("convert", source, tmp_path / "out.conllu").stderr


def test_a_later_file_keeps_its_quotations(cli, write, tmp_path):
    (tmp_path / "in").mkdir()
    write(CLUSTERED, name="in/a.jsonl")
    write(QUOTED, name="in/b.jsonl")
    cli("convert", tmp_path / "in", tmp_path / "out.jsonl")
    assert ["quotes" in each for each in records_in(tmp_path / "out.jsonl")] == [False, True]


@pytest.mark.parametrize(
    ("record", "message"),
    [
        (QUOTED | {"quotes": [QUOTE | {"speaker": [14, 18]}]}, "inside a word"),
        (QUOTED | {"clusters": [[[12, 15]]]}, "inside a word"),
        (QUOTED | {"quotes": [QUOTE | {"source": [12, 18]}]}, '"source" is not read'),
    ],
)
def test_likely_mistakes_are_warned_of(write, record, message):
    with pytest.warns(UserWarning, match=f"in.jsonl, line 1: .*{message}"):
        list(read_docs(write(record), Vocab()))


def test_part_of_a_word_is_meant_where_its_text_is_given(write):
    record = CLUSTERED | {"clusters": [[{"start": 12, "end": 15, "text": "Ana"}]], "tags": ["x"]}
    assert cluster_spans(read_quietly(write(record))[0])[0][0].text == "Ana"


def test_part_of_a_word_survives_conversion(cli, write, tmp_path):
    record = CLUSTERED | {"clusters": [[{"start": 9, "end": 15, "text": "id Ana"}]]}
    cli("convert", write(record), tmp_path / "out.jsonl")
    assert cluster_spans(read_quietly(tmp_path / "out.jsonl")[0])[0][0].text == "id Ana"


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        (QUOTED | {"quotes": [{"parts": [[0, 6]], "speker": [12, 18]}]}, '"speker" is not read'),
        (QUOTED | {"quotes": [{"parts": [[0, 6]], "speaker_name": "Ana"}]}, '"speaker_name" is'),
        (CLUSTERED | {"quotations": [QUOTE]}, 'should it be "quotes"'),
        (QUOTED | {"direct-only": True}, 'should it be "direct_only"'),
        ({"text": TEXT, "quotes": [], "cluster": [[[12, 18]]]}, 'should it be "clusters"'),
        ({"text": "😀😀 " + TEXT, "clusters": [[[5, 11], [26, 29]]]}, "or UTF-16 units"),
        ({"text": "Zoë saw Ana.", "clusters": [[[0, 4], [9, 12]]]}, "count bytes"),
        ({"text": "Zoe\u0308 saw Ana.", "clusters": [[[0, 3], [8, 11]]]}, "Was the text changed"),
        (QUOTED | {"speakers": [[0, 9, "Rui"]]}, "inside a word"),
        (QUOTED | {"clusters": [[[12, 18], [22, 25]]]}, "holds 'he '"),
        (CLUSTERED | {"clusters": [[[12, 17], [21, 23]]]}, "with the end exclusive"),
        ({"text": "[12] Ana sat.", "clusters": [[[0, 2], [5, 8]]]}, "inside a word"),
        (QUOTED | {"direct_only": "yes"}, "must be true or false"),
        (WORDS | {"quotes": [QUOTE]}, 'needs a string "text"'),
        ({"text": TEXT}, 'there are no "clusters", "quotes" or "ents"'),
    ],
)
def test_what_cannot_be_read_is_refused(write, record, cause):
    with pytest.raises(CorpusError, match=f"line 2: .*{cause}"):
        list(read_corpus(write(CLUSTERED, record)))


@pytest.mark.parametrize("annotation", [{"quotes": []}, {"clusters": []}])
@pytest.mark.parametrize(
    ("keys", "name"),
    [({"id": None}, ""), ({"doc_key": "k"}, "k"), ({"doc_key": None, "id": 0}, "0")],
)
def test_names(write, annotation, keys, name):
    assert get_name(read_quietly(write({"text": TEXT} | annotation | keys))[0]) == name


@pytest.mark.parametrize("via", ["mid.jsonl", "mid.spacy"])
@pytest.mark.parametrize(
    "record",
    [
        WORDS | FIELDS,
        CLUSTERED | FIELDS,
        {"id": 7, "text": TEXT, "quotes": []} | FIELDS,
        WORDS,
        CLUSTERED | TURNS,
        {"id": "q", "text": TEXT, "quotes": [], "direct_only": True} | TURNS,
    ],
)
def test_a_record_survives_conversion(cli, write, tmp_path, record, via):
    there = cli("convert", write(record), tmp_path / via)
    back = cli("convert", tmp_path / via, tmp_path / "out.jsonl")
    assert records_in(tmp_path / "out.jsonl") == [record]
    assert "Warning" not in there.stderr + back.stderr


@pytest.mark.parametrize(
    ("record", "format", "lost"),
    [
        (QUOTED, "cluster-offsets", "quotations"),
        (CLUSTERED, "clusters", "spacing, line breaks"),
        (WORDS, "quotes", "XPOS tags, word and sentence boundaries"),
        (WORDS | FIELDS, "conll2012", "record fields"),
        (WORDS, "chunks", "clusters, speakers"),
    ],
)
def test_what_is_left_behind_is_named(cli, write, record, format, lost):
    result = cli("convert", write(record), "-", "--format", format)
    assert f"The format {format} has no room for the {lost}." in result.stderr


@pytest.mark.filterwarnings("ignore:.*only some records")
def test_a_document_is_not_scored_for_clusters_that_it_does_not_mark(cli, write):
    unmarked = {"text": TEXT, "quotes": [QUOTE]}
    alone, mixed = (
        json.loads(cli("evaluate", "--json", write(*records)).stdout)["coref_conll_f"]
        for records in ([QUOTED], [QUOTED, unmarked])
    )
    assert alone == mixed > 0


def test_converting_does_not_claim_that_a_text_has_no_quotations(cli, write, tmp_path):
    path = write(QUOTED | {"quotes": []}, CLUSTERED | {"clusters": []})
    cli("convert", path, tmp_path / "out.jsonl", "--format", "quotes")
    layers = [each.keys() & {"quotes", "clusters"} for each in records_in(tmp_path / "out.jsonl")]
    assert layers == [{"quotes", "clusters"}, {"clusters"}]


@pytest.mark.parametrize("record", [WORDS, CLUSTERED])
def test_other_fields_become_comments(cli, write, record):
    result = cli("convert", write(record | FIELDS), "-", "--format", "conllu")
    assert "# meta::source = radio\n# meta::label = 1\n" in result.stdout
    assert "Warning" not in result.stderr
