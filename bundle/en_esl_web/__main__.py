"""Distil en_esl_web from the text that en_core_web_trf has labelled.

Its splitter, recogniser and word clusters are those of `en`, so build that first.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import srsly
from spacy.language import Language
from spacy.util import dot_to_dict

import spacy_esl
from spacy_esl.distillation.student import blank_student
from spacy_esl.pipelines import continue_training, corpus_vocab
from spacy_esl.pipelines.saving import load_pipeline, save_pipeline

from ..en.__main__ import SYNTAX_SETTINGS, report
from ..en.entities import ENTITY_USES, teacher_docs
from ..en.unlabelled import word_usage
from ..package import ship
from ..sources import cite

NAME = "en_esl_web"
FOLDERS = "silver-en-web, text-en-wikinews and text-en-wikipedia"
META = {
    "description": "English, with en_core_web_sm's tokens, labels and components' names.",
    "sources": cite(
        {
            "silver-en-web": "Tags, lemmas, trees and entities",
            "ud-en-ewt": "Sentences, and text for a model to label",
            **ENTITY_USES,
            "text-en-wikinews": "Counts of words, and text for a model to label",
            "text-en-wikipedia": "Counts of words, and text for a model to label",
            "en_core_web_lg": "Word clusters",
        }
    ),
    "performance_on": "Agreement with en_core_web_trf on the dev text that training stopped on, "
    "from its words and sentences. This is not accuracy",
    "limits": [
        "It learned from a model's labels, and has that model's mistakes as well as its own.",
        "It has no `tok2vec` and no `doc.tensor`, so `similarity` has nothing to compare.",
    ],
}
# Forms are read through their typography, but en_core_web_sm leaves this lemma as it is written.
PATTERNS = [{"patterns": [[{"ORTH": "’s", "TAG": "POS"}]], "attrs": {"LEMMA": "’s"}}]
# Induced from the same text with default settings. Those induced under the smaller margins of
# `SYNTAX_SETTINGS` name fewer words, and are worse by 0.4 LAS on dev.
TEMPLATES = Path(__file__).with_name("templates.json")


def build(options: argparse.Namespace, folder: Path) -> None:
    base, nlp = spacy_esl.load(options.base), blank_student(load_pipeline(options.like))
    _add_copy(nlp, base, "senter")
    configs = dot_to_dict(SYNTAX_SETTINGS | {"parser.noun_chunks": False})
    for name in "tagger", "parser":
        nlp.add_pipe(f"esl_{name}", name, config=configs[name])
    nlp.add_pipe("esl_lemmatizer", "lemmatizer", config={"overwrite": False})

    silver, dev = teacher_docs(options.data, corpus_vocab(nlp))
    tagger: Any = base.get_pipe("esl_tagger")
    labels = {name: {"templates": own} for name, own in srsly.read_json(TEMPLATES).items()}
    labels["tagger"] |= {
        "usage": word_usage(options.data).to_facts(),
        "word_clusters": tagger.state.task.word_clusters,
    }
    continue_training(nlp, (), dev, report, silver=silver, names=list(labels), labels=labels)
    nlp.meta["performance"]["ents_f"] = base.meta["performance"]["ents_f"]

    ruler: Any = nlp.add_pipe("attribute_ruler", before="lemmatizer")
    ruler.add_patterns(PATTERNS)
    _add_copy(nlp, base, "ner")
    nlp.disable_pipe("senter")  # As in en_core_web_sm, the parser marks the sentences.
    save_pipeline(nlp, folder, {token.text for doc in silver for token in doc})


def _add_copy(nlp: Language, base: Language, name: str) -> None:
    theirs: Any = base.get_pipe(f"esl_{name}")
    ours: Any = nlp.add_pipe(f"esl_{name}", name)
    ours.from_bytes(theirs.to_bytes())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help=f"holds {FOLDERS}")
    parser.add_argument("--like", default="en_core_web_sm", help="has the tokenizer and the norms")
    parser.add_argument("--base", default="en", help="the English pipeline to take parts of")
    parser.add_argument("--output", type=Path, help=f"by default, pipelines/{NAME}")
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        build(options, Path(folder))
        ship(NAME, Path(folder), META, options.output)


if __name__ == "__main__":
    main()
