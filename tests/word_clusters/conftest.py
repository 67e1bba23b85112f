from itertools import count

import numpy as np
import pytest
import spacy

from .. import grammar

# No corpus has these, and they look alike, so that only their vectors tell them apart.
NEW_ADJECTIVES, NEW_NOUNS = ["zorp", "blick", "dax"], ["zarp", "block", "dex"]


def rare_word_sentences(n):
    """The invented treebank, in which each adjective and singular noun occurs only once."""
    sentences, numbers = grammar.sentences(n), count()
    for sentence in sentences:
        for place, tag in enumerate(sentence.xpos):
            if tag in ("JJ", "NN"):
                sentence.forms[place] = f"w{next(numbers)}"
    return sentences


def save_vectors(path):
    """A word2vec file in which the words of each class lie together."""
    tags = {
        form.lower(): tag
        for sentence in [*grammar.sentences(200), *rare_word_sentences(60)]
        for form, tag in zip(sentence.forms, sentence.xpos, strict=True)
    }
    tags |= dict.fromkeys(NEW_ADJECTIVES, "JJ") | dict.fromkeys(NEW_NOUNS, "NN")
    random = np.random.default_rng(0)
    centres = {tag: random.normal(size=16) for tag in sorted(set(tags.values()))}
    lines = [
        " ".join([word, *(f"{x:.3f}" for x in centres[tag] + random.normal(size=16) / 20)])
        for word, tag in tags.items()
    ]
    path.write_text("\n".join([f"{len(lines)} 16", *lines, ""]), "utf-8")
    return path


@pytest.fixture(scope="session")
def vector_file(tmp_path_factory):
    return save_vectors(tmp_path_factory.mktemp("vectors") / "words.vec")


@pytest.fixture(scope="session")
def clustered_dir(cli, vector_file, tmp_path_factory):
    """A tagger and parser that read nothing but codes, and so cannot work without their table."""
    folder = tmp_path_factory.mktemp("clustered")
    train_file = grammar.save(rare_word_sentences(60), vector_file.with_name("rare.conllu"))
    cli(
        *("train", "--lang", "xx", "--train", train_file, "--output", folder),
        *("--components", "senter,tagger,parser", "--vectors", vector_file),
        *("--set", "senter.templates=basic", "--algorithm", "eisner"),
        *("--set", "tagger.templates=" + '["vector_tag"]'),
        *("--set", "parser.templates=" + '["head.vector_tag+dep.vector_tag+distance"]'),
    )
    return folder


@pytest.fixture
def clustered(clustered_dir):
    return spacy.load(clustered_dir)
