import random
import tracemalloc
from unicodedata import normalize

import numpy as np
import pytest
import spacy
from spacy.tokens import Doc

import spacy_esl
from spacy_esl import limits
from spacy_esl.corpus import Sentence, from_doc
from spacy_esl.corpus.trees import find_fault
from spacy_esl.errors import CorpusError
from spacy_esl.tasks.parsing.presets import keep_preset
from spacy_esl.tasks.words import UNKNOWN_HEAD, Column, Words, bounds_of
from spacy_esl.tokenizing import blank_language

from ..components.helpers import scrambled
from .test_properties import TEXTS


def random_tree(rng, n):
    order, heads = rng.permutation(n), np.zeros(n, dtype=np.int32)
    heads[order[1:]] = order[rng.integers(np.arange(1, n))] + 1
    return heads


def repaired(rng, n, share):
    preset = np.where(rng.random(n) < share, random_tree(rng, n), UNKNOWN_HEAD).astype(np.int32)
    words = Words(bounds_of([n]), {"form": Column.of("a" * n)}, preset)
    return preset, keep_preset(words, random_tree(rng, n))


@pytest.mark.parametrize("share", [0.1, 0.9, 1])
def test_preset_arcs_are_all_kept_however_far_they_reach(share):
    rng = np.random.default_rng(0)
    for n in [*range(1, 9), *[300] * 5]:
        preset, heads = repaired(rng, n, share)
        assert np.all((preset == UNKNOWN_HEAD) | (preset == heads))
        assert not find_fault(heads.tolist()) and np.count_nonzero(heads == 0) == 1


def test_repairing_a_sentence_takes_memory_in_step_with_its_length():
    def peak(n):
        tracemalloc.start()
        repaired(np.random.default_rng(0), n, 0.5)
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    assert peak(4000) < 15 * peak(400)


def test_a_sentence_past_the_limit_is_parsed_in_pieces_with_a_warning(trained):
    n = limits.MAX_PARSED_WORDS + 1
    doc = Doc(trained.vocab, scrambled(random.Random(0), n), sent_starts=[True] + [False] * (n - 1))
    with pytest.warns(UserWarning, match="1,000 words is parsed in pieces"):
        (sentence,) = from_doc(trained(doc))
    assert sentence.heads.count(0) == 1


def test_an_endless_run_is_tokenized_in_pieces_with_a_warning(trained):
    limit = limits.MAX_UNSPACED_CHARACTERS
    text = f"Mira {'a' * (2 * limit + 1)} jar"
    with pytest.warns(UserWarning, match="tokenized in pieces"):
        doc, bare = trained(text), trained.make_doc(text)
    assert (doc.text, list(map(len, doc))) == (text, [4, limit, limit, 1, 3])
    assert not any(token.is_sent_start for token in bare[1:])


@pytest.mark.parametrize("lang", ["en", "pt", "zh"])
def test_composed_text_gets_spacys_own_tokens(lang):
    ours, stock = blank_language(lang), spacy.blank(lang)
    for text in (normalize("NFC", text) for text in TEXTS):
        assert [token.text for token in ours(text)] == [token.text for token in stock(text)]


def test_the_command_mends_the_stock_tokenizer_too(cli, tmp_path):
    spacy.blank("en").to_disk(tmp_path)
    rows = cli("annotate", "--model", tmp_path, input="cafe\u0301.").stdout.split()
    assert rows == ["ID", "WORD", "1", "café", "2", "."]


def test_a_whole_book_is_within_max_length(model_dir):
    assert spacy_esl.load(str(model_dir)).max_length == limits.MAX_DOCUMENT_CHARACTERS


@pytest.mark.parametrize("algorithm", ["arc-eager", "eisner"])
def test_runaway_relations_are_refused_with_their_number(quick_train, algorithm):
    corpus = [
        Sentence([f"a{n}", "b"], upos=["X", "X"], heads=[2, 0], deprels=[f"rel{n}", "root"])
        for n in range(2 * limits.MAX_RELATIONS)
    ]
    with pytest.raises(CorpusError, match=r"more than 1,000 different relations.*: 1,8"):
        quick_train(["parser"], corpus, {"parser.algorithm": algorithm}, gold_tags=True)
