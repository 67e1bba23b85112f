import json
import random
import subprocess
import sys
from pathlib import Path

import pytest
import spacy
from spacy.language import Language
from spacy.training import Example
from spacy.vocab import Vocab

from spacy_esl.clusters import cluster_spans, set_clusters
from spacy_esl.corpus import (
    Mention,
    Sentence,
    read_corpus,
    read_docs,
    write_conll2012,
    write_conllu,
)
from spacy_esl.corpus.documents import find_clusters, place_mentions
from spacy_esl.errors import CorpusError
from spacy_esl.pipelines.splits import hold_out

from .conftest import written
from .samples import COREFUD, ONTONOTES, WORD_RECORDS

SHARED = Path(__file__).parents[3] / "shared/data"
CLUSTERS = [[["Mira", "her", "She"], ["her boat", "it"]], [["Gulls", "they"]]]
SPEAKERS = [[("Mira sold her boat .", "Tomas"), ("She missed it .", "Ana")], []]


def docs_of(path, **options):
    return list(read_docs(path, Vocab(), **options))


def clusters_of(path, **options):
    return [
        [[span.text for span in cluster] for cluster in cluster_spans(doc)]
        for doc in docs_of(path, **options)
    ]


def speakers_of(path, **options):
    return [
        [(span.text, span.label_) for span in doc.spans.get("speakers", ())]
        for doc in docs_of(path, **options)
    ]


def words(*cells, comments=""):
    """CoNLL-U from "id form misc" triples."""
    rows = (cell.split() for cell in cells)
    return comments + "".join("\t".join([i, form, *"_" * 7, misc]) + "\n" for i, form, misc in rows)


@pytest.fixture(params=[COREFUD, ONTONOTES, WORD_RECORDS], ids=["corefud", "ontonotes", "records"])
def corpus(request, save):
    return save(request.param)


def test_a_doc_is_a_whole_document(corpus):
    assert clusters_of(corpus) == CLUSTERS
    assert speakers_of(corpus) == SPEAKERS
    keys = ["speakers", "coref_clusters_1", "coref_clusters_2", "esl_origins"]
    assert list(docs_of(corpus)[0].spans) == keys
    assert [len(list(doc.sents)) for doc in docs_of(corpus, n_sentences=5)] == [2, 1]


def test_without_annotation_there_are_speakers_and_no_clusters(corpus):
    assert clusters_of(corpus, annotation="none") == [[], []]
    assert speakers_of(corpus, annotation="none") == SPEAKERS


@pytest.mark.parametrize("format", ["conllu", "conll2012", "clusters", "cluster-offsets", "docbin"])
def test_conversion_keeps_clusters_and_speakers(cli, corpus, tmp_path, format):
    output = tmp_path / ("out.spacy" if format == "docbin" else "out")
    cli("convert", corpus, output, "--format", format)
    cli("convert", output, tmp_path / "again.conll")
    for path in output, tmp_path / "again.conll":
        assert (clusters_of(path), speakers_of(path)) == (CLUSTERS, SPEAKERS)


def test_corefud_is_rewritten_unchanged(cli, save):
    assert cli("convert", save(COREFUD), "-", "--format", "conllu").stdout == COREFUD


def test_ontonotes_keeps_names_parts_and_tags(cli, save):
    written = cli("convert", save(ONTONOTES), "-", "--format", "conll2012").stdout
    titles = [line for line in ONTONOTES.splitlines() if line.startswith("#")]
    assert [line for line in written.splitlines() if line.startswith("#")] == titles
    assert next(read_corpus(save(written))).xpos == ["NNP", "VBD", "PRP$", "NN", "."]


def test_files_of_a_folder_stay_apart(cli, save, tmp_path):
    (tmp_path / "in").mkdir()
    for name in "ab":
        save(words("1 Ana Entity=(1)", "2 herself Entity=(1)"), f"in/{name}")
    cli("convert", tmp_path / "in", tmp_path / "out.conllu")
    assert clusters_of(tmp_path / "out.conllu") == [[["Ana", "herself"]]] * 2


@pytest.mark.parametrize(
    ("rows", "forms", "speaker"),
    [
        (
            "d 0 0 وَصَلَ#waSal-a#wSl#waSal+a PV (S* - - - - * (0\nd 0 1 /. PUNC *) - - - - * 0)",
            "وَصَلَ .",
            "",
        ),
        (
            "d 0 0 海 na na na na na Old Man na na na (0\n"
            "d 0 1 # na na na na na Old Man na na na 0)",
            "海 #",
            "Old Man",
        ),
        (
            "d\t0\t0\tOld Town\t_\t_\t(0\nd\t0\t1\tHall\t_\t_\t\nd\t0\t2\tdoor\t_\t_\t0)",
            "Old Town Hall door",
            "",
        ),
        ("0\tRed\t(0(7)\n1\tsails\t0)", "Red sails", ""),
    ],
    ids=["arabic", "mmc", "litbank", "ontogum"],
)
def test_layouts(save, rows, forms, speaker):
    path = save(f"# begin document \n{rows}\n# end document\n")
    assert clusters_of(path)[0][0] == [forms]
    assert speakers_of(path) == [[(forms, speaker)] if speaker else []]


