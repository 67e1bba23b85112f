import pytest

from spacy_esl.pipelines import blank_pipeline, corpus_vocab, train_pipeline

from .stories import stories

QUICK = {"coref.model.budget": 24}


def train(components=("coref",), settings=None, n=60, **options):
    nlp = blank_pipeline("xx", components, preset="fast", settings=QUICK | (settings or {}))
    vocab = corpus_vocab(nlp)
    return train_pipeline(nlp, stories(vocab, n, **options), stories(vocab, 10, 1, **options))


@pytest.fixture(scope="session")
def bare_dir(tmp_path_factory):
    """Coreference alone, trained on bare tokens."""
    folder = tmp_path_factory.mktemp("coref")
    train().to_disk(folder)
    return folder


@pytest.fixture(scope="session")
def parsed_dir(tmp_path_factory):
    """Coreference behind a tagger and a parser."""
    folder = tmp_path_factory.mktemp("parsed-coref")
    small = {"tagger.model.budget": 8, "parser.model.budget": 12}
    train(["tagger", "parser", "coref"], small, trees=True).to_disk(folder)
    return folder
