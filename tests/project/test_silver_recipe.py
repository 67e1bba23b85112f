"""The bundle's Universal Dependencies teacher."""

from dataclasses import replace
from functools import partial

from spacy.vocab import Vocab

from bundle.en import silver
from bundle.en.content_heads import with_content_heads
from spacy_esl.corpus import read_corpus, to_doc, write_docbin
from spacy_esl.metrics import score

from .. import grammar


def test_content_words_become_heads():
    words = ["Mira", "Costa", "be", "in", "town", ",", "or", "near", "it"]
    heads = [1, 2, -1, 2, 3, 3, 3, 3, 7]
    labels = ["compound", "nsubj", "ROOT", "prep", "pobj", "punct", "cc", "conj", "pobj"]
    tree = with_content_heads(heads, labels, words, ["PERSON"] * 2 + [""] * 7)
    assert tree.heads == [4, 0, 4, 4, -1, 8, 8, 8, 4]


def test_other_text_is_translated_and_the_treebanks_own_is_left_out(tmp_path, monkeypatch):
    for name in "Tagger", "StackedParser":
        monkeypatch.setattr(silver, name, partial(getattr(silver, name), templates="basic"))
    train, dev, other = (grammar.sentences(n, seed=n) for n in (60, 10, 20))
    (tmp_path / "ud-en-ewt").mkdir()
    (tmp_path / "silver-en-web/train").mkdir(parents=True)
    grammar.save(train, tmp_path / "ud-en-ewt/train.conllu")
    grammar.save(dev, tmp_path / "ud-en-ewt/dev.conllu")
    for name, corpus in ("dev-web", dev), ("train/000", train + other):
        foreign = (replace(each, deprels=[x.upper() for x in each.deprels]) for each in corpus)
        docs = [to_doc(each, Vocab()) for each in foreign]
        write_docbin(docs, tmp_path / f"silver-en-web/{name}.spacy")
    silver.write_silver(tmp_path, tmp_path / "silver.conllu.gz")
    written = list(read_corpus(tmp_path / "silver.conllu.gz"))
    assert [each.forms for each in written] == [each.forms for each in other]
    assert score([replace(each, multiwords=[]) for each in other], written)["dep_las"] > 0.95