def test_a_document_with_no_sentence_breaks_is_split_with_a_warning(save):
    path = save("#begin document\n0\tAna\t(1)\n1\t!\t(2\n2\tShe\t(1)2)\n#end document\n")
    with pytest.warns(UserWarning, match="no sentence breaks"):
        assert [each.forms for each in read_corpus(path)] == [["Ana", "!"], ["She"]]
        assert clusters_of(path) == [[["Ana", "She"], ["! She"]]]


def test_gaps_and_empty_nodes_are_counted_aloud(save):
    path = save(
        words(
            "1 Cats Entity=(e1[1/2]-animal-1)",
            "2 nap _",
            "2.1 they Entity=(e1-animal-1)",
            "2.2 and Entity=(e2--1",
            "3 kittens Entity=(e1[2/2]-animal-1)e2)",
        )
    )
    with pytest.warns(UserWarning) as caught:
        assert clusters_of(path) == [[["Cats nap kittens"], ["kittens"]]]
    assert sorted(str(each.message).partition("so mentions ")[2] for each in caught) == [
        "on empty nodes alone are left out (1)",
        "with gaps take in the words of their gaps (1)",
    ]


def test_the_header_says_which_field_names_the_cluster(save):
    rows = "1 Ana Entity=(person-1)", "2 the Entity=(person-2", "3 cook Entity=person-2)"
    path = save(words(*rows, comments="# global.Entity = entity-GRP\n"))
    assert clusters_of(path) == [[["Ana"], ["the cook"]]]


@pytest.mark.parametrize("value", ["B-PER", "(PER)"])
def test_named_entities_are_not_coreference(save, value):
    assert next(read_corpus(save(words(f"1 Ana Entity={value}")))).mentions is None


def test_offsets_cut_tokens_and_keep_the_text(save):
    text = "Ana's  ex-skipper left.\n\nHe waved "
    path = save(json.dumps({"text": text, "clusters": [[[10, 18], [25, 27]]]}))
    (doc,) = docs_of(path)
    assert (doc.text, clusters_of(path)) == (text, [[["skipper", "He"]]])
    assert [each.text for each in read_corpus(path)] == ["Ana's ex-skipper left.", "He waved"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (words("1 a Entity=(1", "2 b _"), r"line 1: unbalanced brackets: \(1 is not closed"),
        (words("1 a Entity=(1)", "2 b Entity=2)"), r"line 2: unbalanced brackets: 2\) closes no"),
        (words("1 a Entity=(1)", "2 b Entity=2"), "line 2: Entity=2 is not brackets"),
        (words("1 a Entity=(e1[1/2])"), r"lacks the part e1\[2/2\]"),
        (ONTONOTES.replace("(4)", "(4", 1), "line 2: unbalanced"),
        (ONTONOTES.replace("(4)", "four", 1), "line 2: the last column, 'four'"),
        (ONTONOTES.replace("sold VBD", "sold"), "line 3: expected 13 columns, found 12"),
        (ONTONOTES.replace("0 1 sold", "0 7 sold"), "line 3: word number 7, expected 1"),
        (ONTONOTES.removesuffix("#end document\n"), "line 14: .* cut short"),
        ('{"sentences": [["a"]], "clusters": [[[0, 1]]]}', r"line 1: \[0, 1\] is out of range"),
        ('{"sentences": [["a"]], "clusters": [[0, 0]]}', "lists of mentions"),
        ('{"sentences": [["a"]]}', 'no "clusters"'),
        ('{"sentences": [["a"]], "clusters": [], "speakers": [[]]}', "a string for each word"),
        ('{"text": "a", "clusters": []}\n{"text"', "line 2: not JSON"),
    ],
)
def test_faults_are_located(save, content, message):
    with pytest.raises(CorpusError, match=message):
        docs_of(save(content))


@pytest.mark.parametrize("write", [write_conllu, write_conll2012])
def test_any_mentions_survive_brackets(tmp_path, write):
    rng = random.Random(0)
    for _ in range(100):
        document = [Sentence(list("abcd")), Sentence(list("efg"))]
        mentions = []
        for start, end in {tuple(sorted(rng.sample(range(8), 2))) for _ in range(7)}:
            cluster = rng.choice("xy")
            rivals = [each for each in mentions if each.cluster == cluster]
            # Only CoNLL-U has a way to write two that share just one word.
            shared = 1 if write is write_conllu else 0
            if not any(
                (a < start < b - shared and b < end) or (start < a < end - shared and end < b)
                for a, b, _ in rivals
            ):
                mentions.append(Mention(start, end, cluster))
        place_mentions(document, mentions)
        with (tmp_path / "out").open("w") as stream:
            write(document, stream)
        assert find_clusters(list(read_corpus(tmp_path / "out"))) == find_clusters(document)


