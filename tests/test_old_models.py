"""Pipelines and corpora saved in every format version open, and give what they did then."""

import base64
import io
import zipfile
from operator import attrgetter
from pathlib import Path

import pytest
import spacy
import srsly
from spacy.training import Example

from spacy_esl.corpus import read_corpus, write_conllu
from spacy_esl.extensions import ORIGINS_KEY
from spacy_esl.learn.storage import FORMAT_VERSION, format_version

FIXTURES = Path(__file__).with_name("fixtures")
WORD_FIELDS = "text", "tag", "pos", "morph", "dep", "head_offset", "head_part"
FROZEN = {
    f"{path.stem}-{name}": frozen
    for path in sorted(FIXTURES.glob("format-*.json"))
    for name, frozen in srsly.read_json(path).items()
}


def predictions(doc):
    """A line for each word, then one for each span."""
    words = [
        " ".join(map(str, (token.i, token.is_sent_start, *attrgetter(*WORD_FIELDS)(word))))
        + (f" {word.lemma}" if word.lemma else "")
        for token in doc
        for word in token._.words
    ]
    keys = sorted(doc.spans.keys() - {ORIGINS_KEY})  # That group is bookkeeping, not a prediction.
    spans = [(key, span) for key in keys for span in doc.spans[key]]
    spans += [("ents", span) for span in doc.ents]
    return words + [f"{key} {span.start} {span.end} {span.label_}" for key, span in spans]


def as_conllu(path):
    stream = io.StringIO()
    write_conllu(read_corpus(path), stream)
    return stream.getvalue().splitlines()


def test_every_format_has_a_fixture():
    assert all((FIXTURES / f"format-{n + 1}.json").exists() for n in range(FORMAT_VERSION))


def unpack(name, folder):
    archive = io.BytesIO(base64.b64decode("".join(FROZEN[name]["zip_base64"])))
    zipfile.ZipFile(archive).extractall(folder)
    return folder


@pytest.mark.parametrize("name", FROZEN)
def test_a_loaded_model_saves_the_same_bytes(name, tmp_path):
    def models(folder):
        files = [*folder.glob("esl_*/*"), *folder.glob("word_clusters/*")]
        return {file.relative_to(folder): file.read_bytes() for file in files}

    nlp = spacy.load(unpack(name, tmp_path / "old"))
    nlp(next(iter(FROZEN[name]["predictions"])))  # Use must not change it either.
    nlp.to_disk(tmp_path / "new")
    assert models(tmp_path / "new") == models(tmp_path / "old") != {}


@pytest.mark.parametrize("name", FROZEN)
def test_a_saved_pipeline_predicts_as_it_did(name, tmp_path):
    nlp = spacy.load(unpack(name, tmp_path))
    expected = FROZEN[name]["predictions"]
    for text, rows in expected.items():
        doc = nlp.make_doc(text)
        if "\n" in text:  # Layout ends sentences that the model alone ran together.
            for token, row in zip(doc, rows, strict=False):
                token.is_sent_start = row.split()[1] == "True"
            rows = [row.replace(" None ", " False ") for row in rows]
        assert predictions(nlp(doc)) == rows
    if "corpus" in FROZEN[name]:
        assert as_conllu(tmp_path / "corpus.spacy") == FROZEN[name]["corpus"]


def test_an_old_model_that_trains_further_is_saved_in_the_present_format(tmp_path):
    """It now folds typography, which a reader of its first format would not do."""
    nlp = spacy.load(unpack("format-1-second-order", tmp_path / "old"))
    doc = nlp("Mira lifts the old jar.")
    nlp.get_pipe("esl_tagger").update([Example(doc, doc)])
    nlp.to_disk(tmp_path / "new")
    models = [tmp_path / "new" / name / "model.esl" for name in ("esl_senter", "esl_tagger")]
    assert [format_version(model.read_bytes()) for model in models] == [1, FORMAT_VERSION]
