"""Pipelines and corpora saved in every format version open, and give what they did then."""

import base64
import io
import zipfile
from pathlib import Path

import pytest
import spacy
import srsly

from spacy_esl.corpus import read_corpus, write_conllu
from spacy_esl.learn.storage import FORMAT_VERSION

FIXTURES = Path(__file__).with_name("fixtures")
FROZEN = {
    f"{path.stem}-{name}": frozen
    for path in sorted(FIXTURES.glob("format-*.json"))
    for name, frozen in srsly.read_json(path).items()
}


def predictions(doc):
    """A line for each word, then one for each span."""
    words = [
        " ".join(map(str, (token.i, token.is_sent_start, *word[:7])))
        for token in doc
        for word in token._.words
    ]
    spans = [(key, span) for key, group in sorted(doc.spans.items()) for span in group]
    return words + [f"{key} {span.start} {span.end} {span.label_}" for key, span in spans]


def as_conllu(path):
    stream = io.StringIO()
    write_conllu(read_corpus(path), stream)
    return stream.getvalue().splitlines()


def test_every_format_has_a_fixture():
    assert all((FIXTURES / f"format-{n + 1}.json").exists() for n in range(FORMAT_VERSION))


@pytest.mark.parametrize("name", FROZEN)
def test_a_saved_pipeline_predicts_as_it_did(name, tmp_path):
    archive = io.BytesIO(base64.b64decode("".join(FROZEN[name]["zip_base64"])))
    zipfile.ZipFile(archive).extractall(tmp_path)
    nlp = spacy.load(tmp_path)
    expected = FROZEN[name]["predictions"]
    assert {text: predictions(nlp(text)) for text in expected} == expected
    if "corpus" in FROZEN[name]:
        assert as_conllu(tmp_path / "corpus.spacy") == FROZEN[name]["corpus"]
