"""Components share one reading of a batch's tokens, but whatever edits a Doc between them counts.

Each edited Doc is compared with a copy, which no component has read before.
"""

import gc
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest
from spacy.tokens import Doc

from spacy_esl.components.base.batch import Batch
from spacy_esl.tasks.task import Task

from .. import grammar
from ..tiny import train_tiny
from .helpers import analysis

TEXT = '" Owls watch " said Mira . " The seal lifts the old jar " said she .'


def retag(doc):
    for token in doc[7:]:
        token.pos_ = "VERB" if token.pos_ == "NOUN" else "NOUN"


def reattach(doc):
    for sentence in list(doc.sents):
        for token in sentence:
            token.head, token.dep_ = sentence[0], "punct"
        sentence[0].dep_ = "ROOT"


def start_a_sentence(doc):
    doc[10].is_sent_start = True


def merge(doc):
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[1:3])


def split(doc):
    with doc.retokenize() as retokenizer:
        retokenizer.split(doc[1], ["Owl", "s"], [(doc[1], 1), doc[2]], {"POS": ["NOUN"] * 2})


def merge_and_split(doc):
    """As many tokens as before, but other ones."""
    split(doc)
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[9:11])


# A pipeline, the component that the edit follows, and the edit.
EDITS = [
    ("graph", "esl_senter", start_a_sentence),
    ("graph", "esl_tagger", start_a_sentence),
    ("graph", "esl_tagger", retag),
    ("graph", "esl_senter", merge),
    ("graph", "esl_tagger", split),
    ("graph", "esl_tagger", merge_and_split),
    ("documents", "esl_parser", merge),
    ("documents", "esl_coref", merge_and_split),
]


def run(components, docs):
    for _, component in components:
        docs = list(component.pipe(docs))
    return docs


def result(doc):
    spans = {key: [(s.start, s.end, s.label_) for s in group] for key, group in doc.spans.items()}
    return analysis(doc), spans


def edited(nlp, name, edit, n_docs=1):
    """Docs, of which the last was edited after that component, and the components still to run."""
    cut = nlp.pipe_names.index(name) + 1
    docs = run(nlp.pipeline[:cut], [nlp.make_doc(TEXT) for _ in range(n_docs)])
    edit(docs[-1])
    return docs, nlp.pipeline[cut:]


@pytest.mark.parametrize("n_docs", [1, 3])
@pytest.mark.parametrize(("pipeline", "name", "edit"), EDITS)
def test_an_edit_reaches_the_later_components(pipeline, name, edit, n_docs):
    nlp = train_tiny(pipeline)
    docs, rest = edited(nlp, name, edit, n_docs)
    copy = Doc(nlp.vocab).from_bytes(docs[-1].to_bytes())
    *untouched, changed = map(result, run(rest, docs))
    assert untouched == [result(nlp(TEXT))] * (n_docs - 1)
    assert changed == result(*run(rest, [copy]))


def test_edited_tags_and_starts_change_the_tree():
    nlp = train_tiny("graph")
    for edit in retag, start_a_sentence:
        docs, rest = edited(nlp, "esl_tagger", edit)
        (doc,) = run(rest, docs)
        assert [token.head.i for token in doc] != [token.head.i for token in nlp(TEXT)]


def test_edited_heads_and_tags_reach_a_component_that_reads_trees(monkeypatch):
    nlp, seen = train_tiny("documents"), []
    task = nlp.get_pipe("esl_coref").state.task
    predict = task.predict
    monkeypatch.setattr(task, "predict", lambda words: seen.append(words) or predict(words))
    (doc,), rest = edited(nlp, "esl_parser", reattach)
    retag(doc)
    run(rest, [doc])
    (words,) = seen
    assert words.heads.tolist() == [0 if token.is_sent_start else 1 for token in doc]
    assert words["pos"].to_list() == [token.pos_ for token in doc]


def test_a_batch_may_be_regrouped_between_components():
    nlp = train_tiny("graph")
    texts = ["Mira lifts the jar.", "The owls watch the seal.", "Ines opens the gate."]
    first, second, third = run(nlp.pipeline[:2], list(map(nlp.make_doc, texts)))
    run(nlp.pipeline[2:], [first, third, second])
    assert list(map(result, (first, second, third))) == [result(nlp(text)) for text in texts]


def test_threads_may_edit_their_own_docs(frequent_switches):
    def annotate(case):
        pipeline, name, edit = case
        docs, rest = edited(train_tiny(pipeline), name, edit)
        return result(*run(rest, docs))

    expected = list(map(annotate, EDITS))
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(annotate, EDITS * 5)) == expected * 5


def test_only_copies_of_one_model_share_their_contractions(monkeypatch):
    nlp = train_tiny("graph")
    own = nlp.get_pipe("esl_tagger").state.contractions
    copy, other = Task.from_state(own.to_state()), Task.from_state(own.to_state())
    other.update_facts(edits=[[part.replace("e", "u") for part in e] for e in own.facts.edits])
    monkeypatch.setattr(copy, "predict", None)
    doc = nlp.make_doc(grammar.text(200))
    first, second, third = (
        Batch([doc]).segment(contractions=each)["form"].to_list() for each in (own, copy, other)
    )
    assert len(first) > len(doc) and first == second != third


def test_sharing_keeps_no_doc_alive():
    reference = weakref.ref(train_tiny("documents")(TEXT))
    gc.collect()
    assert reference() is None
