"""Students of spaCy's pipelines and of our own."""

import json

import pytest
import spacy
from spacy.language import Language

import spacy_esl
from spacy_esl.corpus import read_docs
from spacy_esl.distillation import labelling
from spacy_esl.distillation.labelling import paragraphs
from spacy_esl.errors import EslError

from .. import grammar

QUICK = {"ner.model.budget": 16, "ner.model.epochs": 3}


@Language.component("leaves_user_data")
def leaves_user_data(doc):
    doc.user_data["tensors"] = object()
    return doc


def save_text(path, n_sentences, seed=0):
    texts = (grammar.text(2, seed=1000 * seed + n) for n in range(n_sentences // 2))
    path.write_text("\n\n".join(texts), encoding="utf-8")
    return path


def snapshot(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*.spacy")}


@pytest.fixture(scope="module")
def ruler(tmp_path_factory):
    """A user's own recogniser, with a tokenizer's rule of its own and no sentences."""
    nlp, folder = spacy.blank("en"), tmp_path_factory.mktemp("ruler")
    nlp.tokenizer.add_special_case("inna", [{"ORTH": "in"}, {"ORTH": "na"}])
    patterns = [{"label": "PERSON", "pattern": name} for name in grammar.NAMES]
    nlp.add_pipe("entity_ruler").add_patterns(patterns)
    nlp.add_pipe("leaves_user_data")
    nlp.to_disk(folder)
    return folder


@pytest.fixture
def text(tmp_path):
    return save_text(tmp_path / "text.txt", 60)


@pytest.fixture
def distill(cli, ruler, text, tmp_path):
    def distill(*more, teacher=ruler, text=text, output=tmp_path / "student", status=0):
        fixed = "--teacher", teacher, "--text", text, "--output", output
        return cli("distill", *fixed, "--set", "ner.templates=basic", *more, status=status)

    return distill


def test_a_recogniser_gives_a_student_its_tokens_and_entities(ruler, tmp_path):
    text = save_text(tmp_path / "text.txt", 900)
    result = spacy_esl.distill(ruler, text, tmp_path / "student", settings=QUICK)
    doc = spacy.load(tmp_path / "student")("The owl follows Tomas inna river.")
    assert [token.text for token in doc][4:6] == ["in", "na"]
    assert [(span.text, span.label_) for span in doc.ents] == [("Tomas", "PERSON")]
    assert result.nlp.pipe_names == ["esl_ner"]
    assert list(result.agreement) == ["ents_f"]
    assert result.agreement["ents_f"] > 0.95
    assert result.nlp.meta["distillation"]["agreement"] == result.agreement
    labelled = list(read_docs(result.labelled, result.nlp.vocab))
    assert sum(map(len, labelled)) == result.n_trained + result.n_held_out
    saved = b"".join(p.read_bytes() for p in (tmp_path / "student").rglob("*") if p.is_file())
    assert b"kettle" not in saved
    assert str(ruler).encode() not in saved


def test_our_own_pipeline_teaches_all_it_has_and_the_report_says_agreement(
    cli, model_dir, tmp_path
):
    text, output = save_text(tmp_path / "text.txt", 900), tmp_path / "student"
    options = "--text", text, "--output", output, "--preset", "fast"
    quick = [f"--set={name}.model.budget=16" for name in ("senter", "tagger", "parser")]
    report = cli("distill", "--teacher", model_dir, *options, *quick).stdout
    assert report.startswith("Agreement with the teacher")
    assert "times as fast" in report
    student = spacy.load(output)
    assert student.pipe_names == spacy.load(model_dir).pipe_names
    assert student.meta["distillation"]["agreement"]["dep_las"] > 0.9
    doc = student("Mira lifts the old jar inna river. The owl opens the gate.")
    assert [word.text for word in doc[5]._.words] == ["in", "the"]
    assert "the old jar" in [span.text for span in doc.noun_chunks]


def test_the_noun_chunks_are_those_of_the_teachers_rule(tmp_path):
    pytest.importorskip("en_core_web_sm")
    text = save_text(tmp_path / "text.txt", 40)
    names = ["tagger", "parser"]
    settings = {f"{name}.templates": "basic" for name in names}
    with pytest.warns(UserWarning, match="too short"):
        student = spacy_esl.distill(
            "en_core_web_sm",
            text,
            tmp_path / "s",
            components=names,
            settings=settings,
            preset="fast",
        ).nlp
    assert student.vocab.get_noun_chunks is student.Defaults.syntax_iterators["noun_chunks"]
    assert student("The owl cos")[2].norm_ == "because"
    assert "The owl" in [span.text for span in student("The owl opens the gate.").noun_chunks]


def test_only_unfinished_files_are_labelled_and_no_labels_are_lost(distill, monkeypatch, tmp_path):
    monkeypatch.setattr(labelling, "WORDS_PER_FILE", 150)
    distill()
    first = snapshot(tmp_path / "student-labelled")
    lost = max(each for each in first if ".finished" not in each.parts)
    lost.unlink()
    assert "Files labelled: 1." in distill("--workers", 2).stderr
    assert "Files labelled: 0." in distill().stderr
    second = snapshot(tmp_path / "student-labelled")
    assert second.keys() == first.keys()
    distill(text=save_text(tmp_path / "other.txt", 60, seed=1))
    assert second.items() < snapshot(tmp_path / "student-labelled").items()


def test_what_a_student_cannot_learn_is_named(distill, ruler, tmp_path):
    nlp = spacy.load(ruler)
    nlp.add_pipe("merge_entities")
    nlp.add_pipe("span_ruler").add_patterns([{"label": "BIRD", "pattern": "owl"}])
    nlp.to_disk(tmp_path / "teacher")
    assert "work of merge_entities, span_ruler." in distill(teacher=tmp_path / "teacher").stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--set", "tagger.colour=red"], "no setting 'tagger.colour'"),
        (["--components", "chunker,tokenizer"], "teacher's tokenizer"),
        (["--preset", "slow"], "preset must be"),
        (["--lang", "pt"], "language 'en'"),
        (["--teacher", "no_such_pipeline"], "no_such_pipeline"),
        (["--text", "missing.txt"], "missing.txt"),
        (["--vectors", "missing.vec"], "missing.vec"),
        (["--train", "missing.conllu"], "missing.conllu"),
    ],
)
def test_bad_options_fail_before_any_labelling(distill, tmp_path, arguments, message):
    assert message in distill(*arguments, status=1).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["text.txt"]


def test_bad_text_is_refused_with_its_place(distill, tmp_path):
    path = tmp_path / "bad.jsonl"
    path.write_text(json.dumps({"text": "Fine."}) + '\n{"body": "None."}\n', encoding="utf-8")
    assert "bad.jsonl, line 2" in distill(text=path, status=1).stderr
    (tmp_path / "empty.txt").write_text(" \n", encoding="utf-8")
    assert "no text to label" in distill(text=tmp_path / "empty.txt", status=1).stderr


def test_the_teacher_and_the_text_are_safe(distill, ruler, tmp_path):
    assert "holds the teacher" in distill(output=ruler, status=1).stderr
    assert "both the text and the results" in distill(text=tmp_path, status=1).stderr
    assert "outside the pipeline" in distill("--labelled", tmp_path / "student/x", status=1).stderr


def test_a_teacher_with_nothing_to_teach_is_refused(text, tmp_path):
    spacy.blank("en").to_disk(tmp_path / "blank")
    with pytest.raises(EslError, match="no component"):
        spacy_esl.distill(tmp_path / "blank", text, tmp_path / "student")


def test_paragraphs_keep_wrapped_sentences_whole():
    text = 'A  title\r\n\r\nIt was\nwrapped by\nMira. "So."\nAnother line.\n'
    assert list(paragraphs(text)) == ["A title", 'It was wrapped by\nMira. "So."', "Another line."]


@pytest.mark.parametrize("unit", ["One two. ", "one ", "字"])
def test_a_long_paragraph_is_cut_where_it_hurts_least(unit):
    pieces = list(paragraphs(unit * 6000))
    assert max(map(len, pieces)) <= labelling.LONGEST_PARAGRAPH
    assert all(piece.endswith(unit.strip()) for piece in pieces)
    assert "".join(pieces).count(unit.strip()) == 6000
