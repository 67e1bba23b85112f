import pytest
import spacy

from corpora.quote_samples import parse_sample
from spacy_esl.components.base.batch import Batch
from spacy_esl.corpus.formats.quotations import make_doc
from spacy_esl.corpus.raw_text import TextReader
from spacy_esl.tasks.quotes.screening import Screen, default_word_lists

from .conftest import said

TEXTS = TextReader(spacy.blank("en").vocab, "en")


def n_kept(marked):
    _, text, key = parse_sample("", marked)
    doc = make_doc(TEXTS, text, key.quotations)
    quotations = [quote.in_tokens() for quote in doc._.quotes]
    return len(Screen(default_word_lists("en")).kept(quotations, Batch([doc]).texts, lambda _: 0))


@pytest.mark.parametrize(
    "marked",
    [
        '<Lee> did not {say}, ["I stole it."]',
        '<Lee> didn’t shout, ["Stop."]',
        "<Lee> {has never claimed} [that it was safe].",
        '<Nobody> {said}, ["Stop."]',
        'If <Lee> had {said}, ["Stop,"] we would know.',
        "<Lee> might have {said} [that it was fine].",
        "<Lee> refused to {say} [that it would close].",
        '<She> wanted to {shout}, ["Go!"]',
        'Did <Lee> {say}, ["I quit"]?',
        'He nodded as if <he> were {saying}, ["Go."]',
    ],
)
def test_negated_and_hypothetical_speech_is_dropped(marked):
    assert n_kept(marked) == 0


@pytest.mark.parametrize(
    "marked",
    [
        '<Lee> did {say}, ["I stole it."]',
        "<Lee> {said} [that he did not steal it].",
        "<Lee> not only {said} [that it was late].",
        '<Lee> did not wait, but {said}, ["Go."]',
        '<Lee> went on to {say}, ["Go."]',
        '<Lee> could only {whisper}, ["Go."]',
        '["Go,"] <he> would {say}.',
        '["If not, no,"] {said} <Lee>.',
    ],
)
def test_other_speech_is_kept(marked):
    assert n_kept(marked) == 1


def test_a_title_is_not_speech():
    assert n_kept('After her play, ["Out of the Rain Again,"] <Lee> {said} little.') == 0
    assert n_kept('["Captain Lund,"] <Lee> {said}.') == 1
    assert n_kept('<Fans> {chanted} ["Four More Years."]') == 1
    assert n_kept('In the end, ["Nobody came back,"] <Lee> {said}.') == 1


def test_a_quotation_inside_another_needs_a_voice_of_its_own():
    assert n_kept('<12:Lee> {12:said} [it was [2:"a mistake"]].') == 1
    assert n_kept('<Lee> {said} [<2:Bo> {2:shouted} [2:"Stop"]].') == 2


def test_a_trained_model_is_screened(quoter):
    assert said(quoter('Lee did say, "I stole it."'))
    assert not said(quoter('Lee did not say, "I stole it."'))


@pytest.mark.parametrize("time", ["Monday", "Yesterday"])
def test_a_time_is_no_speaker(quoter, time):
    assert said(quoter(f'"We will close the plant," {time} said.')) in (
        [],
        [(['"We will close the plant,"'], None)],
    )
