"""What follows from a component's declarations, for the package's components and a user's."""

import json

import pytest
import spacy
from spacy.language import Language
from spacy.tokens import Doc, Token

from spacy_esl.components.declarations import reads_documents
from spacy_esl.components.tag_reader import TagReader
from spacy_esl.corpus import to_doc
from spacy_esl.errors import CorpusError
from spacy_esl.evaluation import evaluate
from spacy_esl.pipelines import add_components, blank_pipeline, learnable_components
from spacy_esl.tasks.task import Task

from .. import grammar

Token.set_extension("role", default=None, force=True)


class Roles(Task):
    """Gives a word the last relation that training saw with its part of speech."""

    kind, reads, writes = "test-roles", ("pos",), ("role",)

    def design(self, words, gold):
        self.facts["roles"] = dict(zip(words["pos"].to_list(), gold["role"].to_list(), strict=True))

    def problems(self, words, gold):
        return []

    def predict(self, words):
        roles = words["pos"].map(lambda pos: self.facts["roles"].get(pos, "?"))
        return words.with_columns({"role": roles})

    def score(self, predicted, gold):
        return {"role_acc": predicted["role"].agreement(gold["role"])}


class RolesPipe(TagReader):
    factory = "esl_roles"
    assigns = ("token._.role",)
    scores = {"role_acc": "Roles"}  # noqa: RUF012

    def make_task(self):
        return Roles(**self.options)

    def references(self, examples, features):
        references = super().references(examples, features)
        references.gold = references.gold.with_columns({"role": references.gold["dep"]})
        return references

    def write(self, batch, words):
        tokens = [token for doc in batch.docs for token in doc]
        for number, role in zip(batch.token_of, words["role"].to_list(), strict=True):
            tokens[number]._.role = role


@Language.factory(
    "esl_roles", default_config={"model": {"@architectures": "spacy_esl.Perceptron.v1"}}
)
def make_roles(nlp, name, model):
    return RolesPipe(nlp, name, model, tags=["pos"], train_tags="jackknife")


@pytest.fixture(scope="module")
def roles_dir(cli, train_file, tmp_path_factory):
    folder = tmp_path_factory.mktemp("roles")
    options = "--components", "roles,senter,tagger", "--set", "tagger.templates=basic"
    cli("train", "--lang", "en", *options, "--train", train_file, "--output", folder)
    return folder


def test_a_users_task_is_scored_under_its_title(cli, roles_dir, dev_file):
    nlp = spacy.load(roles_dir)
    docs = [(nlp(to_doc(each, nlp.vocab, "none")), each) for each in grammar.sentences(40, seed=1)]
    right = [
        token._.role.lower() == relation
        for doc, sentence in docs
        for token, relation in zip(doc, sentence.deprels, strict=True)
    ]
    report = json.loads(cli("evaluate", "--model", roles_dir, "--json", dev_file).stdout)
    assert 0 < report["role_acc"] == pytest.approx(sum(right) / len(right))
    assert "\nRoles  " in cli("evaluate", "--model", roles_dir, dev_file).stdout


def test_from_raw_text_a_word_that_is_cut_wrongly_is_wrong(roles_dir):
    nlp, gold = spacy.load(roles_dir), grammar.sentences(40, seed=1)
    assert any(sentence.multiwords for sentence in gold)
    whole = evaluate(nlp, gold, raw=True)["role_acc"]
    assert whole == pytest.approx(evaluate(nlp, gold)["role_acc"], abs=0.02)
    nlp.tokenizer = lambda text: Doc(nlp.vocab, text.split())
    assert evaluate(nlp, gold, raw=True)["role_acc"] < whole - 0.1


def test_a_users_task_is_written_out(cli, roles_dir):
    output = cli("annotate", "--model", roles_dir, "--format", "jsonl", input="Mira lifts the jar.")
    assert json.loads(output.stdout)["tokens"][2]["role"] == "det"


def test_each_component_comes_after_those_that_it_reads():
    names = ["quotes", "parser", "coref", "roles", "chunker", "tagger", "senter"]
    order = [name.removeprefix("esl_") for name in blank_pipeline("xx", names).pipe_names]
    assert order == ["senter", "tagger", "roles", "chunker", "parser", "coref", "quotes"]


def test_a_new_component_goes_before_those_that_read_it():
    nlp = add_components(blank_pipeline("xx", ["tagger", "quotes"]), ["coref", "senter"])
    assert nlp.pipe_names == ["esl_senter", "esl_tagger", "esl_coref", "esl_quotes"]


def test_the_scope_decides_what_is_given_whole_documents(monkeypatch):
    nlp = blank_pipeline("xx", ["tagger", "roles"])
    Language.component("no_coref_here", func=_unchanged)
    nlp.add_pipe("no_coref_here")
    assert not reads_documents(nlp)
    monkeypatch.setattr(RolesPipe, "scope", "document")
    assert reads_documents(nlp)


def _unchanged(doc):
    return doc


def test_the_components_to_train_are_those_whose_annotation_the_corpus_has():
    vocab = spacy.blank("xx").vocab

    def learnable(annotation):
        docs = [to_doc(sentence, vocab, annotation) for sentence in grammar.sentences(5)]
        return set(learnable_components(docs))

    assert learnable("all") == {"senter", "tagger", "chunker", "parser"}
    assert learnable("tags") == {"senter", "tagger"}
    with pytest.raises(CorpusError, match="no annotation of words or sentences"):
        learnable_components([])


def test_a_users_task_is_cross_validated(cli, dev_file, tmp_path):
    options = "--components", "roles", "--gold-tags", "--folds", 2, "--jobs", 1, "--json"
    command = "crossval", dev_file, *options, "--cache", tmp_path
    report = json.loads(cli(*command).stdout)
    first, second = sorted(fold["role_acc"] for fold in report["folds"])
    assert 0 < first <= report["scores"]["role_acc"] <= second
    assert json.loads(cli(*command).stdout) == report
