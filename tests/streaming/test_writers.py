"""What each output format holds."""

import json
import random
import subprocess
import sys
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.tokens import Doc, DocBin, Token

import spacy_esl
from spacy_esl.clusters import set_clusters
from spacy_esl.resolving.certainty import write_links
from spacy_esl.streaming import Job
from spacy_esl.streaming.passage import Passage
from spacy_esl.streaming.writers import as_jsonl

from .. import grammar
from ..components.helpers import TEXT, analysis, scrambled
from .helpers import STORY, parse_lines


@Language.component("test_coref_of_ends", assigns=["doc._.coref_clusters"])
def link_first_and_last_names(doc):
    set_clusters(doc, [[(token.i, token.i + 1) for token in doc if token.is_title]])
    return doc


@Language.component("test_lengths", assigns=["token._.length", "token.lemma", "doc._.longest"])
def measure_names(doc):
    Token.set_extension("length", default=None, force=True)
    Doc.set_extension("longest", default=None, force=True)
    for token in doc:
        token.lemma_ = token.lower_
        token._.length = len(token) if token.is_title else None
    doc._.longest = max(doc, key=len)
    return doc


def test_the_table_has_a_row_for_each_word(annotate):
    rows = [line.split() for line in annotate(input="Mira lifts Ines.").stdout.splitlines()]
    assert rows[0] == ["ID", "WORD", "UPOS", "XPOS", "HEAD", "RELATION", "FEATURES"]
    assert rows[1] == ["1", "Mira", "PROPN", "NNP", "2", "nsubj", "Number=Sing"]
    assert len(rows) == 6


def test_conllu_marks_paragraphs(annotate):
    blocks = annotate("--format", "conllu", input=f"{TEXT}\n\nOwls hunt.").stdout.split("\n\n")
    assert [block for block in blocks if block.startswith("# newpar\n")] == [blocks[-2]]


def test_json_lines_have_a_contractions_words(annotate):
    (record,) = parse_lines(annotate("--format", "jsonl", input=TEXT).stdout)
    assert [word["text"] for word in record["tokens"][5]["words"]] == ["in", "the"]


def test_a_docbin_holds_the_whole_analysis(annotate, trained, tmp_path):
    annotate("--output", tmp_path / "new/out.spacy", input=TEXT)
    (doc,) = DocBin().from_disk(tmp_path / "new/out.spacy").get_docs(trained.vocab)
    assert analysis(doc) == analysis(trained(TEXT))


def test_output_is_valid_conllu(annotate, tmp_path):
    rng = random.Random(0)
    texts = [" ".join(scrambled(rng, 30)) for _ in range(20)]
    text = "\n\n".join([TEXT, "Bread rises.\n\tOvens warm.", "# 1 _ | cafe\u0301", *texts])
    annotate("--output", tmp_path / "out.conllu", input=text)
    validator = Path(sys.executable).with_name("udvalidate")
    command = [validator, "--lang", "ud", "--level", "2", tmp_path / "out.conllu"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


def test_clusters_come_with_character_offsets(cli, tmp_path):
    nlp = spacy.blank("xx")
    nlp.add_pipe("test_coref_of_ends")
    nlp.to_disk(tmp_path)
    text = '{"text": "so Mira sat and  She read"}\n{"text": "nobody"}'
    first, second = parse_lines(
        cli("annotate", "--model", tmp_path, "--format", "jsonl", input=text).stdout
    )
    mentions = [{"start": 3, "end": 7, "text": "Mira"}, {"start": 17, "end": 20, "text": "She"}]
    assert (first["clusters"], second["clusters"]) == ([mentions], [])
    table = cli("annotate", "--model", tmp_path, input=text).stdout
    assert "\nCluster 1: Mira [3:7], She [17:20]\n" in table


def test_json_lines_have_the_confidence_in_links_and_speakers(english):
    on = {"confidence": True}
    doc = spacy_esl.load("en", config={"components": {"esl_coref": on, "esl_quotes": on}})(STORY)
    record = json.loads(as_jsonl.render(Passage(doc)))
    links = [mention._.link_confidence for mention in doc._.coref_clusters[0]]
    assert [each["link_confidence"] for each in record["clusters"][0]] == links and links[1] > 0
    assert record["quotes"][0]["speaker_confidence"] == doc._.quotes[0].speaker_confidence > 0
    plain = as_jsonl.render(Passage(english(STORY)))
    assert "link_confidence" not in plain and "speaker_confidence" not in plain


def test_whatever_a_component_declares_is_written(cli, nlp, tmp_path):
    nlp.add_pipe("test_lengths")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "WHO", "pattern": "Beatriz"}])
    nlp.to_disk(tmp_path)

    def written(format):
        text = f"{TEXT}\n\nMira lifts Beatriz"  # After a contraction and a whitespace token.
        return cli("annotate", "--model", tmp_path, "--format", format, input=text).stdout

    header, *_, row = (line.split() for line in written("table").strip().splitlines()[-4:])
    cells = dict(zip(header, row, strict=True))
    assert (cells["LEMMA"], cells["LENGTH"], cells["NER"]) == ("beatriz", "7", "B-WHO")
    conllu = written("conllu")
    row = conllu.strip().splitlines()[-1].split("\t")
    assert (row[2], row[9]) == ("beatriz", "Length=7|NER=B-WHO") and "# meta::longest = " in conllu
    (record,) = parse_lines(written("jsonl"))
    assert record["tokens"][-1]["length"] == 7 and "length" not in record["tokens"][-2]
    assert len(record["longest"]["text"]) == max(t["end"] - t["start"] for t in record["tokens"])


def test_sentences_are_numbered_across_batches(model_dir, tmp_path):
    records = (json.dumps({"text": grammar.text(1, seed)}) for seed in range(3))
    (tmp_path / "in.txt").write_text("\n".join(records))
    Job(str(model_dir), "conllu", batch_words=1).to_file([tmp_path / "in.txt"], tmp_path / "out")
    lines = (tmp_path / "out").read_text().splitlines()
    assert [line[-1] for line in lines if line.startswith("# sent_id")] == ["1", "2", "3"]


def test_json_lines_have_the_resolved_text_and_its_replacements():
    doc = spacy.blank("en")("Mira lost her key.")
    set_clusters(doc, [[(0, 1), (2, 3)]])
    write_links(doc, [(0, 3, 93)], threshold=0.5)
    record = json.loads(as_jsonl.render(Passage(doc)))
    assert record["resolved_text"] == "Mira lost Mira's key."
    assert record["replacements"] == [
        {
            "pronoun": {"start": 10, "end": 13, "text": "her"},
            "antecedent": {"start": 0, "end": 4, "text": "Mira"},
            "text": "Mira's",
            "confidence": 0.93,
        }
    ]
