from spacy.tokens import Doc
from spacy.training import Example

from spacy_esl.corpus import from_doc, to_doc

from .. import grammar

TEXT = "Mira lifts the old jar inna river. The owls watch the seal slowly ovva baker!"
NAMES = ["esl_senter", "esl_tagger", "esl_parser"]


def tags(doc):
    return [(token.pos_, token.tag_, str(token.morph)) for token in doc]


def tree(doc):
    return [(token.head.i, token.dep_) for token in doc]


def analysis(doc):
    starts = [token.is_sent_start for token in doc]
    return starts, tags(doc), tree(doc), [token._.words for token in doc]


def word_analysis(doc):
    """What is left when whitespace is set aside."""
    return [(s.forms, s.upos, s.xpos, s.feats, s.heads, s.deprels) for s in from_doc(doc)]


def examples(nlp, corpus=None):
    docs = [to_doc(sentence, nlp.vocab) for sentence in corpus or grammar.sentences(80)]
    return [Example(Doc(nlp.vocab, [token.text for token in doc]), doc) for doc in docs]


def scrambled(rng, n):
    """Words in an order that no model has seen, so that its decisions are close ones."""
    words = [*grammar.text(10).replace(".", " .").replace("!", " !").split(), "zorp", "42", "Ωμέγα"]
    return rng.choices(words, k=n)


def assert_trees(doc):
    for sentence in doc.sents:
        roots = [token for token in sentence if token.head == token]
        assert [token.i for token in sentence if token.dep_ == "ROOT"] == [roots[0].i]
        assert len(roots) == 1
        assert sorted(token.i for token in roots[0].subtree) == [token.i for token in sentence]
    assert not any(token.head.is_space for token in doc if not token.is_space)


def assert_well_formed(doc):
    """Whatever a model's weights are, its heads make trees and its spans hold words."""
    if doc.has_annotation("DEP"):
        assert_trees(doc)
    for group in doc.spans.values():
        assert all(span.text.strip() for span in group)
    mentions = [(span.start, span.end) for cluster in doc._.coref_clusters for span in cluster]
    assert len(set(mentions)) == len(mentions)
