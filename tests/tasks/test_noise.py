import numpy as np
import pytest

from spacy_esl.tasks import noise
from spacy_esl.tasks.words import YES, Column, Words, bounds_of, yes_or_no

N = 40


@pytest.fixture
def sentences():
    columns = {
        "form": Column.of(["Owls", "ca", "n't", '"', "read", '"', "."] * N),
        "space": yes_or_no(np.array([1, 0, 1, 0, 0, 0, 1] * N)),
        "pos": Column.of(["NOUN", "AUX", "PART", "PUNCT", "VERB", "PUNCT", "PUNCT"] * N),
    }
    return Words(bounds_of([7] * N), columns, np.array([5, 5, 5, 5, 0, 5, 5] * N, dtype=np.int32))


def text_of(words):
    pairs = zip(words["form"].to_list(), words["space"].equals(YES), strict=True)
    return "".join(f"{form} " if spaced else form for form, spaced in pairs)


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        (noise.lower_case, 'owls can\'t "read". '),
        (noise.upper_case, 'OWLS CAN\'T "READ". '),
        (noise.curly_marks, "Owls can’t “read”. "),
        (noise.missing_spaces, '"read".Owls'),
    ],
)
def test_noise_changes_the_text_and_keeps_the_annotation(sentences, kind, expected):
    ((numbers, copies),) = noise.noisy_copies(sentences, {kind: 0.5})
    assert 0 < len(numbers) == copies.n_sentences < N
    assert expected in text_of(copies)
    assert copies["pos"].to_list() == sentences.select(numbers)["pos"].to_list()


def test_an_emoji_is_labelled_and_leaves_the_tree_as_it_was(sentences):
    noisy = noise.with_emoji(sentences, np.random.default_rng(0), {"pos": "SYM"})
    places = np.flatnonzero(noisy["pos"].equals("SYM"))
    assert len(places) == N
    assert set(places % 8) == {0, 7}
    assert not any(form.isascii() for form in noisy["form"].take(places).to_list())
    heads = (noisy.firsts + noisy.heads - 1)[noisy.heads > 0]
    assert noisy["form"].take(heads).to_list() == ["read"] * 7 * N
