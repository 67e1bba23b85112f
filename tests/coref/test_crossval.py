import json

from spacy_esl.corpus import from_doc, write_conllu
from spacy_esl.pipelines import blank_pipeline

from .stories import stories


def test_folds_are_whole_documents_and_their_clusters_are_cached(cli, tmp_path):
    docs = stories(blank_pipeline("xx", ["coref"]).vocab, 30)
    with (tmp_path / "in.conllu").open("w", encoding="utf-8") as stream:
        write_conllu((sentence for doc in docs for sentence in from_doc(doc)), stream)
    arguments = "crossval", tmp_path / "in.conllu", "--components", "coref", "--json"
    arguments += "--set", "coref.templates=basic", "--cache", tmp_path / "cache"
    report = cli(*arguments, "--folds", 2).stdout
    assert json.loads(report)["scores"]["coref_conll_f"] > 0.6
    assert cli(*arguments, "--folds", 2).stdout == report
    assert "one a document (30)" in cli(*arguments, "--folds", 31, status=1).stderr
