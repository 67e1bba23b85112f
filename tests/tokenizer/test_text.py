"""What holds for any text."""

import random
import warnings
from unicodedata import normalize

import pytest

from spacy_esl.components import tokenizer as component
from spacy_esl.limits import MAX_UNSPACED_CHARACTERS
from spacy_esl.tasks.segmentation.patterns import preset_gaps

from ..robustness.test_properties import arbitrary_text
from .treebanks import texts, train, unspaced

EDGES = [
    "",
    " ",
    "  ",
    "\n",
    "\r\n",
    " a",
    "a ",
    "a  b",
    "a \r\n b",
    "\u200b",
    " \u200b ",
    "\u0301",
]
WHOLE = [
    *("https://example.com/a_(b)?c=1&d=2#e", "www.example.org", "example.co.uk/a-b", "example.com"),
    *("ann.lee+x@mail.example.org", "@ann_lee", "my-notes.v2.txt", "IMG_0042.JPG", "src/io.py"),
    *("relatório-final.pdf", "/usr/local/bin", "~/.config/app", r"C:\Users\ann"),
    *("1e-5", "6.02E23", "0xFF", "3.14", "12,500", "snake_case_2"),
]


@pytest.fixture(scope="module")
def chinese():
    return train(unspaced(100))


def test_the_text_is_never_changed(learned, chinese):
    rng = random.Random(0)
    for text in [*EDGES, *(arbitrary_text(rng) for _ in range(300))]:
        for doc in learned(text), chinese(text):
            assert doc.text == text
            assert all(token.is_space or token.text == token.text.strip() for token in doc)


@pytest.mark.parametrize("text", EDGES[:9])
def test_whitespace_makes_the_tokens_that_it_does_in_spacy(learned, text):
    assert texts(learned(text)) == texts(learned.tokenizer.own_rules(text))


def test_a_lone_surrogate_is_refused_with_its_offset(learned):
    with pytest.raises(ValueError, match=r"lone surrogate, U\+D83D, at offset 8"):
        learned("A brand \ud83d owl.")
    assert learned("A brand owl.").text == "A brand owl."


@pytest.mark.parametrize("string", WHOLE)
def test_addresses_file_names_and_numbers_stay_whole(learned, string):
    assert string in texts(learned(f"The owl finds {string} near the gate."))
    assert texts(learned(f"The owl finds {string}."))[-2:] == [string, "."]


@pytest.mark.parametrize("string", ["https://example.com/a", "ann@example.org", "my-notes.txt"])
def test_an_address_ends_where_unspaced_text_goes_on(chinese, string):
    assert string in texts(chinese(f"一丁{string}七万。"))


def test_a_word_after_a_missing_space_is_no_file_type_or_domain():
    assert preset_gaps("It failed.Log in.Net gains, and/or 5 km/h.") is None


@pytest.mark.parametrize("emoji", ["😂", "👩🏽‍🔬", "👨‍👩‍👧", "🇧🇷", "❤️", "1️⃣"])
def test_an_emoji_sequence_is_one_token(learned, emoji):
    assert texts(learned(f"owl{emoji}{emoji} jar")) == ["owl", emoji, emoji, "jar"]


@pytest.mark.parametrize(
    "noise",
    [
        lambda text: normalize("NFD", text),
        lambda text: text.replace("fi", "ﬁ"),
        lambda text: text.replace("a", "a\u00ad"),
        lambda text: text.replace(" ", "\u200b "),
        lambda text: "\ufeff" + text,
    ],
)
def test_how_letters_are_encoded_moves_no_boundary(learned, noise):
    def visible(token):
        return "".join(filter(str.isprintable, normalize("NFKC", token)))

    text = "The café-ko finds ad hoc jars near Zoë."
    assert list(map(visible, texts(learned(noise(text))))) == texts(learned(text))


@pytest.mark.parametrize(
    "unit", ["a", ".", "a.", "a-", "a.a/", "/a", "a@", "1e", "www.(", "\u0301", "\u200b", " ", "一"]
)
def test_a_long_run_gives_tokens_of_bounded_length(learned, unit):
    text = "a.b" + unit * 30_000
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "A run of more than")
        doc = learned(text)
    assert doc.text == text
    assert all(token.is_space or len(token) <= MAX_UNSPACED_CHARACTERS for token in doc)


def test_a_heap_of_marks_stays_with_its_letter(learned):
    word = "owl" + "\u0301\u0323" * 200
    assert texts(learned(f"The {word} lifts")) == ["The", word, "lifts"]


def test_the_cache_is_bounded(nlp, monkeypatch):
    monkeypatch.setattr(component, "CACHED_WORDS", 10)
    text = " ".join(f"{'x' * n}owl" for n in [*range(50), *range(50)])
    assert nlp(text).text == text
    assert 0 < len(nlp.tokenizer._orths) <= 10
