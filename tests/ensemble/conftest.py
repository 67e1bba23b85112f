import pytest
import spacy
from spacy.training import Example
from spacy.util import fix_random_seed, minibatch

from spacy_esl.corpus import to_doc

from .. import grammar

TINY_PARSER = {
    "min_action_freq": 1,
    "model": {
        "@architectures": "spacy.TransitionBasedParser.v2",
        "state_type": "parser",
        "extra_state_tokens": False,
        "hidden_width": 16,
        "maxout_pieces": 2,
        "use_upper": True,
        "tok2vec": {"@architectures": "spacy.Tok2VecListener.v1", "width": 16, "upstream": "*"},
    },
}
TINY_TOK2VEC = {"model": {"width": 16, "depth": 1, "embed_size": 200}}


def neural_pipeline(corpus, epochs):
    """spaCy's own parser, listening to a tok2vec, and followed by a component of no use to it."""
    fix_random_seed(0)
    nlp = spacy.blank("en")
    nlp.add_pipe("tok2vec", config=TINY_TOK2VEC)
    nlp.add_pipe("parser", config=TINY_PARSER)
    examples = [Example(to_doc(s, nlp.vocab, "none"), to_doc(s, nlp.vocab)) for s in corpus]
    optimizer = nlp.initialize(lambda: examples)
    optimizer.learn_rate = 0.01
    for batch in minibatch(examples * epochs, 10):
        nlp.update(batch, sgd=optimizer)
    nlp.add_pipe("merge_subtokens")
    return nlp


@pytest.fixture(scope="session")
def neural_dir(tmp_path_factory):
    folder = tmp_path_factory.mktemp("neural")
    neural_pipeline(grammar.sentences(100, seed=2), epochs=4).to_disk(folder)
    return folder
