"""The readers of the public corpora, on invented samples."""

import io
import tarfile

from corpora.archives import read_corref, read_indocoref
from corpora.pronouns import read_gap, read_winobias


def archive(path, name, content):
    with tarfile.open(path, "w:gz") as files:
        entry = tarfile.TarInfo(name)
        entry.size = len(content)
        files.addfile(entry, io.BytesIO(content))
    return path


def test_gap(tmp_path):
    row = {"Text": '"Ana met Bea; she sat.', "Pronoun": "she", "Pronoun-offset": "14"}
    row |= {"A": "Ana", "A-offset": "1", "A-coref": "TRUE"}
    row |= {"B": "Bea", "B-offset": "9", "B-coref": "FALSE"}
    (path := tmp_path / "gap.tsv").write_text("\t".join(row) + "\n" + "\t".join(row.values()))
    (question,) = read_gap(path)
    assert question == (row["Text"], (14, 17), {(1, 4): True, (9, 12): False})
    assert question.is_feminine


def test_winobias(tmp_path):
    (path := tmp_path / "pro.txt").write_text("1 The cook paid [the clerk] for [his] help.\n")
    assert list(read_winobias(path)) == [
        ("The cook paid the clerk for his help.", (28, 31), {(14, 23): True})
    ]


def test_corref_parts_joined_words(tmp_path):
    tokens = [("São_Jorge", 1), ("cresce", 1), ("Ela", 2)]
    xml = (
        '<?xml version="1.0" encoding="ISO-8859-1"?><C><Tokens>'
        + "".join(f'<w token="{token}" sentenca="{number}"/>' for token, number in tokens)
        + '</Tokens><Cadeias><c><sn tokens="0...0"/><sn tokens="2...2"/></c></Cadeias></C>'
    )
    path = archive(tmp_path / "a.tar.gz", "a.xml", xml.encode("latin-1"))
    (record,) = read_corref(path, "train")
    assert record["sentences"] == [["São", "Jorge", "cresce"], ["Ela"]]
    assert record["clusters"] == [[(0, 1), (3, 3)]]
    assert not list(read_corref(path, "test"))


def test_indocoref_joins_the_chains_of_one_span(tmp_path):
    text = '{M1:jenis="a" Sri} datang. {M2:jenis="b" {M1:jenis="" Ia}} cari buku{M2:jenis="" nya}.'
    path = archive(tmp_path / "a.tar.gz", "annotated/a.txt", f"{text}\n#COLOR:M1".encode())
    (record,) = read_indocoref(path, "train")
    assert record["sentences"] == [["Sri", "datang", "."], ["Ia", "cari", "buku", "nya", "."]]
    assert record["clusters"] == [[(0, 0), (3, 3), (6, 6)]]
