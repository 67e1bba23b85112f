"""What programs do with `nlp.tokenizer`."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest
import spacy
from spacy.matcher import PhraseMatcher
from spacy.tokenizer import Tokenizer
from spacy.util import compile_infix_regex

from spacy_esl.errors import ModelError
from spacy_esl.tokenizing import MARK_INFIXES

from .treebanks import spaced, texts

TEXT = "The owl-ko lifts ad hoc jars."
TOKENS = ["The", "owl", "-ko", "lifts", "ad hoc", "jars", "."]


def copies(nlp, folder):
    nlp.to_disk(folder)
    return [nlp, spacy.load(folder), pickle.loads(pickle.dumps(nlp))]


def test_special_cases_win_and_are_saved(nlp, tmp_path):
    nlp.tokenizer.add_special_case("gimme", [{"ORTH": "gim", "NORM": "give"}, {"ORTH": "me"}])
    nlp.tokenizer.add_special_case("jar-ko", [{"ORTH": "jar-ko"}])
    for each in copies(nlp, tmp_path):
        doc = each("gimme gimmes owl-ko jar-ko.")
        assert texts(doc) == ["gim", "me", "gimmes", "owl", "-ko", "jar-ko", "."]
        assert doc[0].norm_ == "give"


def test_a_special_case_must_spell_its_string(nlp):
    with pytest.raises(ValueError, match="gimme"):
        nlp.tokenizer.add_special_case("gimme", [{"ORTH": "give"}, {"ORTH": "me"}])
    assert texts(nlp("gimme")) == ["gimme"]


def test_the_language_s_norms_hold_in_any_case(nlp):
    for pieces in ("ca", "n't"), ("CA", "N'T"):
        words = ["I", *pieces]
        doc = spacy.tokens.Doc(nlp.vocab, words, [True, False, False])
        nlp.tokenizer._norms.apply(doc, words, [True, False, False])
        assert [token.norm_ for token in doc] == ["i", "can", "not"]


def test_changed_patterns_win_only_where_they_apply(nlp, tmp_path):
    infixes = [*nlp.Defaults.infixes, *MARK_INFIXES, "(?<=zig)(zag)"]
    nlp.tokenizer.infix_finditer = compile_infix_regex(infixes).finditer
    for each in copies(nlp, tmp_path):
        assert texts(each(f"zigzagged {TEXT}")) == ["zig", "zag", "ged", *TOKENS]


def test_a_pipeline_is_saved_with_one_of_spacy_s_tokenizers_in_its_place(nlp, tmp_path):
    nlp.tokenizer = Tokenizer(nlp.vocab, suffix_search=nlp.tokenizer.suffix_search)
    for each in copies(nlp, tmp_path):
        assert texts(each(TEXT)) == ["The", "owl-ko", "lifts", "ad", "hoc", "jars", "."]


def test_pipe_explain_and_matchers_see_the_same_tokens(nlp):
    assert list(map(texts, nlp.tokenizer.pipe([TEXT, ""]))) == [TOKENS, []]
    assert [text for _, text in nlp.tokenizer.explain(TEXT)] == TOKENS
    matcher = PhraseMatcher(nlp.vocab, attr="LOWER")
    matcher.add("BIRD", [nlp.make_doc("the owl")])
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "THING", "pattern": "ad hoc jars"}])
    doc = nlp(TEXT)
    assert [span.text for span in matcher(doc, as_spans=True)] == ["The owl"]
    assert [entity.text for entity in doc.ents] == ["ad hoc jars"]


def test_a_memory_zone_frees_its_strings(nlp):
    for _ in range(3):
        with nlp.memory_zone():
            assert texts(nlp("zyzzyva zyzzyva")) == ["zyzzyva"] * 2
        assert "zyzzyva" not in nlp.vocab.strings


def test_threads_share_a_tokenizer(nlp, learned):
    sentences = [sentence.text for sentence in spaced(300, seed=1)]
    with ThreadPoolExecutor(4) as pool:
        found = list(map(texts, pool.map(nlp, sentences)))
    assert found == [texts(learned(sentence)) for sentence in sentences]


@pytest.mark.parametrize("damage", [lambda data: data[:-9], lambda data: data[9:], bytes.swapcase])
def test_a_damaged_tokenizer_is_refused_and_the_old_one_stays(nlp, damage):
    with pytest.raises(ModelError, match="Cannot load a tokenizer"):
        nlp.tokenizer.from_bytes(damage(nlp.tokenizer.to_bytes()))
    assert texts(nlp(TEXT)) == TOKENS
