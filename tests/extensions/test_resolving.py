import json
import random
import re

import pytest
import spacy
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from spacy_esl.clusters import resolve_pronouns, set_clusters
from spacy_esl.errors import EslError
from spacy_esl.evaluation.replacements import count_replacements, judge_replacements
from spacy_esl.resolving import use_word_list
from spacy_esl.resolving.certainty import write_links

ENGLISH = spacy.blank("en")


def marked(markup, nlp=ENGLISH):
    """A Doc from text such as "[1 Mira] lost [2 [1:POSSESSIVE her] key]"."""
    text, opened, mentions = "", [], []
    for number, label, closing, plain in re.findall(r"\[(\d):?(\w*) |(\])|(.)", markup, re.S):
        if number:
            opened.append((number, label, len(text)))
        elif closing:
            mentions.append((*opened.pop(), len(text)))
        text += plain
    doc, clusters = nlp(text), {}
    for number, label, start, end in mentions:
        clusters.setdefault(number, []).append(doc.char_span(start, end, label))
    set_clusters(doc, clusters.values())
    return doc


def cases(table):
    return [line.strip().split(" => ") for line in table.strip().splitlines()]


REPLACED = cases("""
    [1 Mira] lost [1 her] key, so we helped [1 her]. => Mira lost Mira's key, so we helped Mira.
    [1 Mira] said the key was [1 hers]. => Mira said the key was Mira's.
    [1 Mira] asked, so I gave [1 her] the key. => Mira asked, so I gave Mira the key.
    I met [1 Mira] and let [1 her] go. => I met Mira and let Mira go.
    I met [1 Mira] and thanked [1 her] warmly. => I met Mira and thanked Mira warmly.
    I met [1 Mira] and [1 her] two sons. => I met Mira and Mira's two sons.
    [1 The twins] lost [1 their] way. => The twins lost the twins' way.
    [1 The children] lost [1 their] way. => The children lost the children's way.
    [1 James] lost [1 his] way. => James lost James's way.
    [1 Ana, Bo and Cy] sold [1 their] van. => Ana, Bo and Cy sold Ana, Bo and Cy's van.
    I fed [1 the cat]. [1 Its] tail rose. => I fed the cat. The cat's tail rose.
    [1 Two men] came. [1 They] sat. => Two men came. The two men sat.
    [1 Two of us] came. [1 They] sat. => Two of us came. Two of us sat.
    [1 A pilot] came and [1 he] sat. => A pilot came and the pilot sat.
    I sold [1 the iPad]. [1 It] broke. => I sold the iPad. The iPad broke.
    I like [1 eBay]. [1 It] is big. => I like eBay. eBay is big.
    [1 NASA staff] said [1 they] won. => NASA staff said NASA staff won.
    [1 Dogs] hunt, as [1 they] must. I like dogs. => Dogs hunt, as dogs must. I like dogs.
    [1 Bill] paid the bill and [1 he] left. => Bill paid the bill and Bill left.
    [1 Mira] has [2 [1 her] dog]. [2 It] barks. => Mira has Mira's dog. Mira's dog barks.
    [2 Her dog] barks when [2 it] runs. => Her dog barks when her dog runs.
    [1 [1 Mira]'s] key fell. [1 She] swore. => Mira's key fell. Mira swore.
    [1 Mira’s] key hit [1 her] foot. => Mira’s key hit Mira’s foot.
    [1 Mira] hurt [1 herself], so [1 she] sat. => Mira hurt herself, so Mira sat.
    I met [1 Mira]. [1 She]'s a pilot. => I met Mira. Mira is a pilot.
    I met [1 Mira]. [1 She]'s never been here. => I met Mira. Mira has never been here.
    I met [1 Mira]. [1 She]'s gone. => I met Mira. Mira's gone.
    I met [1 Mira]. [1 She]'d left. => I met Mira. Mira had left.
    I met [1 Mira]. [1 She]'d like tea. => I met Mira. Mira would like tea.
    I met [1 the twins]. [1 They]'ve won. => I met the twins. The twins have won.
    "[1 I] won," said [1 Mira]. [1 She] smiled. => "I won," said Mira. Mira smiled.
    "[2 [1 My] son] won," said [1 Al]. [2 He] had. => "My son won," said Al. Al's son had.
    [2 My son] won, as [2 he] does. => My son won, as my son does.
    I met [1 Tomas, a pilot]. [1 He] sat. => I met Tomas, a pilot. Tomas sat.
    I met [1 a pilot, Tomas]. [1 He] sat. => I met a pilot, Tomas. Tomas sat.
    [1 The man who fell] lost [1 his] hat. => The man who fell lost the man's hat.
    [1 The boat we built] sank. I miss [1 it]. => The boat we built sank. I miss the boat.
    [1 A tall, thin man] came. [1 He] sat. => A tall, thin man came. The tall, thin man sat.
    [1 Sam] said [1 they] left. => Sam said Sam left.
    Before [1 she] left, [1 Mira] ate. => Before Mira left, Mira ate.
""")

