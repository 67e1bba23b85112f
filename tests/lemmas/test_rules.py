import random

import numpy as np
import pytest

from spacy_esl.learn.storage import seal
from spacy_esl.tasks.lemmatization.cache import cached_lemmas
from spacy_esl.tasks.lemmatization.edits import edit_between
from spacy_esl.tasks.lemmatization.evidence import EMPTY, LemmaEvidence
from spacy_esl.tasks.lemmatization.lemmatizer import Lemmatizer
from spacy_esl.tasks.training import fit
from spacy_esl.tasks.words import Column, Words

from .corpus import stems


def words_of(forms, **columns):
    """A sentence for each word."""
    columns = {name: Column.of(values) for name, values in {"form": forms, **columns}.items()}
    return Words(np.arange(len(forms) + 1, dtype=np.int32), columns)


def trained(pairs):
    forms, lemmas = zip(*pairs, strict=True)
    # Each sentence has a number too, so that none repeats another.
    forms, lemmas = ([x for k, w in enumerate(c) for x in (w, str(k))] for c in (forms, lemmas))
    bounds = np.arange(0, len(forms) + 1, 2, dtype=np.int32)
    gold = words_of(forms, lemma=lemmas).with_bounds(bounds)
    return fit(Lemmatizer(templates="basic"), gold.without(["lemma"]), gold)


def lemmatize(task, *forms):
    return task.predict(words_of(forms))["lemma"].to_list()


@pytest.mark.parametrize(
    ("form", "lemma", "names"),
    [
        ("cities", "city", ("", "ies>y", "")),
        ("gemacht", "machen", ("ge>", "t>en", "")),
        ("häuser", "haus", ("", "er>", "ä>a..")),
        ("went", "go", ("", "went>go", "")),
    ],
)
def test_an_edit_keeps_the_stem(form, lemma, names):
    assert edit_between(form, lemma).names == names


def test_prefixes_and_suffixes_carry_over_to_new_words():
    pairs = [p for s in stems(60) for p in ((f"ge{s}t", f"{s}en"), (f"{s}s", s), (s, s))]
    assert lemmatize(trained(pairs), "gevuzot", "vuzos", "vuzo") == ["vuzoen", "vuzo", "vuzo"]


def test_an_inner_change_combines_with_a_suffix_that_it_was_never_seen_with():
    pairs = [(f"{s}kka", f"{s}kka") for s in stems(80)]
    pairs += [(f"{s}kan", f"{s}kka") for s in stems(80)[:40]]
    pairs += [p for s in stems(60, seed=1) for p in ((f"{s}talle", f"{s}ta"), (f"{s}ta", f"{s}ta"))]
    stem = stems(80)[-1]
    assert lemmatize(trained(pairs), f"{stem}kalle") == [f"{stem}kka"]


def test_what_one_word_did_is_no_rule_for_others():
    task = trained([("nov", "november")] * 9 + [(s, s) for s in stems(30)])
    lemmas, _, _ = task.candidates(words_of(["ivanov"]), ()).table(np.zeros(1, np.int32))
    assert lemmas == ["ivanov"]
    assert lemmatize(task, "nov") == ["november"]


def test_no_lemma_is_empty_and_addresses_are_their_own():
    task = trained([(f"{s}s", s) for s in stems(40)] + [(f"un{s}", s) for s in stems(40)])
    own = ["s", "un", "42", "🙂", "https://a.org/Cats", "www.a.org/cats", "Al@a.cats", "as" * 99]
    assert lemmatize(task, *own) == own
    assert all(lemmatize(task, "uns", "İs", "ßS", "\ud800s"))


def test_a_saved_model_spells_out_no_rare_word():
    rare = [("wq", "Wojciechowski"), ("tel", "5550173"), ("zyx", "kvj"), ("mail", "ann@mail.org")]
    task = trained(rare * 2 + [("went", "go")] * 5 + [(f"{s}s", s) for s in stems(20)])
    saved = seal(task.to_state())
    assert b"went" in saved
    assert not [text for text in (b"ojciech", b"5550", b"zyx", b"kvj", b"ann@") if text in saved]
    assert not [stem for stem in stems(20) if stem.encode() in saved]


def test_holding_out_a_fold_gives_the_counts_of_the_others():
    lemmas = random.Random(0).choices(stems(40), k=120)
    forms, edits = [f"{lemma}s" for lemma in lemmas], [edit_between("as", "a")]
    evidence = LemmaEvidence(forms, lemmas, [1] * 120, edits)
    lexicon = evidence.added_to(EMPTY)
    _, counts = evidence.held_out(lexicon, np.arange(120, dtype=np.int32) // 60)
    first = LemmaEvidence(forms[:60], lemmas[:60], [1] * 60, edits).added_to(EMPTY)
    assert counts[counts > 0].tolist() == first.counts.tolist()
    assert evidence.added_to(lexicon).to_facts() == lexicon.to_facts()


def test_the_cache_tells_tags_apart_and_stays_bounded():
    words, asked, cache = words_of(["saw"] * 4, pos=["NOUN", "VERB", "NOUN", "VERB"]), [], {}

    def choose(places):
        asked.extend(places.tolist())
        return [["saw", "see"][place % 2] for place in places]

    for _ in range(2):
        assert cached_lemmas(cache, words, ["pos"], choose).to_list() == ["saw", "see"] * 2
    assert asked == [0, 1]
    cached_lemmas(cache, words_of(list(map(str, range(100_000)))), [], choose)
    assert len(cache) < 70_000


def test_a_curly_apostrophe_takes_the_rules_of_a_straight_one():
    task = trained([("'re", "be")] * 5 + [(s, s) for s in stems(10)])
    assert lemmatize(task, "’re") == ["be"]
