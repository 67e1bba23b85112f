"""CoNLL-U, CoNLL-U Plus and CoNLL-X."""

import itertools
import random
import re
import warnings

import pytest
import spacy

from spacy_esl.corpus import (
    Sentence,
    group_documents,
    read_corpus,
    to_doc,
    write_conllu,
    write_conllx,
)
from spacy_esl.corpus.formats.conllu import COLUMNS
from spacy_esl.corpus.trees import find_fault
from spacy_esl.errors import CorpusError
from spacy_esl.limits import MAX_TOKEN_CHARACTERS

from .conftest import read, written
from .samples import SAMPLES


def row(form, number=1, feats="_"):
    return f"{number}\t{form}\t_\tX\t_\t{feats}\t_\t_\t_\t_\n"


def read_on(tmp_path, text):
    (tmp_path / "in.conllu").write_text(text)
    return list(read_corpus(tmp_path / "in.conllu", on_error=lambda error: None))


def test_conllu_columns(treebank):
    first, second = read_corpus(treebank)
    assert first.forms == ["Sie", "geht", "zu", "dem", "Hafen", "."]
    assert first.heads == [2, 0, 5, 5, 2, 2]
    assert first.feats[1] == ""
    assert (first.text, second.text) == ("Sie geht zum Hafen.", "Geht's?")
    assert (second.file, second.line) == (str(treebank), 13)


def test_conllu_round_trip(treebank):
    assert written(write_conllu, read_corpus(treebank)) == treebank.read_text()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0\troot\t0:root", "5\troot\t_", "line 5: the heads form a cycle: 2 -> 5 -> 2"),
        ("2\tnsubj", "1\tnsubj", "line 4: the heads form a cycle: 1 -> 1"),
        ("2\tnsubj", "7\tnsubj", "line 4: head 7 is out of range"),
        ("2\tnsubj", "-1\tnsubj", "line 4: HEAD '-1'"),
        ("2\tnsubj", "_\tnsubj", "line 4: HEAD '_'"),
        ("2\tpunct", "0\tpunct", "line 11: a second root"),
        ("\tNote=end", "", "line 11: expected 10 tab-separated columns, found 9"),
        ("Sie\tsie", "Sie sie", "line 4: expected 10 tab-separated columns, found 9"),
        ("\tAPPR", "\t", "line 8: column 5 is empty"),
        ("ADP", "PREP", "line 8: UPOS 'PREP'"),
        ("3-4", "3-9", "line 7: the range runs past"),
        ("3-4", "3-3", "line 7: the range 3-3 must cover"),
        ("3-4", "4-5", "line 7: the range 4-5 must come just before"),
        ("4\tdem", "4-5\tx" + "\t_" * 8 + "\n4\tdem", "line 9: the range 4-5 overlaps"),
        ("2.1", "4.1", "line 6: ID '4.1', expected 3"),
        ("5\tHafen", "# A note\n5\tHafen", "line 10: a comment in a sentence"),
    ],
)
def test_malformed_treebanks(treebank, save, old, new, message):
    with pytest.raises(CorpusError, match=re.escape(f"corpus, {message}")):
        list(read_corpus(save(treebank.read_text().replace(old, new, 1))))


def test_heads_are_accepted_just_when_all_reach_the_root():
    for heads in itertools.product(range(-1, 6), repeat=4):
        reached = {0}
        for _ in heads:
            reached |= {i for i, head in enumerate(heads, 1) if head in reached}
        assert (find_fault(heads) is None) == (len(reached) == 5)
    with pytest.raises(CorpusError, match="'Owls hunt mice': the heads form a cycle"):
        to_doc(Sentence(["Owls", "hunt", "mice"], heads=[2, 3, 1]), spacy.blank("xx").vocab)


def test_annotation_that_is_not_wanted_is_not_checked(treebank, save):
    path = save(treebank.read_text().replace("2\tnsubj", "9\tnsubj"))
    sentence = next(read_corpus(path, annotation="tags"))
    assert (sentence.heads, sentence.upos[0]) == (None, "PRON")


@pytest.mark.parametrize(("head", "heads"), [("_", None), ("0", [0])])
def test_unparsed_and_unlabelled(save, head, heads):
    (sentence,) = read_corpus(save(f"1 _ _ SYM _ _ {head} _ _ _", tabs=True))
    assert sentence == Sentence(["_"], upos=["SYM"], heads=heads)


def test_conllx(save):
    path = save(
        "1 Chove chover v v-fin PR|3S 0 STA _ _\n2 ! ! punc punc _ 0 PUNC 1 P\n\n", tabs=True
    )
    (sentence,) = read_corpus(path)
    assert (sentence.upos, sentence.xpos, sentence.heads) == (["", ""], ["v-fin", "punc"], [0, 0])
    assert written(write_conllx, [sentence]) == path.read_text()


def test_conllx_of_eight_columns_keeps_universal_tags(save):
    (sentence,) = read_corpus(save("1 Go _ VERB VB _ 0 ROOT", tabs=True))
    assert (sentence.format, sentence.upos) == ("conllx", ["VERB"])


def test_spaces_may_replace_the_tabs_of_a_whole_sentence(treebank, save):
    first, _, second = treebank.read_text().partition("\n\n")
    assert read(save(first + "\n\n" + second.replace("\t", " "))) == read(treebank)