UNCHANGED = [
    "[1 She] lost [1 her] key.",
    "[1 The pilot] met [1 Mira] and [1 the captain].",
    "Sales [1 grew], and [1 it] pleased us.",
    "[1 Sales grew], and [1 it] pleased us.",
    "We [1 sold the house], and [1 it] pleased us.",
    "[1 Every pilot] has [1 his] day.",
    "[1 Sam] said [1 they] are late.",
    "[1 The pilot] signs [1 his] or [1 her] name.",
    "[1 The plan] works, doesn't [1 it]?",
    "I met [1 the twins] and liked [1 them] both.",
    "[1 A man who lost [1 his] hat] came.",
    '"[1 My son] won," said Al. [1 He] had.',
    "I met [1 Anne] and bowed to [1 Her] Majesty.",
]


@pytest.mark.parametrize(("markup", "expected"), REPLACED)
def test_pronouns_are_replaced_without_tags(markup, expected):
    assert marked(markup)._.resolved_text == expected


@pytest.mark.parametrize("markup", UNCHANGED)
def test_what_would_read_wrongly_is_left_alone(markup):
    doc = marked(markup)
    assert doc._.resolved_text == doc.text


def test_the_same_results_behind_the_stock_english_pipeline():
    nlp = pytest.importorskip("en_core_web_sm").load()
    assert [marked(markup, nlp)._.resolved_text for markup, _ in REPLACED] == [
        expected for _, expected in REPLACED
    ]
    for markup in UNCHANGED:
        doc = marked(markup, nlp)
        assert doc._.resolved_text == doc.text


def test_whitespace_is_kept_but_not_copied():
    doc = marked("  [1 Mira\nOkafor]  sat.\n\n\t[1 She]  read. ")
    assert doc._.resolved_text == "  Mira\nOkafor  sat.\n\n\tMira Okafor  read. "


def test_labels_and_tags_settle_her():
    markup = "[1 Mira] came, and I saw [1{} her] duck."
    assert marked(markup.format(""))._.resolved_text.endswith("saw Mira's duck.")
    assert marked(markup.format(":PRONOUN"))._.resolved_text.endswith("saw Mira duck.")
    doc = marked(markup.format(""))
    doc[6].tag_ = "PRP"
    assert doc._.resolved_text.endswith("saw Mira duck.")
    doc = marked("[1 Mira] hurt [1 her] back.")
    doc[2].pos_ = "PRON"
    doc[2].set_morph("Poss=Yes")
    assert doc._.resolved_text == "Mira hurt Mira's back."


@pytest.mark.parametrize(
    "rest", ["offered {} work", "made {} captain", "rang {} yesterday", "met {} last week"]
)
def test_a_possessive_that_could_be_an_object_stays(rest):
    doc = marked("[1 Mira] came. I " + rest.format("[1:POSSESSIVE her]"))
    assert doc._.resolved_text == doc.text
    doc = marked("[1 Mira] came. I " + rest.format("[1:PRONOUN her]"))
    assert doc._.resolved_text.endswith(rest.format("Mira"))


def linked(links, threshold=0.7):
    """Its mentions are the tokens 0, 3 to 4, 7, 10 and 13."""
    doc = marked("[1 Mira] came . [1 The pilot] sat . [1 She] ate . [1 Mira] left . [1 She] ran .")
    write_links(doc, links, threshold)
    return doc


def listed(replacements):
    return [(r.pronoun.i, r.antecedent.text, r.text, r.confidence) for r in replacements]


def test_a_replacement_has_the_probability_of_the_whole_way():
    doc = linked([(0, 5, 96), (3, 8, 80), (0, 11, 50), (10, 14, 95)])
    assert listed(doc._.replacements) == [(7, "Mira", "Mira", 0.768), (13, "Mira", "Mira", 0.95)]
    (cluster,) = doc._.coref_clusters
    assert cluster.probability(doc[13:14], doc[3:5]) == pytest.approx(0.95 * 0.5 * 0.96)
    with pytest.raises(EslError, match="mentions of the cluster"):
        cluster.probability(doc[1:2], doc[3:5])


def test_an_unsure_name_gives_way_to_the_anchor_or_to_none():
    doc = linked([(0, 5, 60), (3, 8, 80), (0, 11, 99), (10, 14, 65)])
    assert doc._.resolved_text.endswith("The pilot ate . Mira left . She ran .")
    assert listed(doc._.replacements) == [(7, "The pilot", "The pilot", 0.8)]
    lenient = resolve_pronouns(doc, threshold=0).text
    assert lenient.endswith("The pilot ate . Mira left . Mira ran .")
    assert linked([(0, 5, 60), (3, 8, 80), (10, 14, 65)], threshold=0.9)._.replacements == []