@pytest.mark.parametrize("write", [write_conllu, write_conll2012])
def test_crossing_mentions_of_one_cluster_are_refused(write):
    sentence = Sentence(list("abcd"), mentions=[Mention(0, 3, "x"), Mention(1, 4, "x")])
    with pytest.raises(CorpusError, match="'a b c' crosses another of its cluster"):
        write([sentence], sys.stdout)


def test_touching_mentions_are_written_as_the_official_scorer_reads_them():
    sentence = Sentence(list("abc"), mentions=[Mention(0, 2, "x"), Mention(1, 3, "x")])
    with pytest.warns(UserWarning, match="written as nested"):
        rows = written(write_conll2012, [sentence]).splitlines()[1:4]
    assert [row.split()[-1] for row in rows] == ["(0", "(0)", "0)"]


@pytest.mark.parametrize("via", ["mid.conll", "mid.conllu", "mid.jsonl", "mid.spacy"])
@pytest.mark.parametrize("title", ["(tale)", "(a tale);", "tale", "(tale); part 7", ""])
def test_titles_are_kept_to_the_letter(cli, save, tmp_path, title, via):
    line = f"#begin document {title}\n"
    cli("convert", save(f"{line}tale 0 0 Mira NNP (1)\n#end document\n"), tmp_path / via)
    result = cli("convert", tmp_path / via, "-", "--format", "conll2012")
    assert result.stdout.startswith(line) and "record fields" not in result.stderr


def test_whole_documents_are_held_out_too(save):
    docs = docs_of(save((COREFUD.partition("# newdoc id = gulls")[0]) * 200))
    train, held_out = hold_out([Example(doc, doc) for doc in docs])
    assert (len(train), len(held_out)) == (180, 20)


@Language.component("test_coref_of_women", assigns=["doc._.coref_clusters"])
def link_women(doc):
    assert not cluster_spans(doc)
    runs = [(token.i, token.i + 1) for token in doc if token.text in ("Mira", "She", "her")]
    set_clusters(doc, [runs])
    return doc


@pytest.fixture(scope="module")
def resolver(model_dir, tmp_path_factory):
    nlp = spacy.load(model_dir)
    nlp.add_pipe("test_coref_of_women")
    nlp.to_disk(folder := tmp_path_factory.mktemp("resolver"))
    return folder


@pytest.mark.parametrize("name", ["out.conllu", "out.conll2012"])
def test_annotate_writes_only_the_predicted_clusters(cli, resolver, corpus, tmp_path, name):
    cli("annotate", "--model", resolver, corpus, "--output", output := tmp_path / name)
    assert clusters_of(output) == [[["Mira", "her", "She"]], []]
    assert speakers_of(output) == SPEAKERS


def test_annotated_text_is_valid_corefud(cli, resolver, save, tmp_path):
    texts = [save("Mira sold her boat.", name) for name in "ab"]
    cli("annotate", "--model", resolver, *texts, "--output", output := tmp_path / "out.conllu")
    assert clusters_of(output) == [[["Mira", "her"]]] * 2
    validator = Path(sys.executable).with_name("udvalidate")
    command = [validator, "--lang", "ud", "--level", "2", "--coref", output]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("options", [[], ["--raw"]])
def test_evaluate_scores_clusters(cli, resolver, corpus, options):
    scores = json.loads(cli("evaluate", "--model", resolver, "--json", corpus, *options).stdout)
    assert (scores["coref_muc_p"], scores["coref_muc_r"]) == (1, 2 / 4)
    assert scores["coref_conll_f"] == pytest.approx((2 / 3 + 3 / 5 + 1 / 2) / 3)
    assert ("speakers" in scores["gold"]) == (not options)


@pytest.mark.skipif(not SHARED.exists(), reason="needs the shared corpora")
@pytest.mark.filterwarnings("ignore:.*no sentence breaks")
@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("en-ontogum/test.conllu", (30, 28_397, 858, 3_581)),
        ("en-ontogum/test.conll", (30, 28_397, 858, 3_581)),
        ("en-litbank/coref/test.conll", (10, 20_638, 807, 2_832)),
        ("zh-mmc/test.conll", (133, 19_989, 2_934, 5_642)),
    ],
)
def test_real_corpora_have_their_published_counts(name, counts):
    docs = docs_of(SHARED / name)
    clusters = [cluster for doc in docs for cluster in cluster_spans(doc)]
    assert (len(docs), sum(map(len, docs)), len(clusters), sum(map(len, clusters))) == counts