@pytest.mark.parametrize("comment", ["# newdoc id = b", "# newdoc_id = b", "#newdoc", "# newdoc b"])
def test_ways_to_start_a_document(save, comment):
    path = save(SAMPLES["corefud"].replace("# newdoc id = gulls", comment))
    assert list(map(len, group_documents(read(path)))) == [2, 1]


@pytest.mark.parametrize("bad", ["1\tcut\n", row("x" * (MAX_TOKEN_CHARACTERS + 1))], ids=range(2))
def test_a_document_outlives_its_bad_first_sentences(tmp_path, bad):
    blocks = [
        "# newdoc id = a\n" + row("Owls"),
        "# newdoc id = b\n# meta::genre = news\n# sent_id = b1\n" + bad,
        bad,
        "# sent_id = b3\n" + row("Bats"),
        row("Mice"),
        "# newdoc id = c\n# meta::genre = lost\n" + bad,
        "# newdoc id = d\n" + row("Cats"),
    ]
    documents = group_documents(read_on(tmp_path, "\n".join(blocks)))
    assert [[sentence.comments for sentence in document] for document in documents] == [
        [["# newdoc id = a"]],
        [["# newdoc id = b", "# meta::genre = news", "# sent_id = b3"], []],
        [["# newdoc id = d"]],
    ]


def test_a_document_outlives_its_undecodable_name(tmp_path):
    path = tmp_path / "in.conllu"
    path.write_bytes(
        f"{row('Owls')}\n# newdoc id = café\n{row('Bats')}\n{row('Mice')}".encode("latin-1")
    )
    sentences = read_corpus(path, on_error=lambda error: None)
    assert len(list(group_documents(sentences))) == 2


@pytest.mark.parametrize(
    "text", [row('"'), row('""'), row('"x"'), row('5"'), '# text = """"\n' + row('""""')]
)
def test_a_treebanks_own_quotes_are_read(tmp_path, text):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert len(read_on(tmp_path, text)) == 1


def test_ranges_and_empty_nodes_are_not_words(cli, treebank, tmp_path):
    cli("convert", treebank, tmp_path / "a.spacy")
    first, _ = read_corpus(tmp_path / "a.spacy")
    assert (first.forms[2:5], first.heads) == (["zu", "dem", "Hafen"], [2, 0, 5, 5, 2, 2])
    assert first.multiwords == [(2, 4, "zum", "", "")]


def test_damaged_files_load_or_are_refused(treebank, save):
    rng = random.Random(0)
    outcomes = set()
    for _ in range(400):
        data = bytearray(treebank.read_bytes())
        start = rng.randrange(len(data))
        data[start : start + rng.randrange(4)] = rng.choices(
            b"\t\n _-.#019\xff", k=rng.randrange(3)
        )
        try:
            sentences = list(read_corpus(save(bytes(data))))
        except CorpusError:
            outcomes.add("refused")
        else:
            assert list(read_corpus(save(written(write_conllu, sentences)))) == sentences
            outcomes.add("loaded")
    assert outcomes == {"loaded", "refused"}


@pytest.mark.parametrize(
    "line",
    [
        row('""""', 2),
        row('"5""x"', 2),
        row('","', 2),
        row("who", 2, '"PronType=Int,Rel"'),
        '"# text = Owls, ""bats"""\n',
    ],
)
def test_a_spreadsheets_quotes_are_refused(save, line):
    with pytest.raises(CorpusError, match=r"corpus, line 4: .* spreadsheet"):
        read(save(row("Bats") + "\n" + row("Owls") + line))


@pytest.mark.parametrize("text", ['"# text = Owls, ""bats"""\n' + row("Owls"), row("Owls", '"1"')])
def test_a_spreadsheets_quotes_do_not_hide_the_format(save, text):
    with pytest.raises(CorpusError, match=r"corpus, line 1: .* spreadsheet"):
        read(save(text))


@pytest.mark.parametrize("order", [(0, 2, 1, 3, 4, 5, 6, 7, 8, 9), (9, 8, 7, 6, 5, 4, 3, 2, 1, 0)])
def test_declared_columns_may_be_in_any_order(treebank, save, order):
    lines = ["# global.columns = " + " ".join(COLUMNS[i] for i in order)]
    for line in treebank.read_text().splitlines():
        cells = line.split("\t")
        lines.append("\t".join(cells[i] for i in order) if len(cells) > 1 else line)
    assert written(write_conllu, read(save("\n".join(lines)))) == treebank.read_text()


def test_declared_columns_may_be_fewer_or_other(save):
    header = "# global.columns = ID UPOS FORM PARSEME:MWE\n"
    (sentence,) = read(save(header + "1 VERB Give 1:VPC\n2 ADP up _\n", tabs=True))
    assert sentence == Sentence(
        ["Give", "up"], upos=["VERB", "ADP"], misc=["PARSEME:MWE=1:VPC", ""]
    )
    with pytest.raises(CorpusError, match="line 2: 3 columns, but 4 are declared"):
        read(save(header + "1 VERB Give\n", tabs=True))


def test_lemmas_in_the_place_of_forms_are_refused(save):
    text = "# text = Owls hunt\n1 owl Owls X _ _ _ _ _ _\n2 hunt hunt X _ _ _ _ _ _\n"
    with pytest.raises(CorpusError, match="line 1: `# text` has the words of column 3"):
        read(save(text, tabs=True))
