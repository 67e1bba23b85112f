import pytest
import spacy

from .treebanks import spaced, train


@pytest.fixture(scope="session")
def learned_dir(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tokenizer")
    train(spaced(200), "en").to_disk(folder)
    return folder


@pytest.fixture(scope="session")
def learned(learned_dir):
    """A pipeline of just a learned tokenizer, which is shared. To change one, use `nlp`."""
    return spacy.load(learned_dir)


@pytest.fixture
def nlp(learned_dir):
    return spacy.load(learned_dir)
