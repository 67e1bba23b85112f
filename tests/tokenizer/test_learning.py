"""What a tokenizer learns from a treebank, and when `train` keeps it."""

import pytest
import spacy
from spacy.training import Example

from spacy_esl.components.tokenizer import LearnedTokenizer
from spacy_esl.corpus import Sentence, from_doc, to_doc
from spacy_esl.errors import CorpusError
from spacy_esl.learn.storage import unseal
from spacy_esl.pipelines.tokenizer import LEARNED
from spacy_esl.tasks.segmentation.senter import Senter

from .. import grammar
from ..pipelines.test_leaks import CONTRACTION, SECRETS, found_in, inflated, planted
from .treebanks import spaced, texts, train, unspaced, with_articles


@pytest.fixture
def run_train(cli, tmp_path):
    def run(lang, corpus, *arguments):
        file, folder = grammar.save(corpus, tmp_path / "train.conllu"), tmp_path / "model"
        result = cli("train", "--lang", lang, "--train", file, "--output", folder, *arguments)
        return spacy.load(folder), result.stderr

    return run


def share_right(nlp, gold):
    """The share of the sentences whose words are all found in their joined text."""
    text = "".join(each.text + " " * list(each.tokens())[-1].space_after for each in gold)
    found = {tuple(sentence.forms) for sentence in from_doc(nlp(text))}
    return sum(tuple(sentence.forms) in found for sentence in gold) / len(gold)


@pytest.mark.parametrize("lang", ["zh", "ja", "th", "ko", "vi", "sme"])
def test_any_language_learns_words_and_sentences_without_spaces(lang, run_train):
    nlp, _ = run_train(lang, unspaced(150))
    assert isinstance(nlp.tokenizer, LearnedTokenizer)
    assert share_right(nlp, unspaced(20, seed=1)) >= 0.9


def test_words_may_hold_spaces_and_lose_clitics(learned):
    expected = ["The", "ferry", "-ko", "lifts", "ad hoc", "73 104", "jars", "."]
    assert texts(learned("The ferry-ko lifts ad hoc 73 104 jars.")) == expected


def test_marks_that_the_corpus_lacks_are_tokens(learned):
    found = texts(learned('Mira (gladly) lifts “kettles”, owls; [green] "jars"? Tomas: 3.14, too'))
    expected = 'Mira ( gladly ) lifts “ kettles ” , owls ; [ green ] " jars " ? Tomas : 3.14 , too'
    assert found == expected.split()


def test_no_word_crosses_a_blank_line(learned):
    assert texts(learned("ad\n\nhoc")) == ["ad", "\n\n", "hoc"]


def test_unseen_multiword_tokens_are_split():
    nlp = train(with_articles(100), components=["tokenizer", "senter"])
    assert share_right(nlp, with_articles(20, seed=1)) >= 0.9
    words = [[word.text for word in token._.words] for token in nlp("halt hazzyum now.")]
    assert words == [["halt"], ["ha", "zzyum"], ["now"], ["."]]
    for address in "hazzyum.com", "hazzyum@mill.org", "hazzyum.txt":
        assert [word.text for word in nlp(f"halt {address} now.")[1]._.words] == [address]


def test_a_lone_splitter_reads_multiword_tokens_whole(monkeypatch):
    seen, predict = set(), Senter.predict

    def record(task, words):
        seen.update(words["form"].to_list())
        return predict(task, words)

    monkeypatch.setattr(Senter, "predict", record)
    nlp = train(with_articles(100), components=["tokenizer", "senter"])
    nlp("halt hazzyum now.")
    assert "hazzyum" in seen and "ha" not in seen


def test_train_keeps_a_tokenizer_that_beats_the_rules_and_scores_raw_text(run_train, tmp_path):
    dev = grammar.save(spaced(30, seed=1), tmp_path / "dev.conllu")
    nlp, said = run_train("en", spaced(100), "--dev", dev)
    assert isinstance(nlp.tokenizer, LearnedTokenizer)
    gold_words, raw_text = said.splitlines()[-2:]
    assert "from gold words" in gold_words and "from raw text" in raw_text


def test_train_keeps_rules_that_are_as_good(trained):
    assert isinstance(trained.tokenizer, spacy.tokenizer.Tokenizer)


def test_named_components_decide_the_tokenizer(run_train):
    nlp, _ = run_train("en", spaced(100), "--components", "senter")
    assert isinstance(nlp.tokenizer, spacy.tokenizer.Tokenizer)
    nlp, _ = run_train("en", grammar.sentences(60), "--components", "tokenizer")
    assert nlp.tokenizer.is_trained and not nlp.pipe_names


def test_training_goes_on_from_a_saved_tokenizer(cli, learned_dir, learned, tmp_path):
    file, folder = grammar.save(unspaced(150), tmp_path / "train.conllu"), tmp_path / "model"
    more = "--train", file, "--output", folder, "--components", "tokenizer"
    cli("train", "--from", learned_dir, *more)
    (sentence,) = unspaced(1, seed=1)
    assert texts(spacy.load(folder)(sentence.text)) == sentence.forms
    assert texts(learned(sentence.text)) != sentence.forms


def test_spacy_s_own_initialization_trains_it():
    nlp = spacy.blank("zh", config={"nlp": {"tokenizer": {"@tokenizers": LEARNED}}})
    docs = [to_doc(sentence, nlp.vocab) for sentence in unspaced(150)]
    nlp.initialize(lambda: [Example(doc, doc) for doc in docs])
    (sentence,) = unspaced(1, seed=1)
    assert texts(nlp(sentence.text)) == sentence.forms


def test_a_corpus_that_shows_no_spacing_is_refused():
    with pytest.raises(CorpusError, match="SpaceAfter=No"):
        train([Sentence(sentence.forms) for sentence in grammar.sentences(30)])


def test_a_saved_tokenizer_holds_no_word(tmp_path):
    train(planted(100), "en", ["tokenizer", "senter"]).to_disk(tmp_path)
    assert not found_in(tmp_path, [*SECRETS, CONTRACTION])
    data = b"".join(inflated(unseal((tmp_path / "tokenizer").read_bytes()))).lower()
    assert data and not any(secret.lower().encode() in data for secret in SECRETS)