def test_of_links_with_the_same_edges_the_least_sure_counts():
    doc = linked([(0, 5, 96), (3, 8, 99), (3, 8, 40), (10, 14, 30)])
    assert doc._.replacements == []


def test_probabilities_outlast_copies_but_not_new_clusters():
    doc = linked([(0, 5, 96), (3, 8, 80), (0, 11, 50), (10, 14, 20)])
    saved = DocBin().from_bytes(DocBin(docs=[doc]).to_bytes())
    for copy in *saved.get_docs(Vocab()), Doc(ENGLISH.vocab).from_json(doc.to_json()):
        assert copy._.coref_clusters[0].probability(copy[7:8], copy[:1]) == pytest.approx(0.768)
    assert [each.confidence for each in Doc.from_docs([doc, doc])._.replacements] == [0.768, 0.768]
    set_clusters(doc, doc._.coref_clusters)
    assert [each.confidence for each in doc._.replacements] == [None, None]


def test_replacements_are_scored_by_head_or_text():
    text = "[{} Mira] met [{} Ana] and [{} the twins]. [{} She] hit [{} it], "
    text += "and [{} they] saw [{} her]."
    gold, predicted = marked(text.format(*"1231432")), marked(text.format(*"1231151"))
    assert list(judge_replacements(gold, predicted)) == [True, False, False]
    assert count_replacements([(gold, predicted)]) == (1, 3, 3)


def test_merging_tokens_changes_nothing():
    doc = marked("[1 Mira Okafor] lost [2 [1 her] key]. [1 She]'s sure [2 it] fell.")
    with doc.retokenize() as retokenizer:
        for start in 0, 3, 6:
            retokenizer.merge(doc[start : start + 2])
    assert doc._.resolved_text == (
        "Mira Okafor lost Mira Okafor's key. Mira Okafor is sure Mira Okafor's key fell."
    )


def test_names_that_hold_each_other_end():
    doc = marked("[1 [2 Her] son] met [2 [1 his] aunt].")
    assert doc._.resolved_text == "Her son's aunt's son met his aunt's son's aunt."


def test_any_clusters_give_some_text():
    rng = random.Random(0)
    words = ["her", "She", "they", "'s", ",", "(", '"', " ", "Mira", "the", "of", "who", "my", "-"]
    for _ in range(400):
        doc = Doc(ENGLISH.vocab, words=["Well", ":", *rng.choices(words, k=12)])
        starts = [[rng.randrange(2, 14) for _ in range(3)] for _ in range(3)]
        sizes = [1, 1, 1, 2, 3, 9]
        set_clusters(doc, [[(i, min(i + rng.choice(sizes), 14)) for i in row] for row in starts])
        assert doc._.resolved_text.startswith("Well : ")
        assert all(cluster.main in cluster for cluster in doc._.coref_clusters)


def portuguese():
    return marked("Vi [1 Rita] ontem. [1 Ela] perdeu [1 sua] chave.", spacy.blank("pt"))


def test_another_language_has_only_its_tagged_subjects_replaced():
    doc = portuguese()
    assert doc._.resolved_text == doc.text
    for i, dep, morph in (4, "nsubj", "Person=3|PronType=Prs"), (6, "det", "Person=3|Poss=Yes"):
        doc[i].pos_, doc[i].dep_ = "PRON", dep
        doc[i].set_morph(morph)
    assert doc._.resolved_text == "Vi Rita ontem. Rita perdeu sua chave."


def test_a_users_word_list(tmp_path):
    path = tmp_path / "pt.json"
    path.write_text(json.dumps({"subjects": "ele ela"}))
    use_word_list("pt", path)
    try:
        assert portuguese()._.resolved_text == "Vi Rita ontem. Rita perdeu sua chave."
    finally:
        use_word_list("pt", None)
    assert "Ela" in portuguese()._.resolved_text


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("{", "cannot read"),
        ("[]", "JSON object"),
        ('{"subject": ""}', "unknown entry"),
        ('{"subjects": ["he"]}', "must be a string"),
        ('{"contractions": "x"}', "must map"),
    ],
)
def test_a_bad_word_list_is_refused(tmp_path, content, cause):
    path = tmp_path / "xx.json"
    path.write_text(content)
    with pytest.raises(EslError, match=f"xx.json.*{cause}"):
        use_word_list("xx", path)


def test_indonesian_pronouns_are_replaced_without_tags():
    doc = marked("Saya kenal [1 Sri]. [1 Dia] datang dan kami menyapa [1 dia].", spacy.blank("id"))
    assert doc._.resolved_text == "Saya kenal Sri. Sri datang dan kami menyapa Sri."
