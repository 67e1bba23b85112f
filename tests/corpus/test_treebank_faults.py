import warnings

import pytest

from spacy_esl.corpus import group_documents, read_corpus
from spacy_esl.limits import MAX_TOKEN_CHARACTERS


def row(form, number=1, feats="_"):
    return f"{number}\t{form}\t_\tX\t_\t{feats}\t_\t_\t_\t_\n"


def read(tmp_path, text):
    (tmp_path / "in.conllu").write_text(text)
    return list(read_corpus(tmp_path / "in.conllu", on_error=lambda error: None))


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
    documents = group_documents(read(tmp_path, "\n".join(blocks)))
    assert [[sentence.comments for sentence in document] for document in documents] == [
        [["# newdoc id = a"]],
        [["# newdoc id = b", "# meta::genre = news", "# sent_id = b3"], []],
        [["# newdoc id = d"]],
    ]


def test_a_document_outlives_its_undecodable_name(tmp_path):
    path = tmp_path / "in.conllu"
    path.write_bytes(f"{row('Owls')}\n# newdoc id = café\n{row('Bats')}".encode("latin-1"))
    sentences = read_corpus(path, encoding="utf-8", on_error=lambda error: None)
    assert len(list(group_documents(sentences))) == 2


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
def test_a_spreadsheets_quotes_get_a_warning(tmp_path, line):
    with pytest.warns(UserWarning, match="in.conllu, line 4: .* spreadsheet"):
        read(tmp_path, row("Bats") + "\n" + row("Owls") + line)


@pytest.mark.parametrize(
    "text", [row('"'), row('""'), row('"x"'), row('5"'), '# text = """"\n' + row('""""')]
)
def test_a_treebanks_own_quotes_get_none(tmp_path, text):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert len(read(tmp_path, text)) == 1
