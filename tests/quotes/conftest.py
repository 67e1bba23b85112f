import json

import pytest

from corpora.quote_samples import read_samples
from spacy_esl.pipelines import blank_pipeline, train_pipeline


def write_corpus(path, articles):
    lines = (json.dumps(article.as_record()) + "\n" for article in articles)
    path.write_text("".join(lines), "utf-8")
    return path


def said(doc):
    """Each quotation's parts, and its speaker."""
    return [
        ([part.text for part in quote.parts], quote.speaker and quote.speaker.text)
        for quote in doc._.quotes
    ]


@pytest.fixture(scope="session")
def samples_file(tmp_path_factory):
    samples = [*read_samples("en-news"), *read_samples("en-stories")]
    return write_corpus(tmp_path_factory.mktemp("quotes") / "samples.jsonl", samples)


@pytest.fixture(scope="session")
def quoter(samples_file):
    """Trained on the English samples, from bare tokens."""
    nlp = blank_pipeline("en", ["quotes"], settings={"quotes.tags": []})
    return train_pipeline(nlp, samples_file, [])
